/* The pattern of A B where B's rows are too short for a team to share. One thread keeps a row's
 * columns sorted, on a GPU in registers. */
#pragma once

#include "walk.h"

/* Returns whether it is new. Free places hold INT32_MAX, and a full list loses its last. */
KERNEL bool hold_column(int32_t *held, int room, int count, int32_t column)
{
    int is_held = 0;
    UNROLL_BY(32)
    for (int k = 0; k < room; k++)
        is_held |= held[k] == column;
    if (is_held)
        return false;
    UNROLL_BY(32)
    for (int k = WF_ON_GPU || count == room ? room - 1 : count; k > 0; k--) {
        const int32_t lesser = held[k] < column ? held[k] : column;
        held[k] = held[k - 1] > lesser ? held[k - 1] : lesser;
    }
    held[0] = held[0] < column ? held[0] : column;
    return true;
}

/* As collect_row, for at most `room` columns, a constant. */
KERNEL void collect_alone(int64_t item, int room, factor_patterns in, int64_t *start,
                          int32_t *column, int32_t *left, uint64_t *left_count)
{
    const int64_t row = listed_row(in.list, item), end = in.a_start[row + 1];
    int32_t held[WF_MANY_COLUMNS];
    UNROLL_BY(32)
    for (int k = 0; k < room; k++)
        held[k] = INT32_MAX;
    int count = end - in.a_start[row] > WF_LONGEST_LONE_WALK ? room + 1 : 0;
    for (int64_t entry = in.a_start[row]; entry < end && count <= room; entry++) {
        const int64_t *run = in.b_start + in.a_column[entry];
        for (int64_t next = run[0], last = run[1]; next < last && count <= room; next++) {
            count += hold_column(held, room, count, in.b_column[next]);
        }
    }
    if (!column && count > room)
        leave_row(row, left, left_count);
    else if (!column)
        start[row] = count;
    if (!column || count > room)
        return;
    column += start[row];
    UNROLL_BY(32)
    for (int k = 0; k < (WF_ON_GPU ? room : count); k++)
        if (k < count)
            column[k] = held[k];
}

KERNEL void collect_few_columns(item_work item, FACTOR_PARAMETERS, int64_t *start, int32_t *column,
                                int32_t *left, uint64_t *left_count)
{
    const factor_patterns in = {list, a_start, a_column, b_start, b_column};
    collect_alone(item, WF_FEW_COLUMNS, in, start, column, left, left_count);
}

KERNEL void collect_many_columns(item_work item, FACTOR_PARAMETERS, int64_t *start, int32_t *column,
                                 int32_t *left, uint64_t *left_count)
{
    const factor_patterns in = {list, a_start, a_column, b_start, b_column};
    collect_alone(item, WF_MANY_COLUMNS, in, start, column, left, left_count);
}
