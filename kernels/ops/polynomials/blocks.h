/* The inverses of a matrix's diagonal blocks, which no lane cuts. Column c of the inverse that row
 * i lies in is at inverse[c own + i], so that neighbouring rows read neighbouring words. */
#pragma once

#include "../factors/pivots.h"
#include "search.h"

/* Inverts a block of factor A. `bad` notes the first row that has no good pivot. */
KERNEL void invert_blocks(item_work node, int block, const int64_t *start, const int32_t *column,
                          const source *value, int64_t first_own, int64_t own, const int64_t *ghost,
                          double factor, scalar *inverse, wf_first *bad)
{
    const int64_t first = node * block;
    scalar a[WF_LARGEST_BLOCK * WF_LARGEST_BLOCK];
    wide size[WF_LARGEST_BLOCK];
    for (int r = 0; r < block; r++) {
        double largest = 0;
        for (int c = 0; c < block; c++) {
            const int64_t at = find_column(column, start[first + r], start[first + r + 1],
                                           first_own, own, ghost, (int32_t)(first + c));
            a[r * block + c] = at < 0 ? (scalar)0 : (scalar)((wide)value[at] * factor);
            largest = fmax(largest, magnitude((wide)a[r * block + c]));
        }
        size[r] = largest;
    }
    const int failed = invert_pivot(block, a, size, false);
    if (failed >= 0)
        note_first(bad, first + failed);
    for (int c = 0; c < block; c++)
        for (int r = 0; r < block; r++)
            inverse[c * own + first + r] = a[r * block + c];
}

/* y = factor inverse x */
KERNEL void apply_blocks(item_work i, int block, int64_t own, double factor,
                         const scalar *restrict inverse, const scalar *restrict x,
                         scalar *restrict y)
{
    const int64_t first = i - (int32_t)i % block;
    scalar sum = 0;
    for (int c = 0; c < block; c++)
        sum += inverse[c * own + i] * (real)factor * x[first + c];
    y[i] = sum;
}
