/* A solver's life. */
#include "solver.h"

#include <stdlib.h>

wf_attempt *wf_solver_prepare(weft_solver *solver, int recipe)
{
    if (!solver->attempt || solver->attempt_recipe != recipe) {
        wf_attempt_destroy(solver->attempt);
        solver->attempt = wf_attempt_create(solver->matrix, &solver->preconditioner,
                                            &solver->options, solver->recipes[recipe]);
        solver->attempt_recipe = recipe;
    }
    return solver->attempt;
}

void wf_solver_forget(weft_solver *solver)
{
    wf_enter(solver->matrix->context);
    wf_attempt_destroy(solver->attempt);
    wf_leave(solver->matrix->context);
    solver->attempt = NULL;
    solver->first_recipe = 0;
}

static void set_up(weft_solver *solver)
{
    weft_matrix *matrix = solver->matrix;
    weft_context *context = matrix->context;
    wf_wait(context);
    wf_exact_operator(matrix); /* the matrix times its own analysis */
    const double began = wf_seconds();
    solver->preconditioner = wf_preconditioner_create(matrix, solver->options.pc);
    solver->residual = wf_array_create(context, &matrix->rows.count, wf_size_of(matrix->type));
    solver->best = wf_array_create(context, &matrix->rows.count, wf_size_of(matrix->type));
    solver->measure = wf_array_record(context, sizeof(wf_measure));
    wf_choose_recipes(solver);
    wf_solver_prepare(solver, 0);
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
    wf_preconditioner_destroy(&solver->preconditioner);
    wf_array_destroy(solver->residual);
    wf_array_destroy(solver->best);
    wf_array_destroy(solver->measure);
    wf_leave(solver->matrix->context);
    weft_matrix_destroy(solver->matrix);
    free(solver);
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
    WF_RECORD(context->direct, multiply, wf_variant_of(matrix->type), &matrix->rows.count,
              .d = solver->preconditioner.diagonal, .x = from, .y = to);
    return wf_finish_together(context);
}
