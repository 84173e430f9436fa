/* The stopping test that every Krylov method applies on the device.
 *
 * The methods' kernels share their names: they improve u towards A u = r, keep r as the residual,
 * and precondition with diag(m), or with nothing if there is no m. Any other preconditioner is a
 * map, which runs between the kernels and leaves M r in z. */
#pragma once

#include "operands.h"
#include "shapes.h"

KERNEL void start_progress(item_work item, wf_progress initial, wf_progress *progress)
{
    progress[item] = initial;
}

/* A CPU's compiler moves no test of m out of a long loop. It masks the loads from NULL instead,
 * which is ten times slower. So such a kernel has a second copy of its loop for when this holds. */
KERNEL bool lacks_diagonal(const scalar *m)
{
    return !WF_ON_GPU && !m;
}

/* A run from a residual of 0 is over before its first step, which would divide by it. */
KERNEL void stop_if_solved(wf_progress *progress, double residual_square)
{
    if (residual_square == 0) {
        progress->estimate = 0;
        progress->stop = WF_CHECK;
    }
}

/* What it means that a quadratic form of A or M has lost its sign. */
KERNEL wf_stop trouble_with(double form)
{
    return isfinite(form) ? WF_MET_INDEFINITE : WF_BLEW_UP;
}

/* Counts an iteration that left this squared residual norm. `trouble` is what stops the method
 * from going on, if anything; it does not matter once the residual is small enough. */
KERNEL void count_iteration(wf_progress *progress, double estimate, wf_stop trouble)
{
    wf_progress now = *progress;
    if (now.history > 0)
        ((double *)(progress + 1))[now.iterations % now.history] = estimate;
    now.iterations++;
    now.estimate = estimate;
    now.peak = fmax(now.peak, estimate);
    const double goal = now.iterations < now.least ? 0 : now.goal;
    if (!(estimate <= now.ceiling))
        now.stop = WF_BLEW_UP;
    else if (trouble != WF_RUNNING && estimate > goal)
        now.stop = trouble;
    else if (estimate <= fmax(goal, now.drop * now.peak) || now.iterations >= now.limit)
        now.stop = WF_CHECK;
    *progress = now;
}
