/* Where the products of A B fall, found once so that new values need no search.
 *
 * A run, as in walk.h, has a mask for each WF_MASK_SIZE entries of its row of the result, with a
 * bit for each that it adds to. Columns rise, so its n-th bit stands for its n-th entry of B. A
 * row's masks lie together, first those of all runs for its first entries. */
#pragma once

#include "operands.h"
#include "shapes.h"

#define MASKED_PARAMETERS                                                                          \
    const int64_t *restrict a_start, const int32_t *restrict a_column,                             \
        const int64_t *restrict b_start, const uint32_t *restrict mask

KERNEL int64_t masks_of_run(int64_t entries)
{
    return entries > 0 ? (entries + WF_MASK_SIZE - 1) / WF_MASK_SIZE : 1;
}

KERNEL void count_masks(item_work row, const int64_t *a_start, const int64_t *start, int64_t *count)
{
    count[row] = (a_start[row + 1] - a_start[row]) * masks_of_run(start[row + 1] - start[row]);
}

KERNEL void fill_masks(entry_work of_a, const int32_t *restrict a_column,
                       const int64_t *restrict b_start, const int32_t *restrict b_column,
                       const int64_t *restrict c_start, const int32_t *restrict column,
                       const int64_t *restrict mask_start, uint32_t *restrict mask)
{
    const int64_t *of_b = b_start + a_column[of_a.index];
    const int32_t *run = b_column + of_b[0], *row = column + c_start[of_a.row];
    const int terms = (int)(of_b[1] - of_b[0]);
    const int entries = (int)(c_start[of_a.row + 1] - c_start[of_a.row]);
    uint32_t *to = mask + mask_start[of_a.row] + (of_a.index - of_a.row_begin);
    int term = 0, place = 0;
    do {
        uint32_t bits = 0;
        for (uint32_t bit = 1; bit && place < entries; bit <<= 1, place++) {
            const bool hits = term < terms && run[term] == row[place];
            bits |= hits ? bit : 0;
            term += hits;
        }
        *to = bits;
        to += of_a.row_end - of_a.row_begin;
    } while (place < entries);
}

/* ---- Short rows, with a mask for each entry of A. One whose runs are those of the row before it,
 * as along a line of a grid, shares them, and so needs no indices of its own. ---- */

KERNEL uint32_t anchor_of(int64_t row, const int64_t *a_start, const int32_t *a_column,
                          const int64_t *b_start)
{
    return a_start[row] < a_start[row + 1] ? (uint32_t)b_start[a_column[a_start[row]]] : 0;
}

KERNEL wf_masked_run run_of(int64_t row, int64_t k, MASKED_PARAMETERS)
{
    const int64_t entry = a_start[row] + k;
    const wf_masked_run run = {(uint32_t)b_start[a_column[entry]] -
                                   anchor_of(row, a_start, a_column, b_start),
                               mask[entry]};
    return run;
}

KERNEL void count_new_runs(item_work row, MASKED_PARAMETERS, int64_t *restrict count)
{
    const int64_t length = a_start[row + 1] - a_start[row];
    bool repeats = row > 0 && a_start[row] - a_start[row - 1] == length;
    for (int64_t k = 0; repeats && k < length; k++) {
        const wf_masked_run own = run_of(row, k, a_start, a_column, b_start, mask);
        const wf_masked_run other = run_of(row - 1, k, a_start, a_column, b_start, mask);
        repeats = own.offset == other.offset && own.mask == other.mask;
    }
    count[row] = repeats ? 0 : length;
}

KERNEL void share_runs(item_work row, MASKED_PARAMETERS, const int64_t *restrict run_start,
                       wf_short_row *restrict rows, wf_masked_run *restrict runs)
{
    const int64_t first = run_start[row], end = run_start[row + 1];
    const wf_short_row own = {anchor_of(row, a_start, a_column, b_start),
                              (uint32_t)(end - (a_start[row + 1] - a_start[row]))};
    rows[row] = own;
    for (int64_t k = 0; k < end - first; k++)
        runs[first + k] = run_of(row, k, a_start, a_column, b_start, mask);
}
