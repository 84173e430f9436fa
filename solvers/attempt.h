/* One way to solve: a method in one precision, with its vectors and its recorded iteration. */
#pragma once

#include "krylov/method.h"
#include "precond/preconditioner.h"

typedef struct {
    const wf_method *method;
    bool is_mixed; /* iterates in float on a double system */
} wf_recipe;

typedef struct wf_attempt wf_attempt;

/* NULL on failure. The matrix and the preconditioner must outlive it. */
wf_attempt *wf_attempt_create(weft_matrix *matrix, const wf_preconditioner *preconditioner,
                              const wf_options *options, wf_recipe recipe);
void wf_attempt_destroy(wf_attempt *attempt);

/* What the driver asks of a run, and what it hears back. Norms are those of the user's system. */
typedef struct {
    bool resume;
    double residual_norm, goal;
    int64_t most_iterations;
} wf_run_request;

typedef struct {
    wf_stop stop;
    int64_t iterations;
    double estimate; /* of the residual's norm, by the method's recurrence */
} wf_run_outcome;

/* Runs the method on `residual`, and adds the correction to x. */
wf_run_outcome wf_attempt_run(wf_attempt *attempt, wf_run_request request, const wf_array *residual,
                              wf_array *x);

/* The e for which size / 2^e is near 1, as far as 2^e and 2^-e are normal numbers of the type. */
int wf_exponent_of(double size, weft_type type);
