/* The public calls that make and destroy dense operands. */
#include "view.h"

#include <stdlib.h>

static bool check_shape(weft_context *context, const weft_dense_array *array)
{
    wf_failure *failure = &context->failure;
    if (!wf_is_type(array->type))
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "type is not a weft_type");
    if ((unsigned)array->order > WEFT_ROW_MAJOR)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "order is not a weft_order");
    if ((uint64_t)array->rows > INT32_MAX || (uint64_t)array->cols > INT32_MAX)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "rows and cols are %lld and %lld, but must be from 0 to %d",
                       (long long)array->rows, (long long)array->cols, INT32_MAX);
    return true;
}

/* Fills in the defaults too. */
static bool check_memory(weft_context *context, weft_dense_array *array)
{
    wf_failure *failure = &context->failure;
    const bool by_rows = array->order == WEFT_ROW_MAJOR;
    const int64_t line = by_rows ? array->cols : array->rows;
    const int64_t lines = by_rows ? array->rows : array->cols, size = wf_size_of(array->type);
    if (array->stride < 0 || array->leading < 0 || array->offset < 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "%s is negative",
                       array->stride < 0    ? "stride"
                       : array->leading < 0 ? "leading"
                                            : "offset");
    array->stride = array->stride ? array->stride : 1;
    const double length = (double)line * (double)array->stride;
    if ((double)array->offset + ((double)lines + 1) * (length + (double)array->leading) > 0x1p58)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "offset, stride and leading pass any memory");
    array->leading = array->leading ? array->leading : line * array->stride;
    if (array->leading <= (line - 1) * array->stride)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "leading is %lld, so the %s overlap",
                       (long long)array->leading, by_rows ? "rows" : "columns");
    if (!array->values && line > 0 && lines > 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "values is NULL");
    if (array->memory == WEFT_DEVICE && (intptr_t)array->values % size != 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "values is not aligned to its type");
    return wf_accept_memory(context, array->memory);
}

/* Ends a public call. The view's reference to its store, which is NULL after a failure, goes to
 * the caller. */
static weft_status hand_over(weft_dense view, weft_status status, weft_dense **dense)
{
    wf_failure failure = {0};
    if (wf_pass_on(status, &failure))
        *dense = wf_allocate(&failure, 1, sizeof **dense);
    if (*dense)
        **dense = view;
    else
        wf_store_release(view.store);
    return wf_report(&failure);
}

weft_status weft_dense_create(weft_context *context, weft_type type, int64_t rows, int64_t cols,
                              weft_order order, weft_dense **dense)
{
    if (dense)
        *dense = NULL;
    if (!context || !dense)
        return wf_refuse("weft_dense_create: %s is NULL", context ? "dense" : "context");
    const weft_dense_array shape = {.rows = rows, .cols = cols, .type = type, .order = order};
    wf_enter(context);
    wf_store *store = check_shape(context, &shape) ? wf_store_create(context, &shape) : NULL;
    return hand_over((weft_dense){store, 0, 0, rows, cols}, wf_finish(context), dense);
}

weft_status weft_dense_borrow(weft_context *context, const weft_dense_array *array,
                              weft_dense **dense)
{
    if (dense)
        *dense = NULL;
    if (!context || !array || !dense)
        return wf_refuse("weft_dense_borrow: %s is NULL", !context ? "context"
                                                          : array  ? "dense"
                                                                   : "array");
    weft_dense_array full = *array;
    wf_enter(context);
    wf_store *store = check_shape(context, &full) && check_memory(context, &full)
                          ? wf_store_create(context, &full)
                          : NULL;
    return hand_over((weft_dense){store, 0, 0, full.rows, full.cols}, wf_finish(context), dense);
}

weft_status weft_dense_of_vector(weft_vector *vector, weft_dense **view)
{
    if (view)
        *view = NULL;
    if (!vector || !view)
        return wf_refuse("weft_dense_of_vector: %s is NULL", vector ? "view" : "vector");
    wf_enter(vector->context);
    const int64_t rows = vector->layout.local;
    wf_store *store = check_shape(vector->context, &(weft_dense_array){.rows = rows})
                          ? wf_allocate(&vector->context->failure, 1, sizeof *store)
                          : NULL;
    if (store)
        *store = (wf_store){
            .references = 1, .vector = wf_vector_retain(vector), .cols = 1, .strides = {1, 1}};
    return hand_over((weft_dense){store, 0, 0, rows, 1}, wf_finish(vector->context), view);
}

static bool lies_within(int64_t first, int64_t count, int64_t size)
{
    return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

weft_status weft_dense_view(weft_dense *whole, int64_t first_row, int64_t first_col, int64_t rows,
                            int64_t cols, weft_dense **view)
{
    if (view)
        *view = NULL;
    if (!whole || !view)
        return wf_refuse("weft_dense_view: %s is NULL", whole ? "view" : "whole");
    if (!lies_within(first_row, rows, whole->rows))
        return wf_refuse("weft_dense_view: first_row and rows leave the %lld rows of whole",
                         (long long)whole->rows);
    if (!lies_within(first_col, cols, whole->cols))
        return wf_refuse("weft_dense_view: first_col and cols leave the %lld columns of whole",
                         (long long)whole->cols);
    whole->store->references++;
    return hand_over((weft_dense){whole->store, whole->first_row + first_row,
                                  whole->first_col + first_col, rows, cols},
                     WEFT_OK, view);
}

void weft_dense_destroy(weft_dense *dense)
{
    if (dense)
        wf_store_release(dense->store);
    free(dense);
}
