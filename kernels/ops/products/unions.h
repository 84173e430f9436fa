/* The sum of two matrices X and Y with sorted rows. Each entry finds its own place, so a dense row
 * costs no more than others. new_before[e] counts the entries of Y before e that X lacks. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* The row's first entry whose column is not below `wanted`, or its end. */
KERNEL int64_t entry_from(const int64_t *start, const int32_t *column, int64_t row, int32_t wanted)
{
    const int32_t *sorted = column + start[row];
    int low = 0;
    for (int rest = (int)(start[row + 1] - start[row]); rest > 0; rest /= 2)
        low += sorted[low + rest / 2] < wanted ? rest - rest / 2 : 0;
    return start[row] + low;
}

/* The row's entry in that column, or -1. */
KERNEL int64_t entry_in(const int64_t *start, const int32_t *column, int64_t row, int32_t wanted)
{
    const int64_t found = entry_from(start, column, row, wanted);
    return found < start[row + 1] && column[found] == wanted ? found : -1;
}

KERNEL void mark_new_columns(entry_work of_y, const int32_t *restrict y_column,
                             const int64_t *restrict x_start, const int32_t *restrict x_column,
                             int64_t *restrict is_new)
{
    is_new[of_y.index] = entry_in(x_start, x_column, of_y.row, y_column[of_y.index]) < 0;
}

KERNEL void start_united_rows(item_work row, const int64_t *x_start, const int64_t *y_start,
                              const int64_t *new_before, int64_t *start)
{
    start[row] = x_start[row] + new_before[y_start[row]];
}

KERNEL void place_old_columns(entry_work of_x, const int32_t *restrict x_column,
                              const int64_t *restrict y_start, const int32_t *restrict y_column,
                              const int64_t *restrict new_before, int32_t *restrict column)
{
    const int32_t own = x_column[of_x.index];
    column[of_x.index + new_before[entry_from(y_start, y_column, of_x.row, own)]] = own;
}

KERNEL void place_new_columns(entry_work of_y, const int32_t *restrict y_column,
                              const int64_t *restrict x_start, const int32_t *restrict x_column,
                              const int64_t *restrict new_before, int32_t *restrict column)
{
    const int32_t own = y_column[of_y.index];
    if (new_before[of_y.index + 1] > new_before[of_y.index])
        column[entry_from(x_start, x_column, of_y.row, own) + new_before[of_y.index]] = own;
}

KERNEL scalar term_at(wf_number factor, const int64_t *start, const int32_t *column,
                      const scalar *value, int64_t row, int32_t wanted)
{
    const int64_t found = start ? entry_in(start, column, row, wanted) : -1;
    return found < 0 ? (scalar)0 : (scalar)from_number(factor) * value[found];
}

/* value = alpha X + beta Y. With no X it adds to `value`, and with no Y it adds nothing. */
KERNEL void add_matrix_terms(entry_work entry, const int32_t *restrict column, wf_number alpha,
                             const int64_t *x_start, const int32_t *x_column, const scalar *x_value,
                             wf_number beta, const int64_t *y_start, const int32_t *y_column,
                             const scalar *y_value, scalar *restrict value)
{
    const int32_t wanted = column[entry.index];
    const scalar first = x_start ? term_at(alpha, x_start, x_column, x_value, entry.row, wanted)
                                 : value[entry.index];
    value[entry.index] = first + term_at(beta, y_start, y_column, y_value, entry.row, wanted);
}
