/* The public calls that solve and precondition, on vectors or on the caller's memory. */
#include "dump.h"
#include "solve.h"

#include <stdlib.h>

/* Opens the caller's memory as vector number `which` of the call. NULL on failure. */
static weft_vector *borrow(weft_solver *solver, int which, const void *values, weft_memory memory,
                           bool is_read)
{
    const wf_problem *a = &solver->a;
    wf_vector_borrow(a->context, a->type, a->rows, (void *)values, memory, &solver->lent[which]);
    if (wf_failed(a->context))
        return NULL;
    wf_loan_open(a->context, solver->lent[which]->loan, is_read);
    return solver->lent[which];
}

static void refuse_same(weft_context *context, const weft_vector *a, const weft_vector *b,
                        const char *names)
{
    if (a && a == b)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s are the same vector", names);
    else if (wf_vectors_overlap(a, b))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s overlap", names);
}

/* ---- Solving ---- */

static void solve(weft_solver *solver, weft_vector *b, weft_vector *x, bool is_first,
                  weft_result *result)
{
    weft_context *context = solver->a.context;
    refuse_same(context, b, x, "b and x");
    const wf_array *b_values = wf_solver_adopt(solver, 0, b, "b");
    wf_array *x_values = wf_solver_adopt(solver, 1, x, "x");
    wf_wait(context);
    weft_vector *guess = wf_dump_begin(solver, b_values, x_values);
    if (is_first)
        wf_solver_update(solver, WF_TO_SOLVE);
    if (!wf_failed(context))
        wf_drive(solver, b_values, x_values, result);
    wf_dump_end(solver, b_values, guess, result);
}

/* A failed call must never look converged. */
static weft_status finish_solving(weft_solver *solver, weft_result *last)
{
    const weft_status status = wf_solver_finish(solver);
    if (status != WEFT_OK && last) {
        last->reason = WEFT_BREAKDOWN;
        last->converged = false;
    }
    return status;
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x,
                              weft_result *result)
{
    if (!solver || !result)
        return wf_refuse("weft_solver_solve: %s is NULL", solver ? "result" : "solver");
    *result = wf_no_result();
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    solve(solver, b, x, true, result);
    return finish_solving(solver, result);
}

/* NULL if there is nothing wrong. The columns of b and of x may alternate. */
static const char *fault_of(const wf_problem *a, int64_t count, const void *b, const void *x,
                            int64_t leading, const weft_result *results)
{
    const int64_t size = wf_size_of(a->type), rows = a->rows->local;
    if (count < 0 || (count > 0 && !results))
        return count < 0 ? "count is negative" : "results is NULL";
    if (count == 0 || rows == 0)
        return NULL;
    if (!b || !x)
        return b ? "x is NULL" : "b is NULL";
    if (leading < rows || leading > INT64_MAX / 2 / size / count)
        return "leading is less than this rank's rows, or too large";
    const int64_t gap = llabs((intptr_t)x - (intptr_t)b), step = leading * size;
    for (int64_t apart = gap / step; apart <= gap / step + 1 && apart < count; apart++)
        if (llabs(gap - apart * step) < rows * size)
            return "b and x overlap";
    return NULL;
}

static const char *column_of(const wf_problem *a, const char *first, int64_t offset)
{
    return a->rows->local > 0 ? first + offset * wf_size_of(a->type) : NULL;
}

weft_status weft_solver_solve_arrays(weft_solver *solver, int64_t count, const void *b, void *x,
                                     int64_t leading, weft_memory memory, weft_result *results)
{
    for (int64_t k = 0; results && k < count; k++)
        results[k] = wf_no_result();
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    const wf_problem *a = &solver->a;
    weft_context *context = a->context;
    leading = leading ? leading : a->rows->local;
    const char *fault = fault_of(a, count, b, x, leading, results);
    if (fault)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: %s", __func__, fault);
    if (!wf_ranks_same(context, count))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: the ranks differ on count", __func__);
    solver->is_untouched = true;
    const bool reads_x = !wf_chose(solver->options.guess, "zero");
    int64_t k = 0;
    for (; k < count && (k == 0 ? !wf_failed(context) : wf_agree(context)); k++) {
        weft_vector *b_column = borrow(solver, 0, column_of(a, b, k * leading), memory, true);
        weft_vector *x_column = borrow(solver, 1, column_of(a, x, k * leading), memory, reads_x);
        solve(solver, b_column, x_column, k == 0, &results[k]);
    }
    return finish_solving(solver, k > 0 ? &results[k - 1] : NULL);
}

/* ---- Preconditioning ---- */

static weft_status precondition(weft_solver *solver, weft_vector *r, weft_vector *z)
{
    refuse_same(solver->a.context, r, z, "r and z");
    const wf_array *from = wf_solver_adopt(solver, 0, r, "r");
    wf_array *to = wf_solver_adopt(solver, 1, z, "z");
    wf_solver_update(solver, WF_TO_PRECONDITION);
    if (!wf_failed(solver->a.context))
        wf_solver_precondition(solver, from, to);
    return wf_solver_finish(solver);
}

weft_status weft_solver_precondition(weft_solver *solver, weft_vector *r, weft_vector *z)
{
    return wf_solver_enter(solver, __func__) ? precondition(solver, r, z) : WEFT_BAD_ARGUMENT;
}

weft_status weft_solver_precondition_arrays(weft_solver *solver, const void *r, void *z,
                                            weft_memory memory)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    weft_vector *from = borrow(solver, 0, r, memory, true);
    return precondition(solver, from, borrow(solver, 1, z, memory, false));
}
