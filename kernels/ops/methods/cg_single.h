/* The kernels of CG with a single reduction. s is A p, by recurrence, and z is M r. */
#pragma once

#include "progress.h"

enum { SUM_RHO, SUM_COUPLING, SUM_RESIDUAL, SUM_CURVATURE };

/* p^H A p for the next direction z + beta p. Expanding it in full relies on no orthogonality, which
 * a replaced residual would upset. */
KERNEL double next_curvature(const wf_cg_single_state *state, const wf_number *dots)
{
    return dots[DOT_WITH_W].re +
           state->beta * (2 * state->coupling + state->beta * state->curvature);
}

/* 0 if A or M has shown itself indefinite, so that the step leaves u as it was. */
KERNEL double cg_single_alpha(const wf_cg_single_state *state, const wf_number *dots)
{
    const double curvature = next_curvature(state, dots), alpha = state->rho / curvature;
    return isfinite(alpha) && (state->curvature == 0 || curvature / state->curvature > 0) ? alpha
                                                                                          : 0;
}

KERNEL void add_cg_single_sums(strip_work strip, int64_t i, scalar r, scalar z, scalar s)
{
    add_to_sum(strip, SUM_RHO, i, inner(r, z));
    add_to_sum(strip, SUM_COUPLING, i, inner(z, s));
    add_to_sum(strip, SUM_RESIDUAL, i, square((wide)r));
}

/* z = M r, unless a map has seen to it; sums r^H z, z^H s, r^H r and p^H s. */
KERNEL void cg_single_start(strip_work strip, bool has_map, const scalar *restrict m,
                            const scalar *restrict r, const scalar *restrict p,
                            const scalar *restrict s, scalar *restrict z, scalar *restrict u)
{
    FOR_STRIP (i, strip) {
        const scalar preconditioned = has_map ? z[i] : times_diagonal(m, i, r[i]);
        put(strip, 0, z, i, preconditioned);
        put(strip, 1, u, i, (scalar)0);
        add_cg_single_sums(strip, i, r[i], preconditioned, s[i]);
        add_to_sum(strip, SUM_CURVATURE, i, inner(p[i], s[i]));
    }
}

KERNEL void conclude_cg_single_start(const cg_single_start_operands *operands,
                                     const wf_number *totals)
{
    wf_cg_single_state *state = operands->state;
    const double rho = totals[SUM_RHO].re, curvature = totals[SUM_CURVATURE].re;
    state->beta = operands->resume && state->rho != 0 ? state->beta * (rho / state->rho) : 0;
    if (state->beta < 0 || curvature * state->curvature < 0)
        operands->progress->stop = WF_MET_INDEFINITE;
    state->rho = rho;
    state->coupling = totals[SUM_COUPLING].re;
    state->curvature = curvature;
    stop_if_solved(operands->progress, totals[SUM_RESIDUAL].re);
}

/* With w = A z: p = z + beta p; s = w + beta s; u += alpha p; r -= alpha s; z = M r.
 * Sums r^H z, z^H s and r^H r. */
KERNEL void take_cg_single_step(strip_work strip, const wf_cg_single_state *restrict state,
                                const wf_number *restrict dots, const scalar *restrict m,
                                const scalar *restrict w, scalar *restrict p, scalar *restrict s,
                                scalar *restrict u, scalar *restrict r, scalar *restrict z)
{
    const real alpha = (real)cg_single_alpha(state, dots), beta = (real)state->beta;
    FOR_STRIP (i, strip) {
        const scalar direction = times_diagonal(m, i, r[i]) + beta * p[i],
                     image = w[i] + beta * s[i];
        const scalar next = r[i] - alpha * image, preconditioned = times_diagonal(m, i, next);
        const scalar correction = u[i] + alpha * direction;
        put(strip, 0, p, i, direction);
        put(strip, 1, s, i, image);
        put(strip, 2, u, i, correction);
        put(strip, 3, r, i, next);
        put(strip, 4, z, i, preconditioned);
        add_cg_single_sums(strip, i, next, preconditioned, image);
    }
}

KERNEL void cg_single_step(strip_work strip, const wf_cg_single_state *state, const wf_number *dots,
                           const scalar *m, const scalar *w, scalar *p, scalar *s, scalar *u,
                           scalar *r, scalar *z)
{
    if (lacks_diagonal(m))
        take_cg_single_step(strip, state, dots, NULL, w, p, s, u, r, NULL);
    else
        take_cg_single_step(strip, state, dots, m, w, p, s, u, r, z);
}

KERNEL void end_cg_single_step(wf_cg_single_state *state, const wf_number *dots,
                               const wf_number *totals, wf_progress *progress)
{
    const wf_cg_single_state old = *state;
    const double curvature = next_curvature(&old, dots), rho = totals[SUM_RHO].re;
    if (cg_single_alpha(&old, dots) == 0) {
        state->beta = 0; /* p has moved on, and is no use to a run that resumes */
        progress->stop = trouble_with(curvature);
        return;
    }
    const wf_cg_single_state next = {rho, rho / old.rho, totals[SUM_COUPLING].re, curvature};
    *state = next;
    count_iteration(progress, totals[SUM_RESIDUAL].re,
                    next.beta > 0 ? WF_RUNNING : WF_MET_INDEFINITE);
}

KERNEL void conclude_cg_single_step(const cg_single_step_operands *operands,
                                    const wf_number *totals)
{
    end_cg_single_step(operands->state, operands->dots, totals, operands->progress);
}

/* The same step in two parts, for a map to find z = M r in between. */
KERNEL void cg_single_before_map(strip_work strip, const wf_cg_single_state *restrict state,
                                 const wf_number *restrict dots, const scalar *restrict z,
                                 const scalar *restrict w, scalar *restrict p, scalar *restrict s,
                                 scalar *restrict u, scalar *restrict r)
{
    const real alpha = (real)cg_single_alpha(state, dots), beta = (real)state->beta;
    FOR_STRIP (i, strip) {
        const scalar direction = z[i] + beta * p[i], image = w[i] + beta * s[i];
        put(strip, 0, p, i, direction);
        put(strip, 1, s, i, image);
        put(strip, 2, u, i, u[i] + alpha * direction);
        put(strip, 3, r, i, r[i] - alpha * image);
    }
}

KERNEL void cg_single_after_map(strip_work strip, const scalar *restrict r,
                                const scalar *restrict z, const scalar *restrict s)
{
    FOR_STRIP (i, strip)
        add_cg_single_sums(strip, i, r[i], z[i], s[i]);
}

KERNEL void conclude_cg_single_after_map(const cg_single_after_map_operands *operands,
                                         const wf_number *totals)
{
    end_cg_single_step(operands->state, operands->dots, totals, operands->progress);
}
