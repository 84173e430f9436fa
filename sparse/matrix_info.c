/* What can be read from a matrix: its sizes, its norm, its symmetry and its rows. */
#include "matrix.h"

#include <stdlib.h>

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
