/* The asynchronous calls. Each records its arguments in a request, which makes the blocking call.
 */
#include "request.h"
#include "solver.h"

#include <stdlib.h>
#include <string.h>

/* ---- Matrices ---- */

typedef weft_status (*matrix_maker)(weft_context *, const weft_arrays *, weft_matrix **);

typedef struct {
    weft_request request;
    matrix_maker make;
    weft_arrays arrays;
} matrix_call;

/* The request keeps the matrix for those that follow it, even if the caller destroys it. */
static weft_status make_matrix(weft_request *request)
{
    const matrix_call *call = (matrix_call *)request;
    weft_matrix *made = NULL;
    const weft_status status = call->make(request->context, &call->arrays, &made);
    request->made = made ? wf_matrix_retain(made) : NULL;
    return status;
}

static void release_matrix_call(weft_request *request)
{
    weft_matrix_destroy(request->made);
}

static weft_status start_system(const char *name, weft_context *context, matrix_maker make,
                                const weft_arrays *arrays, weft_matrix **matrix,
                                weft_request **request)
{
    static const wf_request_kind kind = {"create matrix", sizeof(matrix_call), make_matrix,
                                         release_matrix_call};
    if (matrix)
        *matrix = NULL;
    if (request)
        *request = NULL;
    if (!context || !matrix || !request)
        return wf_refuse("%s: context, matrix or request is NULL", name);

    wf_failure failure = {0};
    if (!arrays)
        wf_fail(&failure, WEFT_BAD_ARGUMENT, "%s: the weft_arrays is NULL", name);
    weft_context *sibling = wf_sibling_create(context, &failure);
    matrix_call *call = wf_request_create(context, sibling, &kind, NULL, (void *)matrix, &failure);
    weft_context_destroy(sibling);
    if (!call || !arrays)
        return wf_report(&failure);
    call->make = make;
    call->arrays = *arrays;
    return wf_request_submit(&call->request, request);
}

weft_status weft_matrix_create_csr_async(weft_context *context, const weft_arrays *csr,
                                         weft_matrix **matrix, weft_request **request)
{
    return start_system(__func__, context, weft_matrix_create_csr, csr, matrix, request);
}

weft_status weft_matrix_create_coo_async(weft_context *context, const weft_arrays *coo,
                                         weft_matrix **matrix, weft_request **request)
{
    return start_system(__func__, context, weft_matrix_create_coo, coo, matrix, request);
}

/* The context of the system that the argument `name` belongs to: that of the request which will
 * make it, or else its `owner`. NULL on failure. */
static weft_context *system_of(const weft_context *root, const weft_request *source,
                               weft_context *owner, const char *name, wf_failure *failure)
{
    if (source)
        return source->context;
    if (owner && owner->root == root)
        return owner;
    wf_fail(failure, WEFT_BAD_ARGUMENT,
            owner ? "the %s belongs to another context"
                  : "the %s is NULL, and no request is to store it",
            name);
    return NULL;
}

/* ---- Set-up ---- */

typedef struct {
    weft_request request;
    weft_matrix *matrix; /* if it was ready */
    char *options;
} set_up_call;

static weft_status set_up(weft_request *request)
{
    const set_up_call *call = (set_up_call *)request;
    weft_solver *made = NULL;
    const weft_status status = weft_solver_create(
        request->source ? request->source->made : call->matrix, call->options, &made);
    request->made = made;
    return status;
}

static void release_set_up_call(weft_request *request)
{
    set_up_call *call = (set_up_call *)request;
    weft_matrix_destroy(call->matrix);
    free(call->options);
}

static char *copy_of(const char *text, wf_failure *failure)
{
    const size_t size = strlen(text) + 1;
    char *copy = wf_allocate(failure, (int64_t)size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

weft_status weft_solver_create_async(weft_context *context, weft_matrix *const *matrix,
                                     const char *options, weft_solver **solver,
                                     weft_request **request)
{
    static const wf_request_kind kind = {"create solver", sizeof(set_up_call), set_up,
                                         release_set_up_call};
    if (solver)
        *solver = NULL;
    if (request)
        *request = NULL;
    if (!context || !matrix || !solver || !request)
        return wf_refuse("%s: context, matrix, solver or request is NULL", __func__);

    wf_failure failure = {0};
    weft_request *source = wf_request_for(context, (const void *)matrix);
    weft_context *system =
        system_of(context, source, *matrix ? (*matrix)->context : NULL, "matrix", &failure);
    char *own_options = options ? copy_of(options, &failure) : NULL;
    set_up_call *call = wf_request_create(context, system, &kind, source, (void *)solver, &failure);
    if (!call) {
        free(own_options);
        return wf_report(&failure);
    }
    call->matrix = source ? NULL : wf_matrix_retain(*matrix);
    call->options = own_options;
    return wf_request_submit(&call->request, request);
}

/* ---- Solves ---- */

typedef struct {
    weft_request request;
    weft_solver *solver; /* if it was ready; destroying it waits for the call */
    wf_vector_move b, x;
    weft_result *result;
} solve_call;

static weft_status solve(weft_request *request)
{
    const solve_call *call = (solve_call *)request;
    wf_vector_arrive(&call->b);
    wf_vector_arrive(&call->x);
    return weft_solver_solve(request->source ? request->source->made : call->solver, call->b.vector,
                             call->x.vector, call->result);
}

static void release_solve_call(weft_request *request)
{
    const solve_call *call = (solve_call *)request;
    weft_context_destroy(call->b.from);
    weft_context_destroy(call->x.from);
}

weft_status weft_solver_solve_async(weft_context *context, weft_solver *const *solver,
                                    weft_vector *b, weft_vector *x, weft_result *result,
                                    weft_request **request)
{
    static const wf_request_kind kind = {"solve", sizeof(solve_call), solve, release_solve_call};
    if (request)
        *request = NULL;
    if (!context || !solver || !result || !request)
        return wf_refuse("%s: context, solver, result or request is NULL", __func__);
    *result = wf_no_result();

    wf_failure failure = {0};
    weft_request *source = wf_request_for(context, (const void *)solver);
    weft_context *system =
        system_of(context, source, *solver ? (*solver)->a.context : NULL, "solver", &failure);
    wf_vector_can_move(b, "b", context, &failure);
    wf_vector_can_move(x, "x", context, &failure);
    solve_call *call = wf_request_create(context, system, &kind, source, NULL, &failure);
    if (!call)
        return wf_report(&failure);
    call->solver = *solver;
    call->b = wf_vector_depart(b, system, call->request.turn);
    call->x = wf_vector_depart(x, system, call->request.turn);
    call->result = result;
    return wf_request_submit(&call->request, request);
}
