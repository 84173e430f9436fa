/* How the rows of a panel are dealt to the lanes. */
#include "layout.h"
#include "panel.h"

wf_split wf_split_evenly(const weft_context *context, int64_t rows)
{
    wf_extent first = {{0}};
    FOR_LANES (lane, context)
        first.of[lane] = wf_split_near(rows * lane / context->lanes, rows, context->lanes);
    return (wf_split){first, wf_layout_resplit(context, &(wf_layout){.local = rows}, &first).count};
}

wf_split wf_on_every_lane(const weft_context *context, int64_t rows)
{
    return (wf_split){.count = wf_each(context, rows)};
}

wf_split wf_on_first_lane(int64_t rows)
{
    return (wf_split){.count = {{rows}}};
}

bool wf_split_equal(const weft_context *context, const wf_split *a, const wf_split *b)
{
    FOR_LANES (lane, context)
        if (a->count.of[lane] != b->count.of[lane] ||
            (a->count.of[lane] > 0 && a->first.of[lane] != b->first.of[lane]))
            return false;
    return true;
}

static int64_t clamp(int64_t row, int64_t rows)
{
    return row < 0 ? 0 : row < rows ? row : rows;
}

wf_split wf_split_within(const weft_context *context, const wf_split *whole, int64_t first,
                         int64_t rows)
{
    wf_split part = *whole;
    FOR_LANES (lane, context) {
        const int64_t begin = whole->first.of[lane] - first;
        part.first.of[lane] = clamp(begin, rows);
        part.count.of[lane] = clamp(begin + whole->count.of[lane], rows) - clamp(begin, rows);
    }
    return part;
}
