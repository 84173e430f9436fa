/* A solver: the recipes that it may try, in order, and the one that is set up. */
#pragma once

#include "attempt.h"
#include "precond/given.h"
#include "renumbering/partition.h"
#include "symmetry.h"

enum { WF_MOST_RECIPES = 8 };

struct weft_solver {
    wf_problem a;
    wf_pc_origin origin;
    wf_options options;
    int64_t version; /* of the values that it is set up for */

    bool is_busy;                 /* in a public call, */
    const weft_vector *in_use[2]; /* with these of the caller's vectors */
    bool is_untouched;            /* by that call, which was refused */

    /* The methods and the preconditioner see `working`: A, or its partition's copy. */
    wf_problem working;
    wf_partition partition;
    wf_array *moved[2]; /* vectors in the copy's numbering */

    wf_recipe recipes[WF_MOST_RECIPES];
    int recipe_count;
    int first_recipe;          /* where a solve begins: the last that converged */
    bool avoids_float;         /* in which the preconditioner could not be made */
    wf_symmetry_test symmetry; /* kept as long as A passes it */
    int attempt_recipe;
    wf_attempt *attempt;
    wf_preconditioner *pc;       /* the attempt's */
    wf_preconditioner *exact_pc; /* for the caller's own vectors, while `pc` is in float */

    wf_array *residual, *best; /* in A's type */
    wf_array *measure;
    double setup_seconds;
};

/* Whether A is a matrix, from which the preconditioner is built. */
static inline bool wf_solver_has_only_a_matrix(const weft_solver *solver)
{
    const wf_pc_origin *origin = &solver->origin;
    return solver->a.matrix && !origin->inverse && !origin->user && !origin->source;
}

/* A public call runs between these two, unless the first refuses it as a bad argument. */
bool wf_solver_enter(weft_solver *solver, const char *call);
weft_status wf_solver_finish(weft_solver *solver);

/* Takes the caller's vector number `which`, 0 or 1, for the rest of the call. NULL on failure. */
wf_array *wf_solver_adopt(weft_solver *solver, int which, weft_vector *vector, const char *name);

/* These two spoil `residual` and `best`. The second tells whether A is still Hermitian, if `auto`
 * found it so. */
void wf_choose_recipes(weft_solver *solver);
bool wf_check_symmetry(weft_solver *solver);

/* Chooses the recipes, and sets up the first. */
void wf_solver_start(weft_solver *solver);

/* Sets up a recipe, unless it already is. Returns false on failure, and for a recipe that A or the
 * preconditioner rules out. */
bool wf_solver_prepare(weft_solver *solver, int index);

/* Unless the call has failed on its arguments, refreshes the solver if its matrices have new
 * values, and sets up its first recipe. */
void wf_solver_update(weft_solver *solver);

/* Runs the recipe that is set up on `residual`, which it spoils, and adds the correction to x. */
wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x);

/* Drops the recipe that is set up. A failure leaves the ranks at different ones. */
void wf_solver_forget(weft_solver *solver);
