/* A matrix's life, and what can be read from it. */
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

static wf_asymmetry hash_asymmetry(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const wf_extent count = wf_each(context, WF_ASYMMETRY_SUMS);
    wf_array *on_lanes = wf_array_zeros(context, &count, sizeof(wf_asymmetry));
    WF_RECORD(context->now, hash_asymmetry, wf_variant_of(matrix->type), &matrix->entries,
              WF_ROWS_OF(matrix), .first_row = &matrix->rows.first, WF_COLUMNS_OF(matrix),
              .value = matrix->value, .asymmetry = on_lanes);

    const int64_t parts = wf_total(context, &count);
    wf_asymmetry *part = wf_allocate(&context->failure, parts, sizeof *part), total = {0, 0};
    if (wf_array_read_all(context, on_lanes, &count, part))
        for (int64_t i = 0; i < parts; i++) {
            total.transpose += part[i].transpose;
            total.adjoint += part[i].adjoint;
        }
    free(part);
    wf_array_destroy(on_lanes);
    return total;
}

/* Whether the ranks' parts add up to 0 modulo 2^64. The halves are summed apart, as a signed sum
 * must not overflow. */
static bool cancels(weft_context *context, uint64_t part)
{
    const uint64_t low = (uint64_t)wf_ranks_sum(context, (int64_t)(part & UINT32_MAX));
    const uint64_t high = (uint64_t)wf_ranks_sum(context, (int64_t)(part >> 32));
    return low + (high << 32) == 0;
}

weft_status weft_matrix_get_local_size(const weft_matrix *matrix, int64_t *rows, int64_t *cols)
{
    if (!matrix || !rows || !cols)
        return wf_refuse("weft_matrix_get_local_size: an argument is NULL");
    *rows = matrix->rows.local;
    *cols = matrix->cols.local;
    return WEFT_OK;
}

weft_status weft_matrix_get_info(weft_matrix *matrix, weft_matrix_info *info)
{
    if (!matrix || !info)
        return wf_refuse("weft_matrix_get_info: %s is NULL", matrix ? "info" : "matrix");
    weft_context *context = matrix->context;
    wf_enter(context);
    *info = (weft_matrix_info){.rows = matrix->rows.size,
                               .cols = matrix->cols.size,
                               .entries = matrix->all_entries,
                               .type = matrix->type,
                               .first_row = matrix->rows.first.of[0],
                               .local_rows = matrix->rows.local,
                               .local_cols = matrix->cols.local,
                               .local_entries = wf_total(context, &matrix->entries)};
    wf_array *record = wf_array_record(context, sizeof(wf_measure));
    info->frobenius =
        wf_measure_of(context, matrix->type, &matrix->entries, matrix->value, NULL, 0, record).norm;
    wf_array_destroy(record);
    if (info->rows == info->cols) {
        const wf_asymmetry asymmetry = hash_asymmetry(matrix);
        info->symmetric = cancels(context, asymmetry.transpose);
        info->hermitian = cancels(context, asymmetry.adjoint);
    }
    return wf_finish_together(context);
}

void wf_matrix_read_starts(const weft_matrix *matrix, int64_t *start)
{
    if (!wf_array_read_all(matrix->context, matrix->start, &matrix->rows.count, start))
        return;
    int64_t before = 0;
    FOR_LANES (lane, matrix->context) {
        for (int64_t i = 0; i < matrix->rows.count.of[lane]; i++)
            *start++ += before;
        before += matrix->entries.of[lane];
    }
    *start = before;
}

static void export_csr(const weft_matrix *matrix, int64_t *row_start, int64_t *column, void *value)
{
    weft_context *context = matrix->context;
    wf_array *global = wf_array_create(context, &matrix->entries, sizeof(int64_t));
    WF_RECORD(context->now, export_columns, WF_INDEX, &matrix->entries, WF_COLUMNS_OF(matrix),
              .global = global);
    wf_array_read_all(context, global, &matrix->entries, column);
    wf_array_destroy(global);
    wf_array_read_all(context, matrix->value, &matrix->entries, value);
    wf_matrix_read_starts(matrix, row_start);
}

weft_status weft_matrix_get_csr(weft_matrix *matrix, int64_t *row_start, int64_t *column,
                                void *value)
{
    if (!matrix || !row_start)
        return wf_refuse("weft_matrix_get_csr: %s is NULL", matrix ? "row_start" : "matrix");
    if ((!column || !value) && wf_total(matrix->context, &matrix->entries) > 0)
        return wf_refuse("weft_matrix_get_csr: %s is NULL", column ? "value" : "column");
    wf_enter(matrix->context);
    export_csr(matrix, row_start, column, value);
    return wf_finish(matrix->context);
}
