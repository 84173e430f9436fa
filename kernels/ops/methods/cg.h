/* The kernels of conjugate gradients. The step u += alpha p waits for the next pass over p. */
#pragma once

#include "progress.h"

/* rho = r^H M r. Resuming keeps the direction p for a residual that was recomputed. */
KERNEL void cg_start(strip_work strip, bool resume, const scalar *restrict m,
                     const scalar *restrict r, scalar *restrict p, scalar *restrict u)
{
    FOR_STRIP (i, strip) {
        u[i] = 0;
        if (!resume)
            p[i] = 0;
        add_to_sum(strip, 0, i, inner(r[i], times_diagonal(m, i, r[i])));
    }
}

KERNEL void conclude_cg_start(const cg_start_operands *operands, const wf_number *totals)
{
    wf_cg_state *state = operands->state;
    const double rho = totals[0].re;
    const bool keeps_direction = operands->resume && state->rho != 0;
    state->beta = keeps_direction ? state->beta * (rho / state->rho) : 0;
    state->first_curvature = keeps_direction ? state->first_curvature : 0;
    state->alpha = 0;
    state->rho = rho;
}

/* u += alpha p; p = M r + beta p */
KERNEL void cg_direction(strip_work strip, const wf_cg_state *restrict state,
                         const scalar *restrict m, const scalar *restrict r, scalar *restrict p,
                         scalar *restrict u)
{
    const real alpha = (real)state->alpha, beta = (real)state->beta;
    FOR_STRIP (i, strip) {
        put(strip, 0, u, i, u[i] + alpha * p[i]);
        put(strip, 1, p, i, times_diagonal(m, i, r[i]) + beta * p[i]);
    }
}

/* r -= alpha q, where q = A p and alpha = rho / p^H q; sums r^H M r and r^H r. */
KERNEL void cg_residual(strip_work strip, const wf_cg_state *restrict state,
                        const wf_number *restrict dots, const scalar *restrict m,
                        const scalar *restrict q, scalar *restrict r)
{
    const real alpha = (real)(state->rho / dots[DOT_WITH_W].re);
    FOR_STRIP (i, strip) {
        const scalar next = r[i] - alpha * q[i];
        put(strip, 0, r, i, next);
        add_to_sum(strip, 0, i, inner(next, times_diagonal(m, i, next)));
        add_to_sum(strip, 1, i, square((wide)next));
    }
}

/* A and M may be definite of either sign, so only a change of sign is a fault. */
KERNEL void conclude_cg_residual(const cg_residual_operands *operands, const wf_number *totals)
{
    wf_cg_state state = *operands->state;
    const double curvature = operands->dots[DOT_WITH_W].re, rho = totals[0].re;
    if (state.first_curvature == 0)
        state.first_curvature = curvature;
    if (curvature / state.first_curvature > 0 && state.rho != 0) {
        state.alpha = state.rho / curvature;
        state.beta = rho / state.rho;
        state.rho = rho;
        count_iteration(operands->progress, totals[1].re,
                        state.beta > 0 ? WF_RUNNING : WF_MET_INDEFINITE);
    } else {
        state.alpha = 0;
        operands->progress->stop = isfinite(curvature) ? WF_MET_INDEFINITE : WF_BLEW_UP;
    }
    *operands->state = state;
}

KERNEL void cg_finish(strip_work strip, const wf_cg_state *restrict state, const scalar *restrict p,
                      scalar *restrict u)
{
    const real alpha = (real)state->alpha;
    FOR_STRIP (i, strip)
        put(strip, 0, u, i, u[i] + alpha * p[i]);
}
