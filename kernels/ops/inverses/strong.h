/* The strong entries of a matrix, scaled to a unit diagonal, and a diagonal entry in every row.
 * With no `weight` they are not scaled. `before` counts the strong entries before each entry. */
#pragma once

#include "rows.h"

KERNEL void weigh_rows(item_work i, const int64_t *start, const int32_t *column,
                       const source *value, int64_t first_own, int64_t own, const int64_t *ghost,
                       double *weight)
{
    const column_names names = {first_own, own, ghost};
    const sparse_row row = own_row(start, column, value, names, i);
    const wide size = size_of_row(row, value_in(row, first_own + i));
    weight[i] = magnitude(size) > 0 ? 1 / sqrt(hypot(real_part(size), imaginary_part(size))) : 0;
}

/* The bound keeps products of such entries in the range of float. */
KERNEL wide scaled_entry(wide value, int64_t i, int64_t j, int64_t own, const double *weight,
                         const double *ghost_weight)
{
    const double most = 1e6;
    if (weight)
        value = value * weight[i] * (j < own ? weight[j] : ghost_weight[j - own]);
    return is_finite(value) && magnitude(value) < most ? value : make_wide(most, 0);
}

KERNEL void mark_strong(entry_work entry, const int32_t *restrict column,
                        const source *restrict value, int64_t first_own, int64_t own,
                        const int64_t *restrict ghost, const double *restrict weight,
                        const double *restrict ghost_weight, double filter, bool is_lower,
                        int64_t *restrict mark)
{
    const int32_t j = column[entry.index];
    const int64_t offset = global_column(j, first_own, own, ghost) - first_own - entry.row;
    mark[entry.index] = (is_lower ? offset < 0 : offset != 0) &&
                        square(scaled_entry((wide)value[entry.index], entry.row, j, own, weight,
                                            ghost_weight)) >= filter * filter;
}

KERNEL void keep_strong(entry_work entry, const int32_t *restrict column,
                        const source *restrict value, int64_t first_own, int64_t own,
                        const int64_t *restrict ghost, const double *restrict weight,
                        const double *restrict ghost_weight, const int64_t *restrict before,
                        int64_t *restrict kept_column, scalar *restrict kept_value)
{
    if (before[entry.index + 1] == before[entry.index])
        return;
    const int32_t j = column[entry.index];
    const int64_t global = global_column(j, first_own, own, ghost);
    const int64_t place = before[entry.index] + entry.row + (global > first_own + entry.row);
    kept_column[place] = global;
    kept_value[place] =
        (scalar)scaled_entry((wide)value[entry.index], entry.row, j, own, weight, ghost_weight);
}

/* There is an item for each row, and one for their end. */
KERNEL void keep_diagonal(item_work i, const int64_t *start, const int32_t *column,
                          const source *value, int64_t first_own, int64_t own, const int64_t *ghost,
                          const double *weight, int64_t *kept_start, const int64_t *before,
                          int64_t *kept_column, scalar *kept_value)
{
    kept_start[i] = before[start[i]] + i;
    if (i == own)
        return;
    const column_names names = {first_own, own, ghost};
    const sparse_row row = own_row(start, column, value, names, i);
    const int64_t place = before[start[i] + first_from(row, first_own + i)] + i;
    kept_column[place] = first_own + i;
    kept_value[place] =
        (scalar)scaled_entry(value_in(row, first_own + i), i, i, own, weight, weight);
}
