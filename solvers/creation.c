/* A solver's life: what it is given, and what it keeps of that. */
#include "solver.h"

#include <stdlib.h>

static int64_t storage_version_of(const weft_matrix *matrix)
{
    return matrix ? matrix->storage_version : 0;
}

int64_t wf_solver_stamp(const void *argument)
{
    const weft_solver *solver = argument;
    int64_t stamp = storage_version_of(solver->a.matrix) + wf_user_operator_stamp(solver->a.user) +
                    storage_version_of(solver->origin.inverse) +
                    wf_user_operator_stamp(solver->origin.user) +
                    storage_version_of(solver->origin.source);
    for (int k = 0; k < 2; k++)
        stamp += solver->in_use[k] ? wf_array_serial(solver->in_use[k]->values) : 0;
    return stamp;
}

static bool is_of_one_kind(const weft_operator *given)
{
    return (given->matrix != NULL) + (given->graph != NULL) + (given->callback != NULL) == 1;
}

static wf_user_operator *take_user(weft_solver *solver, const weft_operator *given,
                                   const char *role, weft_type type, const wf_layout *rows)
{
    return wf_user_operator_create(
        given,
        &(wf_operator_setting){solver->a.context, type, *rows, role, {wf_solver_stamp, solver}});
}

static bool is_like(const wf_layout *a, const wf_layout *b)
{
    return a->size == b->size && a->local == b->local;
}

/* Collective. NULL if it does not fit A. */
static weft_matrix *take_matrix(const wf_problem *a, weft_matrix *matrix, const char *name)
{
    wf_failure *failure = &a->context->failure;
    if (matrix->context != a->context)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "%s belongs to another context or system", name);
    else if (matrix->type != a->type || !is_like(&matrix->rows, a->rows) ||
             !is_like(&matrix->cols, a->rows))
        wf_fail(failure, WEFT_BAD_ARGUMENT, "%s differs from the operator in type or size", name);
    return wf_agree(a->context) ? wf_matrix_retain(matrix) : NULL;
}

/* Without a matrix of its own, A splits its rows as the preconditioner's does. */
static void take_operator(weft_solver *solver, const weft_operator *a, weft_matrix *pc_matrix)
{
    if (a->matrix) {
        solver->a = wf_problem_of_matrix(wf_matrix_retain(a->matrix));
    } else if (wf_vector_bring(a->input, "input", solver->a.context)) {
        const wf_layout *rows = &a->input->layout;
        if (pc_matrix && pc_matrix->context == solver->a.context && is_like(&pc_matrix->rows, rows))
            rows = &pc_matrix->rows;
        wf_user_operator *user = take_user(solver, a, "operator", a->input->type, rows);
        if (user)
            solver->a = wf_problem_of_user(user);
    }
    if (pc_matrix && pc_matrix != a->matrix && !wf_failed(solver->a.context))
        solver->origin.source = take_matrix(&solver->a, pc_matrix, "pc_matrix");
}

/* An exact order and given blocks are in the user's numbering, so `auto` keeps that for them. */
static void partition(weft_solver *solver)
{
    const wf_options *options = &solver->options;
    weft_context *context = solver->a.context;
    const bool needs_numbering = wf_chose(options->ordering, "natural") ||
                                 options->block_size > 1 || !wf_solver_has_only_a_matrix(solver) ||
                                 solver->a.matrix->modes > 0 || solver->a.matrix->block_size > 1;
    if (wf_chose(options->partition, "graph") && needs_numbering)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "partition=graph renumbers the rows, which ordering=natural and block-size rule "
                "out, as do near-null vectors and a given operator or preconditioner");
    else if (wf_chose(options->partition, "graph") ||
             (wf_chose(options->partition, "auto") && !needs_numbering &&
              wf_partition_pays(solver->a.matrix)))
        solver->partition = wf_partition_create(solver->a.matrix);
    weft_matrix *copy = solver->partition.matrix;
    solver->working = copy ? wf_problem_of_matrix(copy) : solver->a;
    for (int k = 0; k < 2 && copy; k++)
        solver->moved[k] = wf_array_create(context, &copy->rows.count, wf_size_of(copy->type));
}

/* Drops all that depends on where the preconditioner comes from. */
static void tear_down(weft_solver *solver)
{
    wf_solver_forget(solver);
    wf_symmetry_test_destroy(&solver->symmetry);
    wf_partition_destroy(&solver->partition);
    solver->partition = (wf_partition){0};
    WF_DESTROY(solver->moved[0], solver->moved[1]);
    solver->moved[0] = solver->moved[1] = NULL;
    solver->working = solver->a;
}

void wf_solver_set_up(weft_solver *solver)
{
    const wf_problem *a = &solver->a;
    tear_down(solver);
    wf_wait(a->context);
    if (a->matrix)
        wf_exact_operator(a->matrix); /* the matrix times its own analysis */
    const double began = wf_seconds();
    partition(solver);
    wf_solver_start(solver);
    solver->setup_seconds = (a->matrix ? a->matrix->setup_seconds : 0) + (wf_seconds() - began);
    solver->needs_set_up = solver->needs_set_up && !wf_agree(a->context);
}

/* Collective. `base`, overridden by `text`. */
static wf_options read_options(weft_context *context, wf_options base, const char *text)
{
    wf_options_for_solver(&base, text, &context->failure);
    if (!wf_ranks_same(context, wf_options_fingerprint(&base)))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on the solver's options");
    return base;
}

/* `auto` is about half of the digits of the system's type. */
static void settle_rtol(weft_solver *solver)
{
    if (solver->options.rtol < 0)
        solver->options.rtol = wf_is_single(solver->a.type) ? 1e-4 : 1e-8;
}

static void fill_in(weft_solver *solver, const weft_operator *a, weft_matrix *pc_matrix,
                    const char *options)
{
    weft_context *context = solver->a.context;
    solver->options = read_options(context, context->options, options);
    if (!wf_failed(context))
        take_operator(solver, a, pc_matrix);
    if (wf_failed(context))
        return;
    settle_rtol(solver);
    const wf_extent *rows = &solver->a.rows->count;
    solver->residual = wf_array_create(context, rows, wf_size_of(solver->a.type));
    solver->best = wf_array_create(context, rows, wf_size_of(solver->a.type));
    solver->measure = wf_array_record(context, sizeof(wf_measure));
}

static weft_status create(weft_context *context, const weft_operator *a, weft_matrix *pc_matrix,
                          const char *options, bool sets_up, weft_solver **solver)
{
    if (a->matrix && a->matrix->rows.size != a->matrix->cols.size)
        return wf_refuse("a solver needs a square matrix, and this one is %lld x %lld",
                         (long long)a->matrix->rows.size, (long long)a->matrix->cols.size);
    wf_enter(context);
    weft_solver *made = wf_allocate(&context->failure, 1, sizeof *made);
    if (made) {
        made->a.context = wf_context_retain(context);
        fill_in(made, a, pc_matrix, options);
        if (sets_up && made->residual)
            wf_solver_set_up(made);
    }
    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK)
        *solver = made;
    else
        weft_solver_destroy(made);
    return status;
}

weft_status weft_solver_create(weft_matrix *matrix, const char *options, weft_solver **solver)
{
    if (!solver)
        return wf_refuse("weft_solver_create: solver is NULL");
    *solver = NULL;
    if (!matrix)
        return wf_refuse("weft_solver_create: matrix is NULL");
    return create(matrix->context, &(weft_operator){.matrix = matrix}, NULL, options, true, solver);
}

weft_status wf_solver_create_undecided(weft_matrix *matrix, const char *options,
                                       weft_solver **solver)
{
    return create(matrix->context, &(weft_operator){.matrix = matrix}, NULL, options, false,
                  solver);
}

weft_status weft_solver_create_operator(const weft_operator *a, weft_matrix *pc_matrix,
                                        const char *options, weft_solver **solver)
{
    if (!solver)
        return wf_refuse("%s: solver is NULL", __func__);
    *solver = NULL;
    if (!a || !is_of_one_kind(a))
        return wf_refuse("%s: a must have one of matrix, graph and callback", __func__);
    if (!a->matrix && !a->input)
        return wf_refuse("%s: the operator's input is NULL", __func__);
    weft_context *context = a->matrix   ? a->matrix->context
                            : a->graph  ? a->graph->context
                            : pc_matrix ? pc_matrix->context
                                        : a->input->context->root;
    return create(context, a, pc_matrix, options, true, solver);
}

static void drop_given(wf_pc_origin *origin)
{
    weft_matrix_destroy(origin->inverse);
    wf_user_operator_destroy(origin->user);
}

weft_status weft_solver_set_preconditioner(weft_solver *solver, const weft_operator *inverse)
{
    if (!solver)
        return wf_refuse("%s: solver is NULL", __func__);
    if (inverse && !is_of_one_kind(inverse))
        return wf_refuse("%s: inverse must have one of matrix, graph and callback", __func__);
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    const wf_problem *a = &solver->a;
    wf_pc_origin origin = {.source = solver->origin.source};
    if (inverse && inverse->matrix)
        origin.inverse = take_matrix(a, inverse->matrix, "the preconditioner's matrix");
    else if (inverse)
        origin.user = take_user(solver, inverse, "preconditioner", a->type, a->rows);
    if (!inverse || origin.inverse || origin.user) {
        tear_down(solver);
        drop_given(&solver->origin);
        solver->origin = origin;
        wf_solver_set_up(solver);
    }
    return wf_solver_finish(solver);
}

weft_status weft_solver_set_options(weft_solver *solver, const char *options)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    weft_context *context = solver->a.context;
    const wf_options old = solver->options, wanted = read_options(context, old, options);
    solver->is_untouched = wf_failed(context);
    if (solver->is_untouched)
        return wf_solver_finish(solver);
    solver->options = wanted;
    settle_rtol(solver);
    if (!wf_options_share_set_up(&old, &wanted)) {
        solver->needs_set_up = true;
        wf_solver_set_up(solver);
        if (solver->needs_set_up)
            solver->options = old;
    }
    return wf_solver_finish(solver);
}

void weft_solver_destroy(weft_solver *solver)
{
    if (!solver)
        return;
    weft_context *context = solver->a.context;
    wf_enter(context);
    tear_down(solver);
    WF_DESTROY(solver->residual, solver->best, solver->measure);
    weft_vector_destroy(solver->lent[0]);
    weft_vector_destroy(solver->lent[1]);
    wf_null_space_destroy(&solver->null_space);
    wf_history_destroy(&solver->history);
    wf_watchers_destroy(&solver->watchers);
    drop_given(&solver->origin);
    weft_matrix_destroy(solver->origin.source);
    wf_user_operator_destroy(solver->a.user);
    weft_matrix_destroy(solver->a.matrix);
    wf_leave(context);
    weft_context_destroy(context);
    free(solver);
}
