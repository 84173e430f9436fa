/* Kernels that transpose the pattern of a lone lane.
 *
 * The keys are sorted by their low bits alone, which hold an entry's column. Its index is in the
 * high bits, and in between are as many low bits of its row as fit. Entries come in groups of that
 * many bits, and the first row of each group gives the rest, which spares a scattered read. */
#pragma once

#include "search.h"

KERNEL uint64_t low_bits(uint64_t bits, int count)
{
    return bits & (((uint64_t)1 << count) - 1);
}

/* Notes each entry's mirror image, until one is found to have none. In a stencil, that is as far
 * from the end of its row as the entry is from the beginning of its own. */
KERNEL void find_mirrors(entry_work entry, const int64_t *restrict row_start,
                         const int32_t *restrict column, int32_t *restrict mirror, int *is_lopsided)
{
    if (*is_lopsided)
        return;
    const int32_t other = column[entry.index];
    const int64_t guess = row_start[other + 1] - 1 - (entry.index - entry.row_begin);
    const int64_t found = entry_near(row_start, column, other, (int32_t)entry.row, guess);
    mirror[entry.index] = (int32_t)found;
    if (found < 0)
        raise_flag(is_lopsided);
}

KERNEL void key_by_column(entry_work entry, const int32_t *restrict column, wf_key_form form,
                          uint64_t *restrict key, int32_t *restrict group_row)
{
    const uint64_t tag =
        (uint64_t)entry.index << form.row_bits | low_bits(entry.row, form.row_bits);
    key[entry.index] = tag << form.column_bits | (uint32_t)column[entry.index];
    if (low_bits(entry.index, form.row_bits) == 0)
        group_row[entry.index >> form.row_bits] = (int32_t)entry.row;
}

KERNEL void start_transposed_rows(item_work row, int64_t entries, wf_key_form form,
                                  const uint64_t *restrict key, int64_t *restrict start)
{
    int64_t low = 0;
    for (int64_t rest = entries; rest > 0; rest /= 2)
        low += (int64_t)low_bits(key[low + rest / 2], form.column_bits) < row ? rest - rest / 2 : 0;
    start[row] = low;
}

/* Only a group with empty rows can have several with the same low bits, and needs the search. */
KERNEL int32_t row_of_key(uint64_t key, wf_key_form form, int64_t groups, const int32_t *group_row,
                          int64_t rows, const int64_t *start)
{
    const uint64_t tag = key >> form.column_bits;
    const int64_t entry = (int64_t)(tag >> form.row_bits), group = entry >> form.row_bits;
    const int64_t first = group_row[group],
                  last = group + 1 < groups ? group_row[group + 1] : rows - 1;
    int64_t row = first + (int64_t)low_bits(tag - (uint64_t)first, form.row_bits);
    for (int64_t rest = ((last - row) >> form.row_bits) + 1; rest > 1; rest -= rest / 2) {
        const int64_t later = row + (rest / 2 << form.row_bits);
        row = start[later] <= entry ? later : row;
    }
    return (int32_t)row;
}

KERNEL void place_transposed_entries(strip_work strip, wf_key_form form,
                                     const uint64_t *restrict key, int64_t groups,
                                     const int32_t *restrict group_row, int64_t rows,
                                     const int64_t *restrict start, int32_t *restrict column,
                                     int32_t *restrict origin)
{
    uint64_t own[STRIP_ITEMS] = {0}; /* so that no load awaits a store */
    FOR_STRIP (i, strip)
        own[slot_of(strip, i)] = key[i];
    FOR_STRIP (i, strip) {
        origin[i] = (int32_t)(own[slot_of(strip, i)] >> (form.column_bits + form.row_bits));
        column[i] = row_of_key(own[slot_of(strip, i)], form, groups, group_row, rows, start);
    }
}
