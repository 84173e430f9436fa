/* A solver: the recipes that it may try, in order, and the one that is set up. */
#pragma once

#include "attempt.h"

enum { WF_MOST_RECIPES = 6 };

struct weft_solver {
    weft_matrix *matrix;
    wf_options options;
    wf_preconditioner preconditioner;

    wf_recipe recipes[WF_MOST_RECIPES];
    int recipe_count;
    int first_recipe; /* where a solve begins: the last that converged */
    int attempt_recipe;
    wf_attempt *attempt;

    wf_array *residual, *best; /* in the matrix's type */
    wf_array *measure;
    double setup_seconds;
};

/* Fills in the recipes. It may use `residual` and `best` as scratch. */
void wf_choose_recipes(weft_solver *solver);

/* Sets up a recipe, unless it already is. NULL on failure. */
wf_attempt *wf_solver_prepare(weft_solver *solver, int recipe);

/* Drops the recipe that is set up. A failure leaves the ranks at different ones. */
void wf_solver_forget(weft_solver *solver);
