/* A matrix's life. */
#include "matrix.h"

#include "algebra/derivation.h"
#include "dense/companions.h"
#include "formats/storage.h"

#include <stdlib.h>

/* A square matrix's columns are split as its rows are, and any other's evenly. */
static wf_layout split_columns(weft_context *context, const wf_layout *rows, int64_t cols)
{
    if (cols == rows->size)
        return *rows;
    const int64_t share = wf_even_part(cols, context->rank, context->ranks).count;
    return wf_layout_even(context, cols < 0 ? cols : share, "cols");
}

weft_matrix *wf_matrix_create(weft_context *context, weft_type type, int64_t rows, int64_t cols)
{
    if (!wf_is_type(type))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the matrix's type is not a weft_type");
    if (!wf_ranks_same(context, cols) || !wf_ranks_same(context, type))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "the ranks differ on the matrix's cols or type");
    if (wf_failed(context))
        return NULL;
    const wf_layout of_rows = wf_layout_even(context, rows, "rows");
    const wf_layout of_cols = split_columns(context, &of_rows, cols);
    return wf_matrix_create_split(context, type, &of_rows, &of_cols);
}

weft_matrix *wf_matrix_create_split(weft_context *context, weft_type type, const wf_layout *rows,
                                    const wf_layout *cols)
{
    weft_matrix *matrix =
        wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, sizeof *matrix);
    if (!matrix)
        return NULL;
    matrix->context = wf_context_retain(context);
    matrix->references = 1;
    matrix->type = type;
    matrix->rows = *rows;
    matrix->cols = *cols;
    return matrix;
}

weft_matrix *wf_matrix_create_sharing(const weft_matrix *a)
{
    return wf_matrix_create_sharing_as(a, a->type);
}

weft_matrix *wf_matrix_create_sharing_as(const weft_matrix *a, weft_type type)
{
    weft_context *context = a->context;
    weft_matrix *matrix = wf_matrix_create_split(context, type, &a->rows, &a->cols);
    if (!matrix)
        return NULL;
    const wf_extent first = {{0}};
    matrix->entries = matrix->order.count = a->entries;
    matrix->order.first = wf_end_to_end(context, &a->entries);
    matrix->ghosts = a->ghosts;
    matrix->all_entries = a->all_entries;
    matrix->longest_row = a->longest_row;
    matrix->start = wf_array_view(a->start, &first);
    matrix->column = wf_array_view(a->column, &first);
    matrix->ghost = wf_array_view(a->ghost, &first);
    matrix->value = wf_array_create(context, &a->entries, wf_size_of(type));
    return wf_matrix_unless_failed(matrix);
}

weft_matrix *wf_matrix_unless_failed(weft_matrix *made)
{
    if (!made || !wf_failed(made->context))
        return made;
    weft_matrix_destroy(made);
    return NULL;
}

weft_matrix *wf_matrix_retain(weft_matrix *matrix)
{
    matrix->references++;
    return matrix;
}

int64_t wf_look_up_row(const weft_matrix *matrix, const int64_t *table, int64_t row)
{
    const int64_t own = row - matrix->rows.first.of[0];
    if (!table)
        return row;
    return wf_ranks_max(matrix->context, own >= 0 && own < matrix->rows.local ? table[own] : 0);
}

weft_status wf_matrix_deliver(weft_context *context, weft_matrix *made, weft_matrix **matrix)
{
    wf_wait(context);
    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK)
        *matrix = made;
    else
        weft_matrix_destroy(made);
    return status;
}

void weft_matrix_destroy(weft_matrix *matrix)
{
    if (!matrix || --matrix->references > 0)
        return;
    wf_enter(matrix->context);
    wf_companions_destroy(matrix);
    if (matrix->derivation)
        matrix->derivation->destroy(matrix->derivation->self);
    free(matrix->derivation);
    wf_storage_destroy(matrix->storage);
    WF_DESTROY(matrix->start, matrix->column, matrix->value, matrix->ghost, matrix->staging,
               matrix->report, matrix->mode);
    wf_entry_order_destroy(&matrix->order);
    wf_leave(matrix->context);
    weft_context_destroy(matrix->context);
    free(matrix);
}
