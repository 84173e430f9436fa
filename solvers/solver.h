/* A solver: the recipes that it may try, in order, and the one that is set up. */
#pragma once

#include "account.h"
#include "attempt.h"
#include "ladder.h"
#include "null_space.h"
#include "precond/given.h"
#include "projection.h"
#include "renumbering/partition.h"
#include "symmetry.h"
#include "watching.h"

enum { WF_MOST_RECIPES = 8 * WF_MOST_RUNGS };

/* Numbers that grow with new values: of anything, and of what the preconditioner comes from. */
typedef struct {
    int64_t all, of_pc;
} wf_versions;

/* The preconditioner's life since it was built. */
typedef struct {
    int64_t first_version, version;            /* that it was built from, and last refreshed from */
    int64_t first_iterations, last_iterations; /* of solves; the first is of one that made any */
    weft_reuse news;                           /* what became of it since the last solve */
} wf_pc_record;

struct weft_solver {
    wf_problem a;
    wf_pc_origin origin;
    wf_options options;
    wf_versions version; /* that it is set up for */
    bool was_used;       /* to solve, precondition or refresh */
    bool needs_set_up;   /* as a call has failed, or new options await it */

    bool is_busy;                 /* in a public call, */
    const weft_vector *in_use[2]; /* with these of the caller's vectors */
    bool is_untouched;            /* by that call, which was refused */

    /* The methods and the preconditioner see `working`: A, or its partition's copy. */
    wf_problem working;
    wf_partition partition;
    wf_array *moved[2]; /* vectors in the copy's numbering */

    wf_ladder ladder;
    bool lacks_rung[WF_MOST_RUNGS]; /* as it could not be made */
    int64_t ladder_version;         /* of the values that it was chosen for */
    bool doubts_ladder;             /* so that new values get one of their own */
    wf_account account;
    wf_recipe recipes[WF_MOST_RECIPES];
    int recipe_count;
    int first_recipe;          /* where a solve begins: the last that converged */
    bool avoids_float;         /* in which the preconditioner could not be made */
    bool seems_indefinite;     /* A or an M, to a method that has run */
    wf_symmetry_test symmetry; /* kept as long as A passes it */
    int attempt_recipe;
    wf_attempt *attempt;
    /* A preconditioner with a product of its own is used in another way while that is outdated. */
    bool is_outdated;
    wf_attempt *other_attempt; /* for the other way, kept for its return */
    wf_pc_record pc_record;
    int pc_rung;
    wf_options pc_options;
    wf_preconditioner *pc;       /* the attempts' */
    wf_preconditioner *exact_pc; /* for the caller's own vectors, while `pc` is in float */

    wf_array *residual, *best; /* in A's type */
    wf_array *measure;
    double setup_seconds;

    weft_vector *lent[2]; /* for calls on the caller's memory */
    wf_null_space null_space;
    wf_history history;
    wf_watchers watchers;
    int64_t last_dump; /* the number of its folder */
};

/* Whether A is a matrix, from which the preconditioner is built. */
static inline bool wf_solver_has_only_a_matrix(const weft_solver *solver)
{
    const wf_pc_origin *origin = &solver->origin;
    return solver->a.matrix && !origin->inverse && !origin->user && !origin->source;
}

/* What a solve reports unless it gets to run. */
static inline weft_result wf_no_result(void)
{
    return (weft_result){.reason = WEFT_BREAKDOWN, .ksp = "none", .pc = "none"};
}

/* A public call runs between these two, unless the first refuses it as a bad argument,
 * such as a solver that is NULL. */
bool wf_solver_enter(weft_solver *solver, const char *call);
weft_status wf_solver_finish(weft_solver *solver);

/* Takes the caller's vector number `which`, 0 or 1, for the rest of the call. NULL on failure. */
wf_array *wf_solver_adopt(weft_solver *solver, int which, weft_vector *vector, const char *name);

/* Changes whenever an array that the call holds on to is replaced; it takes a weft_solver. */
int64_t wf_solver_stamp(const void *argument);

/* Of a vector like A's. */
double wf_solver_norm(const weft_solver *solver, const wf_array *vector);

/* ---- Its choices ---- */

/* These two spoil `residual` and `best`. The second tells whether A is still Hermitian, if `auto`
 * found it so. */
void wf_choose_recipes(weft_solver *solver);
bool wf_check_symmetry(weft_solver *solver);

/* Starts the account anew, with the reasons for the recipes. */
void wf_begin_account(weft_solver *solver);

/* Whether iterations in float count against max-it. */
bool wf_counts_float(const wf_options *options);

/* ---- What is set up ---- */

/* As weft_solver_create, but it has no recipes yet, and nothing is set up. */
weft_status wf_solver_create_undecided(weft_matrix *matrix, const char *options,
                                       weft_solver **solver);

/* Everything anew, from the partition on. */
void wf_solver_set_up(weft_solver *solver);

/* Chooses the recipes. The second also sets up the first of them. */
void wf_solver_decide(weft_solver *solver);
void wf_solver_start(weft_solver *solver);

/* Sets up a recipe, unless it already is. Returns false on failure, and for a recipe that A or the
 * preconditioner rules out. The second sets up the first that can be. */
bool wf_solver_prepare(weft_solver *solver, int index);
void wf_solver_prepare_first(weft_solver *solver);

/* Brings the attempt up to date with A and the preconditioner, or drops it. */
void wf_solver_refresh_attempt(weft_solver *solver);
void wf_solver_drop_preconditioner(weft_solver *solver);

/* Drops the recipe that is set up. A failure leaves the ranks at different ones. */
void wf_solver_forget(weft_solver *solver);

/* Runs the recipe that is set up on `residual`, which it spoils, and adds the correction to x. */
wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x);

/* For an observer's look: what the run's x would be if it ended now. */
void wf_solver_glance(weft_solver *solver, const wf_array *x, wf_array *iterate);

void wf_solver_precondition(weft_solver *solver, const wf_array *r, wf_array *z);

/* ---- Following new values ---- */

typedef enum { WF_TO_SOLVE, WF_TO_PRECONDITION, WF_TO_REFRESH } wf_purpose;

/* Unless the call has failed on its arguments, follows new values as the option reuse asks, and
 * sets up the first recipe. */
void wf_solver_update(weft_solver *solver, wf_purpose purpose);

/* Whether the preconditioner was kept past new values. The second ends that, even within a solve;
 * a recipe must then be prepared again. */
bool wf_solver_is_stale(const weft_solver *solver);
void wf_solver_refresh_preconditioner(weft_solver *solver);

/* Follows each solve, which began on `first_rung`, and sets its `reuse`. */
void wf_solver_note_solve(weft_solver *solver, int first_rung, weft_result *result);
