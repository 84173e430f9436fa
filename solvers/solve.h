/* One solve in progress, as the driver and its helpers see it. */
#pragma once

#include "solver.h"

typedef struct wf_solve {
    weft_solver *solver;
    const wf_array *b; /* without its part in the null space, if that is inconsistent */
    wf_array *x;
    double b_norm, goal;
    double norm;          /* of the solver's `residual`, b - A x; infinite unless both are finite */
    double best_norm;     /* of the residual of the solver's `best` */
    bool is_last_nearest; /* to the solution, though its residual may not be the best */
    bool is_down_to_rounding;
    weft_verdict verdict; /* on the latest iterate */
    bool is_judged;       /* by the caller's test, which ended the run */
    bool is_interrupted;  /* by the caller's pulse, */
    int64_t next_pulse;   /* which is not due before this iteration */
    weft_result *result;
} wf_solve;

/* Solves with a solver that is up to date, and fills in `result`, which is wf_no_result. */
void wf_drive(weft_solver *solver, const wf_array *b, wf_array *x, weft_result *result);

/* residual = b - A x. Returns its norm, or infinity unless it and x are finite. */
double wf_find_residual(const wf_solve *s, const wf_array *x, wf_array *residual);

/* Whether rounding alone explains the residual of x, which must be the solver's `best`. */
bool wf_is_down_to_rounding(const wf_solve *s);

/* Whether the verdict ends a solve that has made so many iterations. */
static inline bool wf_verdict_is_final(const wf_solve *s, int64_t iterations)
{
    return s->verdict == WEFT_GIVE_UP ||
           (s->verdict == WEFT_ACCEPT && iterations >= s->solver->options.min_it);
}
