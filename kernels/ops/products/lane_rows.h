/* Kernels that put the rows that a lane needs of a matrix in one CSR: those that it holds, and
 * those that it has fetched. An origin counts among the former, or as ~origin among the latter. */
#pragma once

#include "search.h"

/* How many of a lane's columns, own or ghost, have a global number below `limit`. */
KERNEL int64_t columns_below(int64_t limit, int64_t first_own, int64_t own, const int64_t *ghost,
                             int64_t ghosts)
{
    const int64_t of_own = limit < first_own ? 0 : limit - first_own;
    return (of_own < own ? of_own : own) + first_not_below(ghost, 0, ghosts, limit);
}

/* Item i is the row that the lane's column i stands for. Those that are not among the lane's `rows`
 * are listed in `missing`, in order. */
KERNEL void locate_lane_rows(item_work i, int64_t first_own, int64_t own, const int64_t *ghost,
                             int64_t ghosts, int64_t first_row, int64_t rows, int64_t *origin,
                             int64_t *missing, uint64_t *missing_count)
{
    const int64_t row = global_column((int32_t)i, first_own, own, ghost);
    if (row >= first_row && row < first_row + rows) {
        origin[i] = row - first_row;
        return;
    }
    int64_t place = columns_below(row, first_own, own, ghost, ghosts);
    if (row >= first_row)
        place -= columns_below(first_row + rows, first_own, own, ghost, ghosts) -
                 columns_below(first_row, first_own, own, ghost, ghosts);
    missing[place] = row;
    origin[i] = ~place;
    raise_to(missing_count, (uint64_t)place + 1);
}

/* Turns the origin of a row into that of its first entry. */
KERNEL void measure_lane_rows(item_work i, const int64_t *own_start, const int64_t *fetched_start,
                              int64_t *origin, int64_t *length)
{
    const bool is_held = origin[i] >= 0;
    const int64_t *start = is_held ? own_start + origin[i] : fetched_start + ~origin[i];
    length[i] = start[1] - start[0];
    origin[i] = is_held ? start[0] : ~start[0];
}

KERNEL void copy_lane_columns(entry_work entry, const int64_t *origin, const int32_t *own_column,
                              int64_t first_own, int64_t own, const int64_t *ghost,
                              const int64_t *fetched, int32_t *column)
{
    const int64_t first = origin[entry.row], place = entry.index - entry.row_begin;
    column[entry.index] =
        (int32_t)(first >= 0 ? global_column(own_column[first + place], first_own, own, ghost)
                             : fetched[~first + place]);
}

KERNEL void copy_lane_values(entry_work entry, const int64_t *origin, const scalar *own_value,
                             const scalar *fetched, scalar *value)
{
    const int64_t first = origin[entry.row], place = entry.index - entry.row_begin;
    value[entry.index] = first >= 0 ? own_value[first + place] : fetched[~first + place];
}
