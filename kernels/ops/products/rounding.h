/* Arithmetic that gives the same bits in every kernel. Left to itself, a GPU compiler chooses in
 * each place which product of a sum to fuse with the addition. */
#pragma once

#include "scalar.h"

KERNEL scalar product_of(scalar a, scalar b)
{
#if WF_ON_GPU && WF_COMPLEX
    return scalar(fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re));
#else
    return a * b;
#endif
}

/* sum + a b */
KERNEL scalar plus_product(scalar sum, scalar a, scalar b)
{
#if WF_ON_GPU && !WF_COMPLEX
    return fma(a, b, sum);
#else
    return sum + product_of(a, b);
#endif
}
