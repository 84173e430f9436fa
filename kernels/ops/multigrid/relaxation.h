/* Jacobi relaxation with the rows' 1-norms (Baker, Falgout, Kolev and Yang, SISC 33, 2011), for
 * which no eigenvalue of a Hermitian matrix is above 1.
 *
 * A coarse diagonal entry is a sum of fine entries that nearly cancel, and on a singular matrix may
 * be rounding alone. Its `floor` is a bound on that rounding, with the sign that it should have. */
#pragma once

#include "operands.h"
#include "shared_row.h"

/* A dominant row is weighed so that the usual step of 5/3 solves it, and does not overshoot. The
 * finest level makes its floor, and notes the first row that it cannot weigh. */
KERNEL void invert_row_norms(solo_work thread, int shift, const int64_t *restrict start,
                             const int32_t *restrict column, const scalar *restrict value,
                             bool is_finest, scalar *floor, scalar *weight, wf_first *bad)
{
    const double rounding = WF_SINGLE ? 2e-7 : 1e-12;
    const team_work team = share_row(thread, shift);
    const int64_t row = team.item;
    scalar entry = 0;
    double norm = 0;
    UNROLL_BY(4)
    for (int64_t k = start[row] + team.member; k < start[row + 1]; k += team.size) {
        entry += column[k] == row ? value[k] : (scalar)0;
        norm += column[k] == row ? 0 : modulus((wide)value[k]);
    }
    entry = team_sum(team, entry);
    norm = team_sum_real(team, norm);
    if (team.member > 0)
        return;
    const wide diagonal = (is_finest ? (wide)0 : (wide)floor[row]) + (wide)entry;
    const double size = modulus(diagonal);
    const scalar found =
        (scalar)(conjugate(diagonal) * (1 / size) * (1 / (size + fmax(norm, size * 2 / 3))));
    weight[row] = is_finite((wide)found) ? found : (scalar)0;
    if (is_finest)
        floor[row] = (scalar)(diagonal * rounding);
    if (is_finest && !is_finite((wide)found))
        note_first(bad, row);
}

/* The diagonal of R diag(floor) R^H. */
KERNEL void restrict_floor(team_work row, const int64_t *start, const int32_t *column,
                           const scalar *value, int64_t own, const scalar *floor,
                           const scalar *ghost_floor, scalar *coarse_floor)
{
    wide sum = 0;
    for (int64_t k = start[row.item] + row.member; k < start[row.item + 1]; k += row.size) {
        const int32_t j = column[k];
        sum += (wide)(j < own ? floor[j] : ghost_floor[j - own]) * square((wide)value[k]);
    }
    const scalar total = team_sum(row, (scalar)sum);
    if (row.member == 0)
        coarse_floor[row.item] = total;
}

/* b = factor given, and x = step diag(weight) b. Either output may be NULL. */
KERNEL void begin_relaxing(strip_work strip, double factor, const source *restrict given,
                           double step, const scalar *restrict weight, scalar *restrict b,
                           scalar *restrict x)
{
    FOR_STRIP (i, strip) {
        const scalar narrowed = (scalar)(given[i] * (real)factor);
        put(strip, 0, b, i, narrowed);
        put(strip, 1, x, i, weight[i] * (real)step * narrowed);
    }
}

/* y = x + step diag(weight) residual; y may be x. */
KERNEL void relax(strip_work strip, double step, const scalar *restrict weight,
                  const scalar *restrict residual, const scalar *x, source *y)
{
    scalar sum[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        sum[slot_of(strip, i)] = x[i] + weight[i] * (real)step * residual[i];
    FOR_STRIP (i, strip)
        y[i] = (source)sum[slot_of(strip, i)];
}

/* y = x + more; y may be x. */
KERNEL void add_widening(strip_work strip, const scalar *x, const scalar *restrict more, source *y)
{
    FOR_STRIP (i, strip)
        y[i] = (source)(x[i] + more[i]);
}
