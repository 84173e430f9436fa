#include "layout.h"

#include <stdlib.h>
#include <string.h>

wf_range wf_even_part(int64_t size, int64_t index, int64_t parts)
{
    const int64_t least = size / parts, longer = size % parts;
    return (wf_range){least * index + (index < longer ? index : longer), least + (index < longer)};
}

int64_t wf_split_near(int64_t wanted, int64_t count, int parts)
{
    enum { LEAST_GRAINS = 16 }; /* of a part */
    int64_t grain = 1;
    for (int block = 2; block <= 8; block++) {
        int64_t common = grain;
        while (common % block != 0)
            common += grain;
        if (count % block == 0 && common * LEAST_GRAINS * parts <= count)
            grain = common;
    }
    return (wanted + grain / 2) / grain * grain;
}

wf_layout wf_layout_even(weft_context *context, int64_t local, const char *what)
{
    const int64_t most = (int64_t)context->lanes * WF_MOST_PER_LANE;
    if (local < 0 || local > most) {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "%s is %lld, but must be from 0 to %lld on %d lanes", what, (long long)local,
                (long long)most, context->lanes);
        local = 0;
    }
    wf_layout whole = {.local = local};
    whole.size = wf_ranks_sum(context, local);
    whole.first.of[0] = wf_ranks_sum_before(context, local);
    wf_extent first = {{0}};
    FOR_LANES (lane, context)
        first.of[lane] = wf_split_near(local * lane / context->lanes, local, context->lanes);
    return wf_layout_resplit(context, &whole, &first);
}

wf_layout wf_layout_of(weft_context *context, const wf_extent *count)
{
    wf_layout layout = {.local = wf_total(context, count), .count = *count};
    layout.size = wf_ranks_sum(context, layout.local);
    const wf_extent within_rank = wf_end_to_end(context, count);
    layout.first = wf_plus(context, &within_rank, wf_ranks_sum_before(context, layout.local));
    return layout;
}

wf_layout wf_layout_resplit(const weft_context *context, const wf_layout *layout,
                            const wf_extent *first)
{
    wf_layout split = *layout;
    FOR_LANES (lane, context) {
        split.first.of[lane] = layout->first.of[0] + first->of[lane];
        split.count.of[lane] =
            (lane + 1 < context->lanes ? first->of[lane + 1] : layout->local) - first->of[lane];
    }
    return split;
}

bool wf_layout_equal(const weft_context *context, const wf_layout *a, const wf_layout *b)
{
    return memcmp(a->count.of, b->count.of, (size_t)context->lanes * sizeof(int64_t)) == 0;
}

int64_t *wf_layout_gather(weft_context *context, const wf_layout *layout, int *per_rank)
{
    *per_rank = (int)wf_ranks_max(context, context->lanes);
    wf_extent mine = layout->first;
    for (int lane = context->lanes; lane < *per_rank; lane++)
        mine.of[lane] = layout->first.of[0] + layout->local;
    int64_t *first =
        wf_allocate(&context->failure, (int64_t)context->ranks * *per_rank, sizeof *first);
    if (wf_ranks_gather(context, mine.of, *per_rank * (int)sizeof *first, first))
        return first;
    free(first);
    return NULL;
}

int64_t wf_owner_of(const int64_t *first, int64_t count, int64_t index)
{
    int64_t low = 0, high = count - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (first[middle] <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
