/* Kernels that take each entry to a new row and column, on whichever lane that is.
 *
 * The first three run twice. With no outputs they count in `next`, for each row or lane; once the
 * counts are scanned, they fill in the places that `next` hands out, in no set order. */
#pragma once

#include "search.h"

/* `new_row` and `new_column` renumber the lane's own, unless they are NULL. `ghost` has the new
 * numbers of its ghosts. */
KERNEL wf_position destination(entry_work entry, int64_t first_row, const int32_t *column,
                               int64_t first_own, int64_t own, const int64_t *ghost,
                               bool transposes, const int64_t *new_row, const int64_t *new_column)
{
    const int32_t local = column[entry.index];
    const int64_t i = new_row ? new_row[entry.row] : first_row + entry.row;
    const int64_t j =
        new_column && local < own ? new_column[local] : global_column(local, first_own, own, ghost);
    const wf_position position = {transposes ? j : i, transposes ? i : j};
    return position;
}

KERNEL int64_t take_place(int64_t *next)
{
    return (int64_t)fetch_add((uint64_t *)next, 1);
}

KERNEL void join_row(wf_position to, int32_t from, int64_t first_new, int64_t *next,
                     int64_t *global, int32_t *origin)
{
    if (!global) {
        take_place(&next[to.row - first_new]); /* a GPU need not wait for an unused answer */
        return;
    }
    const int64_t place = take_place(&next[to.row - first_new]);
    global[place] = to.column;
    origin[place] = from;
}

/* The entries that leave the lane, grouped by the lane that gets them. */
KERNEL void move_away(entry_work entry, int64_t first_row, const int32_t *column, int64_t first_own,
                      int64_t own, const int64_t *ghost, bool transposes, const int64_t *new_row,
                      const int64_t *new_column, int64_t first_new, int64_t new_rows,
                      int64_t owners, const int64_t *first_of_owner, int64_t *next,
                      wf_position *position, int32_t *sent)
{
    const wf_position to = destination(entry, first_row, column, first_own, own, ghost, transposes,
                                       new_row, new_column);
    if (to.row >= first_new && to.row - first_new < new_rows)
        return;
    const int64_t place =
        take_place(&next[first_not_below(first_of_owner, 0, owners, to.row + 1) - 1]);
    if (position) {
        position[place] = to;
        sent[place] = (int32_t)entry.index;
    }
}

KERNEL void move_within(entry_work entry, int64_t first_row, const int32_t *column,
                        int64_t first_own, int64_t own, const int64_t *ghost, bool transposes,
                        const int64_t *new_row, const int64_t *new_column, int64_t first_new,
                        int64_t new_rows, int64_t *next, int64_t *global, int32_t *origin)
{
    const wf_position to = destination(entry, first_row, column, first_own, own, ghost, transposes,
                                       new_row, new_column);
    if (to.row >= first_new && to.row - first_new < new_rows)
        join_row(to, (int32_t)entry.index, first_new, next, global, origin);
}

KERNEL void move_in(item_work arrival, const wf_position *position, int64_t first_new,
                    int64_t *next, int64_t *global, int32_t *origin)
{
    join_row(position[arrival], ~(int32_t)arrival, first_new, next, global, origin);
}

/* An origin is an entry of the operand on this lane, or ~k for the one that arrived k-th. */
KERNEL void draw_values(strip_work strip, const int32_t *restrict origin,
                        const scalar *restrict given, const scalar *restrict arrived,
                        bool conjugates, scalar *restrict value)
{
    FOR_STRIP (i, strip) {
        const int32_t from = origin[i];
        const scalar drawn = *(from >= 0 ? given + from : arrived + ~from);
        put(strip, 0, value, i, WF_COMPLEX && conjugates ? (scalar)conjugate((wide)drawn) : drawn);
    }
}
