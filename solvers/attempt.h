/* One way to solve: a method in one precision, with its vectors and its recorded iteration. */
#pragma once

#include "precond/preconditioner.h"
#include "problem.h"

typedef struct {
    const wf_method *method;
    int rung;      /* of the solver's ladder */
    bool is_mixed; /* has its preconditioner in float, and so most iterate, on a double system */
    bool needs_symmetry; /* of A and M, and is not to be tried without it */
} wf_recipe;

typedef struct wf_attempt wf_attempt;

/* NULL on failure. The preconditioner is in the recipe's precision. It and A must outlive the
 * attempt. If it `is_outdated`, its own product is not A's, and it serves only as a map. */
wf_attempt *wf_attempt_create(const wf_problem *a, const wf_preconditioner *pc, wf_recipe recipe,
                              bool is_outdated);

/* Follows new values of A or of the preconditioner. Returns false if it must be made anew instead.
 */
bool wf_attempt_refresh(wf_attempt *attempt);
void wf_attempt_destroy(wf_attempt *attempt);

/* Who follows a run, on the caller's thread. Any function may be NULL; iterations are the run's.
 */
typedef struct {
    void (*hear)(void *data, int64_t iterations, double estimate); /* of each, a few at a time */
    bool (*look)(void *data, int64_t iterations); /* after each but the last; true ends the run */
    /* After every so many passes over the loop's body; true ends the run within an iteration. */
    bool (*glimpse)(void *data, int64_t iterations, double estimate);
    int passes;
    int longest_pass; /* in iterations; within a longer one, it glimpses after each */
    void *data;
} wf_observer;

/* What the driver asks of a run, and what it hears back. Norms are those of the user's system. */
typedef struct {
    bool resume;
    double residual_norm, goal;
    int64_t least_iterations, most_iterations;
    wf_observer observer;
} wf_run_request;

typedef struct {
    wf_stop stop;
    int64_t iterations;
    double estimate; /* of the residual's norm, by the method's recurrence */
} wf_run_outcome;

/* Runs the method on `residual`, and adds the correction to x. */
wf_run_outcome wf_attempt_run(wf_attempt *attempt, wf_run_request request, const wf_array *residual,
                              wf_array *x);

/* For an observer's look: adds the correction so far to x, and leaves the run as it is. */
void wf_attempt_glance(wf_attempt *attempt, wf_array *x);
