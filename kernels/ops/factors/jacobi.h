/* Kernels on a matrix's diagonal. */
#pragma once

#include "search.h"

KERNEL wide diagonal_entry(int64_t i, const int64_t *start, const int32_t *column,
                           const source *value, int64_t first_own, int64_t own,
                           const int64_t *ghost)
{
    const int64_t entry =
        find_column(column, start[i], start[i + 1], first_own, own, ghost, (int32_t)i);
    return entry < 0 ? make_wide(0, 0) : (wide)value[entry];
}

/* Finds a zero on the diagonal, as a conflict, and counts the dense rows whose diagonal entry is
 * under half of the row's 1-norm without it. That norm is estimated from a sample. */
KERNEL void survey_pivots(item_work i, const int64_t *start, const int32_t *column,
                          const source *value, int64_t first_own, int64_t own, const int64_t *ghost,
                          wf_findings *findings)
{
    const double size = magnitude(diagonal_entry(i, start, column, value, first_own, own, ghost));
    if (size == 0)
        raise_flag(&findings->has_conflict);
    const int64_t length = start[i + 1] - start[i], stride = length / WF_LONGEST_SPARSE_ROW;
    if (length <= WF_LONGEST_SPARSE_ROW)
        return;
    double others = 0;
    for (int64_t k = start[i]; k < start[i + 1]; k += stride)
        others += column[k] == i ? 0 : magnitude((wide)value[k]) * (double)stride;
    if (2 * size < others)
        fetch_add(&findings->count, 1);
}

/* inverse = 1 / (factor diag(A)) */
KERNEL void invert_diagonal(item_work i, const int64_t *start, const int32_t *column,
                            const source *value, int64_t first_own, int64_t own,
                            const int64_t *ghost, double factor, scalar *inverse,
                            wf_diagonal_report *report)
{
    const wide diagonal = diagonal_entry(i, start, column, value, first_own, own, ghost);
    const wide first = diagonal_entry(0, start, column, value, first_own, own, ghost);
    inverse[i] = (scalar)(make_wide(1, 0) / (diagonal * factor));
    if (!is_finite((wide)inverse[i]))
        note_first(&report->zero, i);
    if (diagonal != first)
        raise_flag(&report->varies);
    if (i == 0)
        report->first_entry = to_number(diagonal);
}

/* y = factor diag(d) x */
KERNEL void apply_diagonal(strip_work strip, double factor, const scalar *restrict d,
                           const scalar *restrict x, scalar *restrict y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i, (d ? d[i] * (real)factor : (scalar)1) * x[i]);
}
