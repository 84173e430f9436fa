#include "layout.h"

#include <string.h>

bool wf_check_size(weft_context *context, int64_t size, const char *what)
{
    const int64_t most = (int64_t)context->lanes * WF_MOST_PER_LANE;
    return (size >= 0 && size <= most) ||
           wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                   "%s is %lld, but must be from 0 to %lld on %d lanes", what, (long long)size,
                   (long long)most, context->lanes);
}

wf_layout wf_layout_even(const weft_context *context, int64_t size)
{
    wf_extent first = {{0}};
    FOR_LANES (lane, context)
        first.of[lane] = size * lane / context->lanes;
    return wf_layout_from(context, size, &first);
}

wf_layout wf_layout_from(const weft_context *context, int64_t size, const wf_extent *first)
{
    wf_layout layout = {.size = size, .first = *first};
    FOR_LANES (lane, context)
        layout.count.of[lane] =
            (lane + 1 < context->lanes ? first->of[lane + 1] : size) - first->of[lane];
    return layout;
}

bool wf_layout_equal(const weft_context *context, const wf_layout *a, const wf_layout *b)
{
    return memcmp(a->count.of, b->count.of, (size_t)context->lanes * sizeof(int64_t)) == 0;
}
