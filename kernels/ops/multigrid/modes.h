/* The caller's near-null vectors, in the form that interpolation.h reads. */
#pragma once

#include "operands.h"
#include "shapes.h"

KERNEL void interleave_mode(item_work row, int modes, int which, double factor, const scalar *x,
                            scalar *mode)
{
    mode[row * modes + which] = (scalar)((wide)x[row] * factor);
}

KERNEL void take_numbers(item_work i, const wf_number *number, scalar *y)
{
    y[i] = (scalar)from_number(number[i]);
}
