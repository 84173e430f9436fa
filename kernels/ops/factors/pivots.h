/* Judging and inverting the pivots of a factorisation. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* A pivot is bad if it is lost in the rounding of what it started from, `size`. */
KERNEL bool is_good_pivot(wide pivot, wide size, bool is_definite)
{
    const wide ratio = pivot / size;
    return (is_definite ? real_part(ratio) : magnitude(ratio)) > (WF_SINGLE ? 1e-6 : 1e-14) &&
           is_finite(ratio) && is_finite((wide)(scalar)(make_wide(1, 0) / pivot));
}

KERNEL void swap_lines(wide *a, int size, int step, int first, int second)
{
    for (int k = 0; k < size; k++) {
        const wide kept = a[first + k * step];
        a[first + k * step] = a[second + k * step];
        a[second + k * step] = kept;
    }
}

/* Inverts a block in place, by Gauss and Jordan, with row exchanges unless it must be definite.
 * Row r started from size[r]. Returns the first row with no good pivot, or -1. */
KERNEL int invert_pivot(int b, scalar *block, wide *size, bool is_definite)
{
    wide a[WF_LARGEST_BLOCK * WF_LARGEST_BLOCK];
    int taken[WF_LARGEST_BLOCK];
    for (int k = 0; k < b * b; k++)
        a[k] = (wide)block[k];
    for (int k = 0; k < b; k++) {
        taken[k] = k;
        for (int r = k + 1; r < b && !is_definite; r++)
            if (magnitude(a[r * b + k] / size[r]) > magnitude(a[taken[k] * b + k] / size[taken[k]]))
                taken[k] = r;
        if (taken[k] != k) {
            swap_lines(a, b, 1, k * b, taken[k] * b);
            swap_lines(size, 1, 1, k, taken[k]);
        }
        if (!is_good_pivot(a[k * b + k], size[k], is_definite))
            return k;
        const wide inverse = make_wide(1, 0) / a[k * b + k];
        a[k * b + k] = 1;
        for (int c = 0; c < b; c++)
            a[k * b + c] = a[k * b + c] * inverse;
        for (int r = 0; r < b; r++) {
            const wide multiple = a[r * b + k];
            if (r == k)
                continue;
            a[r * b + k] = 0;
            for (int c = 0; c < b; c++)
                a[r * b + c] -= multiple * a[k * b + c];
        }
    }
    for (int k = b - 2; k >= 0; k--)
        swap_lines(a, b, b, k, taken[k]);
    for (int k = 0; k < b * b; k++)
        block[k] = (scalar)a[k];
    return -1;
}
