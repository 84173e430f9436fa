/* Kernels on diagonals, and on matrices with at most one entry in a row. */
#pragma once

#include "../matrices/import.h"
#include "search.h"

/* Item i is start i. Each of the first `entries` rows has the given column, or else its own. */
KERNEL void lay_out_single_entries(item_work i, int64_t first_row, int64_t entries,
                                   wf_index_form form, const char *given, int64_t cols,
                                   int64_t *start, int64_t *global, wf_first *bad_row)
{
    start[i] = i < entries ? i : entries;
    if (i >= entries)
        return;
    global[i] = given ? given_index(form, given, i) : first_row + i;
    if (global[i] < 0 || global[i] >= cols)
        note_first(bad_row, i);
}

/* The index of the row's entry on the diagonal, or -1. */
KERNEL int64_t entry_on_diagonal(int64_t row, int64_t first_row, const int64_t *start,
                                 const int32_t *column, int64_t first_own, int64_t own,
                                 const int64_t *ghost)
{
    return find_global_column(column, start[row], start[row + 1], first_own, own, ghost,
                              first_row + row);
}

KERNEL void read_diagonal(item_work row, int64_t first_row, const int64_t *start,
                          const int32_t *column, int64_t first_own, int64_t own,
                          const int64_t *ghost, const scalar *value, scalar *d)
{
    const int64_t entry = entry_on_diagonal(row, first_row, start, column, first_own, own, ghost);
    d[row] = entry < 0 ? (scalar)0 : value[entry];
}

/* With no `value`, it reports what would go wrong. */
KERNEL void write_diagonal(item_work row, int64_t first_row, const int64_t *start,
                           const int32_t *column, int64_t first_own, int64_t own,
                           const int64_t *ghost, const scalar *d, scalar *value,
                           wf_import_report *report)
{
    const int64_t entry = entry_on_diagonal(row, first_row, start, column, first_own, own, ghost);
    if (value)
        value[entry] = d[row];
    else if (entry < 0)
        note_first(&report->bad_row, row);
    else if (!is_finite((wide)d[row]))
        note_first(&report->bad_value, row);
}

/* With no `y`, it looks for a zero. */
KERNEL void invert_elements(item_work i, const scalar *x, scalar *y, wf_first *zero)
{
    if (y)
        y[i] = (scalar)((wide)1 / (wide)x[i]);
    else if (is_zero(x[i]))
        note_first(zero, i);
}

/* diag(left) A diag(right), rounded once */
KERNEL void scale_both_sides(entry_work entry, const int32_t *restrict column, int64_t own,
                             const scalar *restrict left, const scalar *restrict given,
                             const scalar *restrict right, const scalar *restrict of_ghosts,
                             scalar *restrict value)
{
    wide scaled = (wide)given[entry.index];
    if (left)
        scaled = (wide)left[entry.row] * scaled;
    if (right) {
        const int32_t j = column[entry.index];
        scaled = scaled * (wide)(j < own ? right[j] : of_ghosts[j - own]);
    }
    value[entry.index] = (scalar)scaled;
}
