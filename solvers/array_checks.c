/* The checks that bindings make of arrays that know their type and length. */
#include "solver.h"

#include <weft/weft_bindings.h>

#include <inttypes.h>

static void check_length(wf_failure *failure, const char *name, int64_t length, int64_t needed)
{
    if (length < needed)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "%s has length %" PRId64 ", but needs %" PRId64, name,
                length, needed);
}

static void check_type(wf_failure *failure, const char *owner, weft_type given, weft_type needed)
{
    static const char *const names[] = {[WEFT_DOUBLE] = "double",
                                        [WEFT_FLOAT] = "float",
                                        [WEFT_COMPLEX_DOUBLE] = "complex double",
                                        [WEFT_COMPLEX_FLOAT] = "complex float"};
    if (given != needed)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "the %s is of type %s, but the array of %s", owner,
                names[needed], wf_is_type(given) ? names[given] : "no weft_type");
}

weft_status weft_context_check_array(weft_context *context, const char *name, int64_t length,
                                     int64_t needed)
{
    if (!context)
        return wf_refuse("context is NULL");
    wf_enter(context);
    check_length(&context->failure, name ? name : "the array", length, needed);
    return wf_finish_together(context);
}

weft_status weft_vector_check_array(const weft_vector *vector, weft_type type, int64_t length)
{
    if (!vector)
        return wf_refuse("vector is NULL");
    weft_context *context = vector->context;
    wf_enter(context);
    check_type(&context->failure, "vector", type, vector->type);
    check_length(&context->failure, "the array for the vector", length, vector->layout.local);
    return wf_finish(context);
}

weft_status weft_matrix_check_array(weft_matrix *matrix, weft_type type, int64_t length)
{
    if (!matrix)
        return wf_refuse("matrix is NULL");
    weft_context *context = matrix->context;
    wf_enter(context);
    check_type(&context->failure, "matrix", type, matrix->type);
    check_length(&context->failure, "the array of the matrix's values", length,
                 wf_entry_order_length(context, &matrix->order));
    return wf_finish_together(context);
}

weft_status weft_matrix_check_rows(weft_matrix *matrix, const char *name, int64_t length)
{
    if (!matrix)
        return wf_refuse("matrix is NULL");
    return weft_context_check_array(matrix->context, name, length, matrix->rows.local);
}

weft_status weft_solver_check_arrays(weft_solver *solver, weft_type type, int64_t length,
                                     bool shapes_agree)
{
    if (!solver)
        return wf_refuse("solver is NULL");
    weft_context *context = solver->a.context;
    wf_enter(context);
    check_type(&context->failure, "solver", type, solver->a.type);
    if (!shapes_agree)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "b and x must have one shape, with a result for each column");
    check_length(&context->failure, "an array for the solver", length, solver->a.rows->local);
    return wf_finish_together(context);
}
