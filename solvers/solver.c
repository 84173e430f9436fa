/* A solver's life. */
#include "solver.h"

#include <stdlib.h>

static void drop_attempt(weft_solver *solver)
{
    wf_attempt_destroy(solver->attempt);
    solver->attempt = NULL;
}

static void drop_preconditioner(wf_preconditioner **pc)
{
    wf_preconditioner_destroy(*pc);
    *pc = NULL;
}

static wf_preconditioner *make_preconditioner(weft_solver *solver, weft_type type)
{
    return wf_preconditioner_create(solver->working, solver->partition.row, &solver->options,
                                    solver->options.pc, type);
}

static bool is_ruled_out(const weft_solver *solver, wf_recipe recipe)
{
    return (recipe.is_mixed && solver->avoids_float) ||
           (recipe.needs_symmetry &&
            (!solver->symmetry.weights || (solver->pc && solver->pc->is_unsymmetric)));
}

bool wf_solver_prepare(weft_solver *solver, int index)
{
    const wf_recipe recipe = solver->recipes[index];
    const weft_type type =
        recipe.is_mixed ? wf_single_of(solver->matrix->type) : solver->matrix->type;
    if (is_ruled_out(solver, recipe))
        return false;
    if (solver->attempt && solver->attempt_recipe == index)
        return true;
    drop_attempt(solver);
    if (!solver->pc || solver->pc->type != type) {
        drop_preconditioner(&solver->pc);
        drop_preconditioner(&solver->exact_pc);
        solver->pc = make_preconditioner(solver, type);
        solver->avoids_float |= recipe.is_mixed && !solver->pc;
    }
    if (solver->pc && !is_ruled_out(solver, recipe))
        solver->attempt = wf_attempt_create(solver->pc, recipe);
    solver->attempt_recipe = index;
    return solver->attempt;
}

/* The last recipe can always be had. */
static void prepare_first(weft_solver *solver)
{
    while (!wf_solver_prepare(solver, solver->first_recipe) && !wf_failed(solver->matrix->context))
        solver->first_recipe++;
}

void wf_solver_forget(weft_solver *solver)
{
    wf_enter(solver->matrix->context);
    drop_attempt(solver);
    drop_preconditioner(&solver->pc);
    drop_preconditioner(&solver->exact_pc);
    wf_leave(solver->matrix->context);
    solver->first_recipe = 0;
    solver->avoids_float = false;
    solver->version = -1;
}

static void refresh(weft_solver *solver)
{
    weft_context *context = solver->matrix->context;
    const double began = wf_seconds();
    wf_matrix_measure(solver->matrix);
    if (solver->partition.matrix) {
        wf_record_shuffle(context->now, solver->partition.values, solver->matrix->value,
                          solver->working->value);
        wf_matrix_values_changed(solver->working);
    }
    if (solver->exact_pc && !wf_preconditioner_refresh(solver->exact_pc))
        drop_preconditioner(&solver->exact_pc);
    if (solver->pc && !wf_preconditioner_refresh(solver->pc)) {
        drop_attempt(solver);
        drop_preconditioner(&solver->pc);
    }
    if (solver->attempt && !wf_attempt_refresh(solver->attempt))
        drop_attempt(solver);
    wf_check_symmetry(solver);
    solver->version = solver->matrix->version;
    prepare_first(solver);
    wf_wait(context);
    solver->setup_seconds = wf_seconds() - began;
}

void wf_solver_update(weft_solver *solver)
{
    if (solver->version != solver->matrix->version)
        refresh(solver);
    else if (!solver->attempt)
        prepare_first(solver);
}

wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x)
{
    if (!solver->partition.matrix)
        return wf_attempt_run(solver->attempt, request, solver->residual, x);
    wf_graph *now = solver->matrix->context->now;
    const wf_variant variant = wf_variant_of(solver->matrix->type);
    wf_record_shuffle(now, solver->partition.in, solver->residual, solver->moved[0]);
    WF_RECORD(now, fill, variant, &solver->working->rows.count, .y = solver->moved[1]);
    const wf_run_outcome outcome =
        wf_attempt_run(solver->attempt, request, solver->moved[0], solver->moved[1]);
    wf_record_shuffle(now, solver->partition.out, solver->moved[1], solver->residual);
    WF_RECORD(now, correct, variant, &solver->matrix->rows.count, .u = solver->residual, .x = x);
    return outcome;
}

/* An exact order and given blocks are in the user's numbering, so `auto` keeps that for them. */
static void partition(weft_solver *solver)
{
    const wf_options *options = &solver->options;
    weft_context *context = solver->matrix->context;
    const bool needs_numbering = wf_chose(options->ordering, "natural") || options->block_size > 1;
    if (wf_chose(options->partition, "graph") && needs_numbering)
        wf_fail(
            &context->failure, WEFT_BAD_ARGUMENT,
            "partition=graph renumbers the rows, which ordering=natural and block-size rule out");
    else if (wf_chose(options->partition, "graph") ||
             (wf_chose(options->partition, "auto") && !needs_numbering &&
              wf_partition_pays(solver->matrix)))
        solver->partition = wf_partition_create(solver->matrix);
    solver->working = solver->partition.matrix ? solver->partition.matrix : solver->matrix;
    for (int k = 0; k < 2 && solver->partition.matrix; k++)
        solver->moved[k] = wf_array_create(context, &solver->working->rows.count,
                                           wf_size_of(solver->matrix->type));
}

static void set_up(weft_solver *solver)
{
    weft_matrix *matrix = solver->matrix;
    weft_context *context = matrix->context;
    wf_wait(context);
    wf_matrix_measure(matrix);
    wf_exact_operator(matrix); /* the matrix times its own analysis */
    const double began = wf_seconds();
    solver->version = matrix->version;
    partition(solver);
    solver->residual = wf_array_create(context, &matrix->rows.count, wf_size_of(matrix->type));
    solver->best = wf_array_create(context, &matrix->rows.count, wf_size_of(matrix->type));
    solver->measure = wf_array_record(context, sizeof(wf_measure));
    wf_choose_recipes(solver);
    prepare_first(solver);
    wf_wait(context);
    solver->setup_seconds = matrix->setup_seconds + (wf_seconds() - began);
}

weft_status weft_solver_create(weft_matrix *matrix, const char *options, weft_solver **solver)
{
    if (!solver)
        return wf_refuse("weft_solver_create: solver is NULL");
    *solver = NULL;
    if (!matrix)
        return wf_refuse("weft_solver_create: matrix is NULL");
    if (matrix->rows.size != matrix->cols.size)
        return wf_refuse("a solver needs a square matrix, and this one is %lld x %lld",
                         (long long)matrix->rows.size, (long long)matrix->cols.size);

    weft_context *context = matrix->context;
    wf_enter(context);
    weft_solver *made = wf_allocate(&context->failure, 1, sizeof *made);
    if (made) {
        made->matrix = wf_matrix_retain(matrix);
        made->options = context->options;
        wf_options_for_solver(&made->options, options, &context->failure);
        if (!wf_ranks_same(context, wf_options_fingerprint(&made->options)))
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "the ranks differ on the solver's options");
        if (!wf_failed(context))
            set_up(made);
    }
    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK)
        *solver = made;
    else
        weft_solver_destroy(made);
    return status;
}

void weft_solver_destroy(weft_solver *solver)
{
    if (!solver)
        return;
    wf_enter(solver->matrix->context);
    wf_solver_forget(solver);
    wf_symmetry_test_destroy(&solver->symmetry);
    wf_partition_destroy(&solver->partition);
    WF_DESTROY(solver->moved[0], solver->moved[1], solver->residual, solver->best, solver->measure);
    wf_leave(solver->matrix->context);
    weft_matrix_destroy(solver->matrix);
    free(solver);
}

static weft_status finish(weft_solver *solver)
{
    const weft_status status = wf_finish_together(solver->matrix->context);
    if (status != WEFT_OK)
        wf_solver_forget(solver);
    return status;
}

weft_status weft_solver_refresh(weft_solver *solver)
{
    if (!solver)
        return wf_refuse("weft_solver_refresh: solver is NULL");
    wf_enter(solver->matrix->context);
    refresh(solver);
    return finish(solver);
}

/* Float factors would make the caller's own method stall at float's precision. */
static void precondition(weft_solver *solver, const wf_array *r, wf_array *z)
{
    wf_graph *graph = solver->matrix->context->direct;
    const bool is_exact = solver->pc->type == solver->matrix->type;
    if (!is_exact && !solver->exact_pc)
        solver->exact_pc = make_preconditioner(solver, solver->matrix->type);
    const wf_preconditioner *pc = is_exact ? solver->pc : solver->exact_pc;
    if (!pc)
        return;
    if (solver->partition.matrix) {
        wf_record_shuffle(graph, solver->partition.in, r, solver->moved[0]);
        pc->kind->apply(pc, graph, pc->factor, solver->moved[0], solver->moved[1]);
        wf_record_shuffle(graph, solver->partition.out, solver->moved[1], z);
    } else {
        pc->kind->apply(pc, graph, pc->factor, r, z);
    }
}

weft_status weft_solver_precondition(weft_solver *solver, weft_vector *r, weft_vector *z)
{
    if (!solver)
        return wf_refuse("weft_solver_precondition: solver is NULL");
    const weft_matrix *matrix = solver->matrix;
    weft_context *context = matrix->context;
    wf_enter(context);
    if (r && r == z)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "r and z are the same vector");
    const wf_array *from = wf_vector_adopt(r, "r", context, matrix->type, &matrix->rows);
    wf_array *to = wf_vector_adopt(z, "z", context, matrix->type, &matrix->rows);
    if (!wf_agree(context))
        return wf_finish_together(context);
    wf_solver_update(solver);
    if (!wf_failed(context))
        precondition(solver, from, to);
    return finish(solver);
}
