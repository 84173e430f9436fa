/* Kernels that turn rows with global columns into a lane's pattern. */
#pragma once

#include "../matrices/import.h"
#include "search.h"

/* An item is every so many rows. With one each, a GPU's threads would queue for the atomic. */
KERNEL void find_longest_row(item_work first, int64_t step, int64_t rows, const int64_t *start,
                             uint64_t *longest)
{
    int64_t most = 0;
    UNROLL_BY(8)
    for (int64_t row = first; row < rows; row += step)
        most = start[row + 1] - start[row] > most ? start[row + 1] - start[row] : most;
    raise_to(longest, (uint64_t)most);
}

KERNEL void number_own_columns(item_work entry, const int64_t *restrict global, int64_t first_own,
                               int64_t own, int32_t *restrict column, uint64_t *ghost_entries)
{
    const int64_t local = global[entry] - first_own;
    const bool is_own = local >= 0 && local < own;
    column[entry] = is_own ? (int32_t)local : UNNUMBERED_GHOST;
    if (!is_own)
        fetch_add(ghost_entries, 1);
}

/* A pass of a stable merge sort within each row: sorted runs of `run` entries become runs of
 * `span`, a power of two. An entry finds its own place, by counting those that go before it. */
KERNEL void merge_runs(entry_work entry, int64_t run, int64_t span, const int64_t *restrict key,
                       const int32_t *restrict tag, int64_t *restrict merged_key,
                       int32_t *restrict merged_tag)
{
    const int64_t i = entry.index, mine = key[i];
    const int64_t begin = entry.row_begin + ((i - entry.row_begin) & -span);
    const int64_t end = begin + span < entry.row_end ? begin + span : entry.row_end;
    int64_t place = begin;
    if (run == 1) {
        for (int64_t other = begin; other < i; other++)
            place += key[other] <= mine;
        for (int64_t other = i + 1; other < end; other++)
            place += key[other] < mine;
    } else {
        for (int64_t first = begin; first < end; first += run) {
            const int64_t last = first + run < end ? first + run : end;
            const bool is_mine = first <= i && i < last;
            place += (is_mine ? i : first_not_below(key, first, last, mine + (first < i))) - first;
        }
    }
    merged_key[place] = mine;
    merged_tag[place] = tag[i];
}
