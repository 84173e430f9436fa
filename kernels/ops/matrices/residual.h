/* b - A x as if in twice the precision, for when cancellation could hide a residual. It uses the
 * compensated dot product of Ogita, Rump and Oishi (SIAM J. Sci. Comput. 26, 2005). */
#pragma once

#include "operands.h"
#include "shapes.h"

typedef struct {
    double sum, error;
} compensated;

/* The product is an fma so that no compiler fuses it with the addition that follows. */
KERNEL void add_product(compensated *total, double a, double x)
{
    const double product = fma(a, x, 0.0), sum = total->sum + product, taken = sum - total->sum;
    total->error += fma(a, x, -product) + ((total->sum - (sum - taken)) + (product - taken));
    total->sum = sum;
}

KERNEL void exact_residual(item_work row, const int64_t *restrict start,
                           const int32_t *restrict column, const scalar *restrict value,
                           int64_t own, const scalar *restrict x, const scalar *restrict ghost,
                           const scalar *restrict b, scalar *restrict r)
{
    compensated re = {real_part((wide)b[row]), 0}, im = {imaginary_part((wide)b[row]), 0};
    UNROLL_BY(4)
    for (int64_t entry = start[row]; entry < start[row + 1]; entry++) {
        const int32_t j = column[entry];
        const wide a = (wide)value[entry], z = (wide)(j < own ? x[j] : ghost[j - own]);
        add_product(&re, -real_part(a), real_part(z));
        if (WF_COMPLEX) {
            add_product(&re, imaginary_part(a), imaginary_part(z));
            add_product(&im, -real_part(a), imaginary_part(z));
            add_product(&im, -imaginary_part(a), real_part(z));
        }
    }
    r[row] = (scalar)make_wide(re.sum + re.error, im.sum + im.error);
}
