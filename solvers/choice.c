/* What `auto` means for the method and the precision; ladder.c has the preconditioner. */
#include "solver.h"

#include <string.h>

enum {
    /* Below these the matrix lies in cache, and float saves less than its extra iterations cost. */
    LEAST_MIXED_ENTRIES_ON_GPU = 2000000,
    LEAST_MIXED_ENTRIES_ON_CPU = 250000, /* of each lane */
    MOST_LATENCY_ROWS_ON_GPU = 10000000,
    MOST_LATENCY_ROWS_ON_CPU = 20000,
    MOST_PIPELINED_ROWS_ON_GPU = 1000000,
    MOST_PIPELINED_ROWS_ON_CPU = 3000,
    /* A tighter max-it is taken to be meant exactly, and float may overrun it. */
    LEAST_MIXED_MAX_IT = 1000
};

static bool has_tight_limit(const wf_options *options)
{
    return options->max_it > 0 && options->max_it < LEAST_MIXED_MAX_IT;
}

/* Float that was not asked for must not cost an answer that double would reach. But max-it may have
 * been tightened since float was chosen. */
bool wf_counts_float(const wf_options *options)
{
    return wf_chose(options->precision, "mixed") || has_tight_limit(options);
}

/* Only matrices can be narrowed. */
static bool tries_mixed(const weft_solver *solver)
{
    const weft_matrix *matrix = solver->a.matrix;
    weft_context *context = solver->a.context;
    const wf_options *options = &solver->options;
    if (!matrix || solver->origin.user || wf_is_single(matrix->type) ||
        wf_chose(options->precision, "double"))
        return false;
    const int64_t least = context->on_gpu ? LEAST_MIXED_ENTRIES_ON_GPU : LEAST_MIXED_ENTRIES_ON_CPU;
    const int64_t lanes = wf_all_lanes(context);
    return wf_chose(options->precision, "mixed") ||
           (matrix->all_entries >= least * lanes && !has_tight_limit(options));
}

/* A sum over the ranks may take longer than a few more passes over a lane's rows. Between nodes
 * it may even be worth hiding, but pipelining is too delicate for float. */
static const wf_method *choose_cg(const wf_problem *a, bool is_mixed)
{
    weft_context *context = a->context;
    const int64_t rows = a->rows->size / wf_all_lanes(context);
    if (context->spans_nodes && !is_mixed && !wf_is_single(a->type) &&
        rows <= (context->on_gpu ? MOST_PIPELINED_ROWS_ON_GPU : MOST_PIPELINED_ROWS_ON_CPU))
        return &wf_cg_pipelined;
    const int64_t most = context->on_gpu ? MOST_LATENCY_ROWS_ON_GPU : MOST_LATENCY_ROWS_ON_CPU;
    return context->ranks > 1 && rows <= most ? &wf_cg_single : &wf_cg;
}

/* Adds a recipe in double, after the same in float if it `is_mixed`. */
static void add_recipes(weft_solver *solver, wf_recipe recipe)
{
    if (recipe.is_mixed)
        solver->recipes[solver->recipe_count++] = recipe;
    recipe.is_mixed = false;
    solver->recipes[solver->recipe_count++] = recipe;
}

bool wf_check_symmetry(weft_solver *solver)
{
    wf_array *const probes[] = {solver->residual, solver->best};
    const bool passes = wf_symmetry_test_run(&solver->symmetry, probes);
    if (wf_agree(solver->a.context) && !passes)
        wf_symmetry_test_destroy(&solver->symmetry);
    return solver->symmetry.a;
}

static wf_ladder choose_ladder(const weft_solver *solver, const wf_method *named, bool a_has_zero)
{
    const wf_pc_origin *origin = &solver->origin;
    weft_matrix *matrix = origin->source ? origin->source : solver->a.matrix;
    if (!wf_chose(solver->options.pc, "auto") || !matrix || origin->inverse || origin->user)
        return (wf_ladder){.rungs = {{.pc = solver->options.pc}}, .count = 1};
    const bool must_be_hermitian = named && named->needs_hermitian;
    const bool is_hermitian =
        must_be_hermitian ||
        ((named || solver->symmetry.a) && wf_matrix_seems_hermitian(matrix, &solver->options));
    return wf_ladder_for(matrix, (wf_premises){solver->options.rtol, is_hermitian,
                                               must_be_hermitian, a_has_zero && !origin->source});
}

/* A second method is there for systems that are hard, and on those float seldom helps. */
static void add_methods(weft_solver *solver, int index, const wf_method *named, bool may_mix)
{
    const wf_rung *rung = &solver->ladder.rungs[index];
    const bool is_threshold = rung->fill > 0, is_mixed = may_mix && !is_threshold;
    if (named) {
        add_recipes(solver, (wf_recipe){named, index, is_mixed, false});
        return;
    }
    const bool mixes_second = is_mixed && wf_chose(solver->options.precision, "mixed");
    if (solver->symmetry.a && !is_threshold) {
        add_recipes(solver, (wf_recipe){choose_cg(&solver->a, is_mixed), index, is_mixed, true});
        add_recipes(solver, (wf_recipe){&wf_minres, index, mixes_second, true});
    }
    if (!rung->is_hermitian) {
        add_recipes(solver, (wf_recipe){&wf_bicgstab, index, is_mixed, false});
        add_recipes(solver, (wf_recipe){&wf_gmres, index, mixes_second, false});
    }
}

void wf_choose_recipes(weft_solver *solver)
{
    const wf_method *named = wf_method_named(solver->options.ksp);
    const bool may_mix = tries_mixed(solver);
    bool has_zero = false;
    if (!named) {
        wf_symmetry_test_destroy(&solver->symmetry);
        solver->symmetry = wf_symmetry_test_create(&solver->a, &solver->options);
        has_zero = solver->symmetry.weights && !solver->symmetry.weights->diagonal;
        wf_check_symmetry(solver);
    }
    solver->ladder = choose_ladder(solver, named, has_zero);
    solver->recipe_count = 0;
    for (int rung = 0; rung < solver->ladder.count; rung++)
        add_methods(solver, rung, named, may_mix);
    wf_begin_account(solver);
}

void wf_begin_account(weft_solver *solver)
{
    solver->account = (wf_account){0};
    if (!wf_method_named(solver->options.ksp))
        wf_account_add(&solver->account, "the system is%s Hermitian",
                       solver->symmetry.a ? "" : " not");
    if (solver->ladder.reason)
        wf_account_add(&solver->account, "%s", solver->ladder.reason);
    solver->account.lasting = strlen(solver->account.text);
}
