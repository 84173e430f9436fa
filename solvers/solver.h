/* A solver: the recipes that it may try, in order, and the one that is set up. */
#pragma once

#include "attempt.h"
#include "precond/symmetry.h"
#include "renumbering/partition.h"

enum { WF_MOST_RECIPES = 8 };

struct weft_solver {
    weft_matrix *matrix;
    wf_options options;
    int64_t version; /* of the matrix's values that it is set up for */

    /* The methods and the preconditioner see `working`: the matrix, or its partition's copy. */
    weft_matrix *working;
    wf_partition partition;
    wf_array *moved[2]; /* vectors in the copy's numbering */

    wf_recipe recipes[WF_MOST_RECIPES];
    int recipe_count;
    int first_recipe;          /* where a solve begins: the last that converged */
    bool avoids_float;         /* in which the preconditioner could not be made */
    wf_symmetry_test symmetry; /* kept as long as the matrix passes it */
    int attempt_recipe;
    wf_attempt *attempt;
    wf_preconditioner *pc;       /* the attempt's */
    wf_preconditioner *exact_pc; /* for the caller's own vectors, while `pc` is in float */

    wf_array *residual, *best; /* in the matrix's type */
    wf_array *measure;
    double setup_seconds;
};

/* Fills in the recipes. It may use `residual` and `best` as scratch. */
void wf_choose_recipes(weft_solver *solver);

/* Whether the matrix is still Hermitian, if `auto` found it so; with the same scratch. */
bool wf_check_symmetry(weft_solver *solver);

/* Sets up a recipe, unless it already is. Returns false on failure, and for a recipe that the
 * matrix or the preconditioner rules out. */
bool wf_solver_prepare(weft_solver *solver, int index);

/* Refreshes the solver if the matrix has new values, and sets up its first recipe. */
void wf_solver_update(weft_solver *solver);

/* Runs the recipe that is set up on `residual`, which it spoils, and adds the correction to x. */
wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x);

/* Drops the recipe that is set up. A failure leaves the ranks at different ones. */
void wf_solver_forget(weft_solver *solver);
