/* Kernels that keep some of a matrix's entries. One marks them; a scan of the marks then gives each
 * its place. */
#pragma once

#include "columns.h"
#include "operands.h"
#include "shapes.h"

/* The diagonals from `lowest` to `highest`, counted as column - row. */
KERNEL void mark_band(entry_work entry, int64_t first_row, const int32_t *column, int64_t first_own,
                      int64_t own, const int64_t *ghost, int64_t lowest, int64_t highest,
                      int64_t *mark)
{
    const int64_t offset =
        global_column(column[entry.index], first_own, own, ghost) - (first_row + entry.row);
    mark[entry.index] = offset >= lowest && offset <= highest;
}

/* With a diagonal, the threshold is relative to it. A NaN is kept, so that pruning hides none. */
KERNEL void mark_above_threshold(entry_work entry, const int32_t *column, int64_t own,
                                 const scalar *value, double threshold, const scalar *diagonal,
                                 const scalar *of_ghosts, int64_t *mark)
{
    bool is_diagonal = false;
    if (diagonal) {
        const int32_t j = column[entry.index];
        is_diagonal = j == entry.row;
        threshold *= sqrt(modulus((wide)diagonal[entry.row])) *
                     sqrt(modulus((wide)(j < own ? diagonal[j] : of_ghosts[j - own])));
    }
    mark[entry.index] = is_diagonal || !(modulus((wide)value[entry.index]) <= threshold);
}

/* Keys fall as moduli rise, and a NaN has the least. */
KERNEL void key_by_modulus(item_work entry, const scalar *value, int64_t *key, int32_t *tag)
{
    key[entry] = -(int64_t)(bits_of(modulus((wide)value[entry])) & INT64_MAX);
    tag[entry] = (int32_t)entry;
}

/* The entries that the first tags of each row name. */
KERNEL void mark_leaders(entry_work entry, const int32_t *tag, int64_t leaders, int64_t *mark)
{
    if (entry.index - entry.row_begin < leaders)
        mark[tag[entry.index]] = 1;
}

KERNEL void select_starts(item_work row, const int64_t *given, const int64_t *place, int64_t *start)
{
    start[row] = place[given[row]];
}

KERNEL void select_entries(item_work entry, const int32_t *column, int64_t first_own, int64_t own,
                           const int64_t *ghost, const int64_t *restrict place,
                           int64_t *restrict global, int32_t *restrict origin)
{
    if (place[entry + 1] > place[entry]) {
        global[place[entry]] = global_column(column[entry], first_own, own, ghost);
        origin[place[entry]] = (int32_t)entry;
    }
}
