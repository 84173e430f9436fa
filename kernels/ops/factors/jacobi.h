/* Kernels that set up the Jacobi preconditioner. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* `diagonal` starts cleared. */
KERNEL void extract_diagonal(entry_work entry, const int32_t *restrict column,
                             const scalar *restrict value, scalar *restrict diagonal)
{
    if (column[entry.index] == entry.row)
        diagonal[entry.row] = value[entry.index];
}

KERNEL void invert_diagonal(item_work i, const scalar *diagonal, scalar *inverse,
                            wf_diagonal_report *report)
{
    inverse[i] = (scalar)(make_wide(1, 0) / (wide)diagonal[i]);
    if (is_zero(diagonal[i]) || !is_finite((wide)inverse[i]))
        note_first(&report->zero, i);
    if (diagonal[i] != diagonal[0])
        raise_flag(&report->varies);
    if (i == 0)
        report->first_entry = to_number((wide)diagonal[0]);
}
