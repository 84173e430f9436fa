/* The sum of two matrices X and Y with sorted rows. Each entry finds its own place, so a dense row
 * costs no more than others. new_before[e] counts the entries of Y before e that X lacks. */
#pragma once

#include "../algebra/row_search.h"

KERNEL void copy_and_compare(strip_work strip, const uint32_t *restrict x,
                             const uint32_t *restrict y, uint32_t *restrict copy, uint64_t *differ)
{
    uint32_t word[STRIP_ITEMS] = {0}, difference = 0;
    FOR_STRIP (i, strip) {
        word[slot_of(strip, i)] = x[i];
        difference |= x[i] ^ y[i];
    }
    FOR_STRIP (i, strip)
        copy[i] = word[slot_of(strip, i)];
    if (difference)
        raise_to(differ, 1);
}

/* The entry in that column of the same row of another pattern, or -1. */
KERNEL int64_t counterpart(entry_work entry, int32_t wanted, const int64_t *start,
                           const int32_t *column)
{
    const int64_t guess = start[entry.row] + (entry.index - entry.row_begin);
    return entry_near(start, column, entry.row, wanted, guess);
}

KERNEL void mark_new_columns(entry_work of_y, const int32_t *restrict y_column,
                             const int64_t *restrict x_start, const int32_t *restrict x_column,
                             int64_t *restrict is_new)
{
    is_new[of_y.index] = counterpart(of_y, y_column[of_y.index], x_start, x_column) < 0;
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
                      const scalar *value, entry_work entry, int32_t wanted)
{
    const int64_t found = start ? counterpart(entry, wanted, start, column) : -1;
    return found < 0 ? (scalar)0 : (scalar)from_number(factor) * value[found];
}

/* value = alpha X + beta Y. With no X it adds to `value`, and with no Y it adds nothing. */
KERNEL void add_matrix_terms(entry_work entry, const int32_t *restrict column, wf_number alpha,
                             const int64_t *x_start, const int32_t *x_column, const scalar *x_value,
                             wf_number beta, const int64_t *y_start, const int32_t *y_column,
                             const scalar *y_value, scalar *restrict value)
{
    const int32_t wanted = column[entry.index];
    const scalar first =
        x_start ? term_at(alpha, x_start, x_column, x_value, entry, wanted) : value[entry.index];
    value[entry.index] = first + term_at(beta, y_start, y_column, y_value, entry, wanted);
}
