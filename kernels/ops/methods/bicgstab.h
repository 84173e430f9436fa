/* The kernels of BiCGStab. p holds the direction with diag(m) applied. */
#pragma once

#include "progress.h"

/* A coefficient that breaks down is 0, which leaves u as it was. */
KERNEL wide quotient_or_zero(wide numerator, wide denominator)
{
    const wide quotient = numerator / denominator;
    return is_finite((wide)(scalar)quotient) ? quotient : make_wide(0, 0);
}

/* rho / shadow^H v */
KERNEL wide bicgstab_alpha(const wf_bicgstab_state *state, const wf_number *v_dots)
{
    return quotient_or_zero(from_number(state->rho), from_number(v_dots[DOT_WITH_W]));
}

/* t^H r / t^H t */
KERNEL wide bicgstab_omega(const wf_number *t_dots)
{
    return quotient_or_zero(conjugate(from_number(t_dots[DOT_WITH_W])),
                            from_number(t_dots[DOT_WITH_Y]));
}

/* rho = shadow^H r. Resuming keeps the shadow and the direction for a recomputed residual. */
KERNEL void bicgstab_start(strip_work strip, bool resume, const scalar *restrict r,
                           scalar *restrict shadow, scalar *restrict p, scalar *restrict v,
                           scalar *restrict u)
{
    FOR_STRIP (i, strip) {
        u[i] = 0;
        if (!resume) {
            shadow[i] = r[i];
            p[i] = 0;
            v[i] = 0;
        }
        add_to_sum(strip, 0, i, inner(shadow[i], r[i]));
        add_to_sum(strip, 1, i, square((wide)r[i]));
    }
}

KERNEL void conclude_bicgstab_start(const bicgstab_start_operands *operands,
                                    const wf_number *totals)
{
    wf_bicgstab_state state = {totals[0], {0, 0}, {0, 0}};
    if (operands->resume) {
        const wf_bicgstab_state old = *operands->state;
        state.beta = to_number(from_number(old.beta) *
                               quotient_or_zero(from_number(totals[0]), from_number(old.rho)));
        state.omega = old.omega;
    }
    *operands->state = state;
    stop_if_solved(operands->progress, totals[1].re);
}

/* p = M (r - beta omega v) + beta p */
KERNEL void bicgstab_direction(strip_work strip, const wf_bicgstab_state *restrict state,
                               const scalar *restrict m, const scalar *restrict r,
                               const scalar *restrict v, scalar *restrict p)
{
    const scalar beta = (scalar)from_number(state->beta);
    const scalar beta_omega = (scalar)(from_number(state->beta) * from_number(state->omega));
    FOR_STRIP (i, strip)
        put(strip, 0, p, i, times_diagonal(m, i, r[i] - beta_omega * v[i]) + beta * p[i]);
}

/* r -= alpha v, where v = A p; z = M r if there is an M */
KERNEL void bicgstab_half_step(strip_work strip, const wf_bicgstab_state *restrict state,
                               const wf_number *restrict v_dots, const scalar *restrict m,
                               const scalar *restrict v, scalar *restrict r, scalar *restrict z)
{
    const scalar alpha = (scalar)bicgstab_alpha(state, v_dots);
    FOR_STRIP (i, strip) {
        const scalar next = r[i] - alpha * v[i];
        put(strip, 0, r, i, next);
        put(strip, 1, z, i, times_diagonal(m, i, next));
    }
}

/* u += alpha p + omega z; r -= omega t, where t = A z; sums shadow^H r and r^H r. */
KERNEL void bicgstab_step(strip_work strip, const wf_bicgstab_state *restrict state,
                          const wf_number *restrict v_dots, const wf_number *restrict t_dots,
                          const scalar *restrict shadow, const scalar *restrict p,
                          const scalar *restrict z, const scalar *restrict t, scalar *restrict r,
                          scalar *restrict u)
{
    const scalar alpha = (scalar)bicgstab_alpha(state, v_dots);
    const scalar omega = (scalar)bicgstab_omega(t_dots);
    FOR_STRIP (i, strip) {
        const scalar next = r[i] - omega * t[i];
        put(strip, 0, u, i, u[i] + (alpha * p[i] + omega * (z ? z[i] : r[i])));
        put(strip, 1, r, i, next);
        add_to_sum(strip, 0, i, inner(shadow[i], next));
        add_to_sum(strip, 1, i, square((wide)next));
    }
}

/* beta is 0 exactly when alpha, omega or the new rho has broken down. */
KERNEL void conclude_bicgstab_step(const bicgstab_step_operands *operands, const wf_number *totals)
{
    wf_bicgstab_state *state = operands->state;
    const wide alpha = bicgstab_alpha(state, operands->v_dots);
    const wide omega = bicgstab_omega(operands->t_dots);
    const wide beta = quotient_or_zero(from_number(totals[0]), from_number(state->rho)) *
                      quotient_or_zero(alpha, omega);
    state->rho = totals[0];
    state->beta = to_number(beta);
    state->omega = to_number(omega);
    count_iteration(operands->progress, totals[1].re,
                    magnitude(beta) > 0 ? WF_RUNNING : WF_BROKE_DOWN);
}
