#include "extent.h"

enum { PADDING = 128 };

wf_extent wf_each(const weft_context *context, int64_t count)
{
    return wf_plus(context, &(wf_extent){{0}}, count);
}

wf_extent wf_plus(const weft_context *context, const wf_extent *extent, int64_t more)
{
    wf_extent sum = *extent;
    FOR_LANES (lane, context)
        sum.of[lane] += more;
    return sum;
}

wf_extent wf_blocks(const weft_context *context, const wf_extent *extent, int64_t size)
{
    wf_extent blocks = *extent;
    FOR_LANES (lane, context)
        blocks.of[lane] = (extent->of[lane] + size - 1) / size;
    return blocks;
}

/* An odd number of blocks also keeps the pieces from sharing a cache set. */
wf_extent wf_padded(const weft_context *context, const wf_extent *extent)
{
    wf_extent padded = wf_blocks(context, extent, PADDING);
    FOR_LANES (lane, context)
        padded.of[lane] = (padded.of[lane] | 1) * PADDING;
    return padded;
}

wf_extent wf_sum(const weft_context *context, const wf_extent *a, const wf_extent *b)
{
    wf_extent sum = *a;
    FOR_LANES (lane, context)
        sum.of[lane] += b->of[lane];
    return sum;
}

wf_extent wf_scaled(const weft_context *context, const wf_extent *extent, int64_t factor)
{
    const wf_extent each = wf_each(context, factor);
    return wf_times(context, extent, &each);
}

wf_extent wf_times(const weft_context *context, const wf_extent *extent, const wf_extent *factor)
{
    wf_extent product = *extent;
    FOR_LANES (lane, context)
        product.of[lane] *= factor->of[lane];
    return product;
}

wf_extent wf_end_to_end(const weft_context *context, const wf_extent *count)
{
    wf_extent first = {{0}};
    for (int lane = 1; lane < context->lanes; lane++)
        first.of[lane] = first.of[lane - 1] + count->of[lane - 1];
    return first;
}

int64_t wf_total(const weft_context *context, const wf_extent *extent)
{
    int64_t total = 0;
    FOR_LANES (lane, context)
        total += extent->of[lane];
    return total;
}
