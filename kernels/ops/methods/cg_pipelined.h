/* The kernels of pipelined CG. They add to those of cg_single.h the recurrences w = A z, t = A M s
 * and, for a map, z = M r and q = M s, which are fed by y = M w and n = A y. */
#pragma once

#include "cg_single.h"

/* With a diagonal, z = M r needs no recurrence. Also y = M w, if there is an M. */
KERNEL void take_cg_pipelined_step(strip_work strip, const wf_cg_single_state *restrict state,
                                   const wf_number *restrict dots, const scalar *restrict m,
                                   const scalar *restrict n, scalar *restrict p, scalar *restrict s,
                                   scalar *restrict t, scalar *restrict u, scalar *restrict r,
                                   scalar *restrict w, scalar *restrict y)
{
    const real alpha = (real)cg_single_alpha(state, dots), beta = (real)state->beta;
    scalar kept_w[STRIP_ITEMS]; /* there are more outputs than `put` holds */
    FOR_STRIP (i, strip) {
        const scalar next_p = times_diagonal(m, i, r[i]) + beta * p[i];
        const scalar next_s = w[i] + beta * s[i], next_t = n[i] + beta * t[i];
        const scalar next_r = r[i] - alpha * next_s, next_w = w[i] - alpha * next_t;
        const scalar z = times_diagonal(m, i, next_r);
        put(strip, 0, u, i, u[i] + alpha * next_p);
        put(strip, 1, p, i, next_p);
        put(strip, 2, s, i, next_s);
        put(strip, 3, t, i, next_t);
        put(strip, 4, r, i, next_r);
        kept_w[slot_of(strip, i)] = next_w;
        add_cg_single_sums(strip, i, next_r, z, next_s);
        add_to_sum(strip, SUM_CURVATURE, i, inner(z, next_w));
    }
    FOR_STRIP (i, strip)
        w[i] = kept_w[slot_of(strip, i)];
    if (y)
        FOR_STRIP (i, strip)
            y[i] = m[i] * kept_w[slot_of(strip, i)];
}

KERNEL void cg_pipelined_step(strip_work strip, const wf_cg_single_state *state,
                              const wf_number *dots, const scalar *m, const scalar *n, scalar *p,
                              scalar *s, scalar *t, scalar *u, scalar *r, scalar *w, scalar *y)
{
    if (lacks_diagonal(m))
        take_cg_pipelined_step(strip, state, dots, NULL, n, p, s, t, u, r, w, NULL);
    else
        take_cg_pipelined_step(strip, state, dots, m, n, p, s, t, u, r, w, y);
}

/* These recurrences drift much faster than CG's, and a new run recomputes them all. So runs are
 * short, and a change of sign in one is left for the start of the next to confirm. */
KERNEL void end_cg_pipelined_step(wf_cg_single_state *state, wf_number *dots,
                                  const wf_number *totals, wf_progress *progress)
{
    const int64_t longest_run = 200;
    const double trusted_drop = WF_SINGLE ? 1e-2 : 1e-5;
    const bool has_drifted = progress->iterations > 0;
    progress->limit = progress->limit < longest_run ? progress->limit : longest_run;
    progress->drop = fmax(progress->drop, trusted_drop * trusted_drop);
    end_cg_single_step(state, dots, totals, progress);
    dots[DOT_WITH_W] = totals[SUM_CURVATURE];
    if (has_drifted && progress->stop == WF_MET_INDEFINITE)
        progress->stop = WF_CHECK;
}

KERNEL void conclude_cg_pipelined_step(const cg_pipelined_step_operands *operands,
                                       const wf_number *totals)
{
    end_cg_pipelined_step(operands->state, operands->dots, totals, operands->progress);
}

/* With a map, the step has two halves. p = z + beta p; q = y + beta q; u += alpha p;
 * z -= alpha q */
KERNEL void cg_pipelined_directions(strip_work strip, const wf_cg_single_state *restrict state,
                                    const wf_number *restrict dots, const scalar *restrict y,
                                    scalar *restrict p, scalar *restrict q, scalar *restrict u,
                                    scalar *restrict z)
{
    const real alpha = (real)cg_single_alpha(state, dots), beta = (real)state->beta;
    FOR_STRIP (i, strip) {
        const scalar next_p = z[i] + beta * p[i], next_q = y[i] + beta * q[i];
        put(strip, 0, p, i, next_p);
        put(strip, 1, q, i, next_q);
        put(strip, 2, u, i, u[i] + alpha * next_p);
        put(strip, 3, z, i, z[i] - alpha * next_q);
    }
}

/* s = w + beta s; t = n + beta t; r -= alpha s; w -= alpha t */
KERNEL void cg_pipelined_images(strip_work strip, const wf_cg_single_state *restrict state,
                                const wf_number *restrict dots, const scalar *restrict n,
                                const scalar *restrict z, scalar *restrict s, scalar *restrict t,
                                scalar *restrict r, scalar *restrict w)
{
    const real alpha = (real)cg_single_alpha(state, dots), beta = (real)state->beta;
    FOR_STRIP (i, strip) {
        const scalar next_s = w[i] + beta * s[i], next_t = n[i] + beta * t[i];
        const scalar next_r = r[i] - alpha * next_s, next_w = w[i] - alpha * next_t;
        put(strip, 0, s, i, next_s);
        put(strip, 1, t, i, next_t);
        put(strip, 2, r, i, next_r);
        put(strip, 3, w, i, next_w);
        add_cg_single_sums(strip, i, next_r, z[i], next_s);
        add_to_sum(strip, SUM_CURVATURE, i, inner(z[i], next_w));
    }
}

KERNEL void conclude_cg_pipelined_images(const cg_pipelined_images_operands *operands,
                                         const wf_number *totals)
{
    end_cg_pipelined_step(operands->state, operands->dots, totals, operands->progress);
}
