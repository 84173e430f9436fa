/* The Chebyshev iteration on diag(d) A. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* Gershgorin's bounds for factor diag(d) A, which suits a dominant diagonal, and for the similar
 * matrix with sqrt |d| on each side, which no scaling of the unknowns changes. */
KERNEL void bound_eigenvalues(team_work row, const int64_t *start, const int32_t *column,
                              const source *value, int64_t own, double factor, const scalar *d,
                              const scalar *ghost_d, wf_eigenvalue_bounds *bounds)
{
    const double of_row = modulus((wide)d[row.item]), root = sqrt(of_row);
    double plain = 0, balanced = 0;
    for (int64_t k = start[row.item] + row.member; k < start[row.item + 1]; k += row.size) {
        const int32_t j = column[k];
        const double size = modulus((wide)value[k] * factor);
        plain += of_row * size;
        balanced += root * size * sqrt(modulus((wide)(j < own ? d[j] : ghost_d[j - own])));
    }
    plain = real_part((wide)team_sum(row, (scalar)(real)plain));
    balanced = real_part((wide)team_sum(row, (scalar)(real)balanced));
    if (row.member == 0) {
        raise_to(&bounds->plain, bits_of(plain));
        raise_to(&bounds->balanced, bits_of(balanced));
    }
}

/* y = of_x x + of_previous previous + of_residual diag(d) residual. `previous` may be x or y. */
KERNEL void chebyshev_step(strip_work strip, double of_x, const scalar *x, double of_previous,
                           const scalar *previous, double of_residual, const scalar *restrict d,
                           const scalar *restrict residual, scalar *y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i,
            x[i] * (real)of_x + previous[i] * (real)of_previous +
                d[i] * (real)of_residual * residual[i]);
}
