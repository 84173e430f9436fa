/* The kernels of MINRES. The Lanczos vectors v and z = M v are not normalised, which saves a pass
 * over each; the length of v is sqrt |v^H M v|. A diagonal m acts as |m|, which is definite. */
#pragma once

#include "progress.h"

KERNEL scalar times_modulus(const scalar *restrict m, int64_t i, scalar x)
{
    return (m ? (real)fabs(real_part((wide)m[i])) : (real)1) * x;
}

/* v = r; z = M r, unless a map has seen to it; sums r^H z and r^H r. */
KERNEL void minres_start(strip_work strip, bool has_map, const scalar *restrict m,
                         const scalar *restrict r, scalar *restrict v, scalar *restrict z,
                         scalar *restrict u)
{
    FOR_STRIP (i, strip) {
        const scalar preconditioned = has_map ? z[i] : times_modulus(m, i, r[i]);
        put(strip, 0, v, i, r[i]);
        put(strip, 1, z, i, preconditioned);
        put(strip, 2, u, i, (scalar)0);
        add_to_sum(strip, 0, i, inner(r[i], preconditioned));
        add_to_sum(strip, 1, i, square((wide)r[i]));
    }
}

KERNEL void conclude_minres_start(const minres_start_operands *operands, const wf_number *totals)
{
    const double form = totals[0].re, length = sqrt(fabs(form));
    const wf_minres_state state = {form < 0 ? -1.0 : 1.0, length, length, length, {1, 0}, {1, 0},
                                   {0, 0, 0, 0}};
    *operands->state = state;
    if (!(length > 0 && isfinite(length)))
        operands->progress->stop = trouble_with(form);
    stop_if_solved(operands->progress, totals[1].re);
}

/* The diagonal entry of the tridiagonal matrix, from z^H A z. */
KERNEL double lanczos_diagonal(const wf_minres_state *state, const wf_number *dots)
{
    return dots[DOT_WITH_W].re / state->length / state->length;
}

/* With q = A z, the next Lanczos vector replaces the one before v; next_z = M next.
 * Sums next^H next_z. */
KERNEL void minres_extend(strip_work strip, const wf_minres_state *restrict state,
                          const wf_number *restrict dots, const scalar *restrict m,
                          const scalar *restrict q, const scalar *restrict v, scalar *restrict next,
                          scalar *restrict next_z)
{
    const real of_q = (real)(state->sign / state->length);
    const real of_v = (real)(lanczos_diagonal(state, dots) / state->length);
    const real of_earlier = (real)(state->length / state->earlier_length);
    FOR_STRIP (i, strip) {
        const scalar vector = of_q * q[i] - of_v * v[i] - of_earlier * next[i];
        const scalar preconditioned = times_modulus(m, i, vector);
        put(strip, 0, next, i, vector);
        put(strip, 1, next_z, i, preconditioned);
        add_to_sum(strip, 0, i, inner(vector, preconditioned));
    }
}

/* Applies the last two rotations to the new column of the tridiagonal matrix, and finds the one
 * that removes its lowest entry, the next vector's length. */
KERNEL void rotate_column(wf_minres_state *state, const wf_number *dots, double next_form,
                          wf_progress *progress)
{
    const wf_minres_state old = *state;
    const double diagonal = lanczos_diagonal(&old, dots), below = sqrt(old.sign * next_form);
    const double top = old.earlier.sine * old.length, above = old.earlier.cosine * old.length;
    const double middle = old.last.cosine * above + old.last.sine * diagonal;
    const double corner = old.last.cosine * diagonal - old.last.sine * above;
    const double radius = hypot(corner, below);
    if (!(radius > 0 && isfinite(radius))) {
        progress->stop = radius == 0 ? WF_BROKE_DOWN : trouble_with(next_form);
        return;
    }
    const wf_rotation rotation = {corner / radius, below / radius};
    const wf_minres_state next = {old.sign,
                                  below,
                                  old.length,
                                  -rotation.sine * old.target,
                                  rotation,
                                  old.last,
                                  {top, middle, radius, rotation.cosine * old.target}};
    *state = next;
}

KERNEL void conclude_minres_extend(const minres_extend_operands *operands, const wf_number *totals)
{
    rotate_column(operands->state, operands->dots, totals[0].re, operands->progress);
}

/* Sums v^H z. */
KERNEL void minres_after_map(strip_work strip, const scalar *restrict v, const scalar *restrict z)
{
    FOR_STRIP (i, strip)
        add_to_sum(strip, 0, i, inner(v[i], z[i]));
}

KERNEL void conclude_minres_after_map(const minres_after_map_operands *operands,
                                      const wf_number *totals)
{
    rotate_column(operands->state, operands->dots, totals[0].re, operands->progress);
}

/* The next direction replaces the one before d, and u steps along it. The rotations only give the
 * residual's norm by M, so r has a recurrence too (Choi, 2006). Sums r^H r. */
KERNEL void minres_step(strip_work strip, const wf_minres_state *restrict state,
                        const scalar *restrict z, const scalar *restrict next_v,
                        const scalar *restrict d, scalar *restrict next_d, scalar *restrict u,
                        scalar *restrict r)
{
    const wf_minres_column column = state->column;
    const real of_z = (real)(state->sign / state->earlier_length / column.corner);
    const real of_d = (real)(column.middle / column.corner);
    const real of_earlier = (real)(column.top / column.corner);
    const real step = (real)column.target, of_next_v = (real)(column.target / column.corner);
    const real of_r = (real)(state->last.sine * state->last.sine);
    FOR_STRIP (i, strip) {
        const scalar direction = of_z * z[i] - of_d * d[i] - of_earlier * next_d[i];
        const scalar residual = of_r * r[i] - of_next_v * next_v[i];
        put(strip, 0, next_d, i, direction);
        put(strip, 1, u, i, u[i] + step * direction);
        put(strip, 2, r, i, residual);
        add_to_sum(strip, 0, i, square((wide)residual));
    }
}

/* With a definite M, a vector of length 0 is 0, and then so is the residual. */
KERNEL void conclude_minres_step(const minres_step_operands *operands, const wf_number *totals)
{
    count_iteration(operands->progress, totals[0].re,
                    operands->state->length > 0 ? WF_RUNNING : WF_MET_INDEFINITE);
}
