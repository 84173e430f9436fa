/* Kernels that transpose the pattern of a lone lane. A key holds an entry's index in its high half
 * and its column in the low one, by which alone the keys are sorted. */
#pragma once

#include "row_search.h"

/* Notes each entry's row and, until one is found to have none, its mirror image. In a stencil, that
 * is as far from the end of its row as the entry is from the beginning of its own. */
KERNEL void find_mirrors(entry_work entry, const int64_t *restrict row_start,
                         const int32_t *restrict column, bool is_square, int32_t *restrict row,
                         int32_t *restrict mirror, int *is_lopsided)
{
    if (is_square && !*is_lopsided) {
        const int32_t other = column[entry.index];
        const int64_t guess = row_start[other + 1] - 1 - (entry.index - entry.row_begin);
        const int64_t found = entry_near(row_start, column, other, (int32_t)entry.row, guess);
        mirror[entry.index] = (int32_t)found;
        if (found < 0)
            raise_flag(is_lopsided);
    }
    row[entry.index] = (int32_t)entry.row;
}

KERNEL void key_by_column(item_work entry, const int32_t *restrict column, uint64_t *restrict key)
{
    key[entry] = (uint64_t)entry << 32 | (uint32_t)column[entry];
}

KERNEL void start_transposed_rows(item_work row, int64_t entries, const uint64_t *restrict key,
                                  int64_t *restrict start)
{
    int64_t low = 0;
    for (int64_t rest = entries; rest > 0; rest /= 2)
        low += (uint32_t)key[low + rest / 2] < row ? rest - rest / 2 : 0;
    start[row] = low;
}

KERNEL void place_transposed_entries(strip_work strip, const uint64_t *restrict key,
                                     const int32_t *restrict row, int32_t *restrict column,
                                     int32_t *restrict origin)
{
    int32_t from[STRIP_ITEMS] = {0},
            old_row[STRIP_ITEMS] = {0}; /* so that no load awaits a store */
    FOR_STRIP (i, strip) {
        from[slot_of(strip, i)] = (int32_t)(key[i] >> 32);
        old_row[slot_of(strip, i)] = row[key[i] >> 32];
    }
    FOR_STRIP (i, strip) {
        origin[i] = from[slot_of(strip, i)];
        column[i] = old_row[slot_of(strip, i)];
    }
}
