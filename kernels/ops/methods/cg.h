/* The kernels of conjugate gradients. The step u += alpha p waits for the next pass over p. */
#pragma once

#include "progress.h"

/* beta for a new rho = r^H z. Flexible CG gives `dots` and the coupling z^H A p: its beta, of Polak
 * and Ribiere, makes the next direction conjugate to p whatever M has done. */
KERNEL double cg_beta(const wf_cg_state *state, double rho, double coupling, const wf_number *dots)
{
    return dots ? -coupling / dots[DOT_WITH_W].re : state->beta * (rho / state->rho);
}

/* rho = r^H M r. Resuming keeps the direction p for a residual that was recomputed. */
KERNEL void cg_start(strip_work strip, bool resume, const scalar *restrict m,
                     const scalar *restrict z, const scalar *restrict r, const scalar *restrict q,
                     scalar *restrict p, scalar *restrict u)
{
    FOR_STRIP (i, strip) {
        const scalar preconditioned = z ? z[i] : times_diagonal(m, i, r[i]);
        add_to_sum(strip, 0, i, inner(r[i], preconditioned));
        add_to_sum(strip, 1, i, square((wide)r[i]));
        if (resume && q)
            add_to_sum(strip, 2, i, inner(preconditioned, q[i]));
        u[i] = 0;
        if (!resume)
            p[i] = 0;
    }
}

KERNEL void conclude_cg_start(const cg_start_operands *operands, const wf_number *totals)
{
    wf_cg_state *state = operands->state;
    const double rho = totals[0].re;
    const bool keeps_direction = operands->resume && state->rho != 0;
    state->beta = keeps_direction ? cg_beta(state, rho, totals[2].re, operands->dots) : 0;
    state->first_curvature = keeps_direction ? state->first_curvature : 0;
    state->alpha = 0;
    state->rho = rho;
    stop_if_solved(operands->progress, totals[1].re);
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

/* A and M may be definite of either sign, so only a change of sign is a fault. With a map,
 * rho stays as it is until cg_after_map. */
KERNEL void conclude_cg_residual(const cg_residual_operands *operands, const wf_number *totals)
{
    wf_cg_state state = *operands->state;
    const double curvature = operands->dots[DOT_WITH_W].re;
    const double rho = operands->has_map ? state.rho : totals[0].re;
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
        operands->progress->stop = trouble_with(curvature);
    }
    *operands->state = state;
}

/* Sums r^H z and, for flexible CG, z^H q. */
KERNEL void cg_after_map(strip_work strip, const scalar *restrict r, const scalar *restrict z,
                         const scalar *restrict q)
{
    FOR_STRIP (i, strip)
        add_to_sum(strip, 0, i, inner(r[i], z[i]));
    if (q)
        FOR_STRIP (i, strip)
            add_to_sum(strip, 1, i, inner(z[i], q[i]));
}

KERNEL void conclude_cg_after_map(const cg_after_map_operands *operands, const wf_number *totals)
{
    wf_cg_state *state = operands->state;
    const double rho = totals[0].re;
    if (!(rho / state->rho > 0))
        operands->progress->stop = trouble_with(rho);
    state->beta = cg_beta(state, rho, totals[1].re, operands->dots);
    state->rho = rho;
}

KERNEL void cg_finish(strip_work strip, const wf_cg_state *restrict state, const scalar *restrict p,
                      scalar *restrict u)
{
    const real alpha = (real)state->alpha;
    FOR_STRIP (i, strip)
        put(strip, 0, u, i, u[i] + alpha * p[i]);
}
