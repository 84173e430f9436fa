#include "export.h"

#include "checks.h"
#include "transpose.h"

bool wf_exports_in_place(const weft_context *context, const weft_export *to)
{
    return context->lanes == 1 && wf_can_reach(context, to->memory);
}

wf_target wf_target_open(weft_context *context, const weft_export *to, void *memory,
                         const wf_extent *count, int64_t size)
{
    wf_target target = {.context = context, .count = *count};
    if (!memory)
        return target;
    if (wf_exports_in_place(context, to)) {
        target.array = wf_array_borrow(context, count, size, (const void *[]){memory}, to->memory);
    } else {
        target.array = wf_array_create(context, count, size);
        target.copy_to = memory;
    }
    return target;
}

wf_target wf_target_open_indices(weft_context *context, const weft_export *to, void *memory,
                                 const wf_extent *count)
{
    return wf_target_open(context, to, memory, count,
                          to->index_type == WEFT_INT64 ? sizeof(int64_t) : sizeof(int32_t));
}

void wf_target_close(const wf_target *target)
{
    if (target->copy_to)
        wf_array_read_all(target->context, target->array, &target->count, target->copy_to);
    wf_array_destroy(target->array);
}

static void require_width(weft_context *context, const weft_export *to, int64_t largest)
{
    if (to->index_type == WEFT_INT32 && largest + to->index_base > INT32_MAX)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                WF_EXPORT ": indices reach %lld, so index_type must be WEFT_INT64",
                (long long)largest + to->index_base);
}

bool wf_export_fits(weft_context *context, const weft_export *to, int64_t entries, int64_t rows,
                    int64_t cols)
{
    const bool is_coo = to->format == WEFT_COO;
    if ((to->column || to->value || (is_coo && to->row)) && to->room < entries)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                WF_EXPORT ": room is %lld, but rank %d has %lld entries", (long long)to->room,
                context->rank, (long long)entries);
    if (to->row)
        require_width(context, to, is_coo ? rows - 1 : entries);
    if (to->column)
        require_width(context, to, cols - 1);
    return wf_agree(context);
}

void wf_export_starts(weft_context *context, const weft_export *to, const wf_array *start,
                      const wf_extent *rows, const wf_extent *entries)
{
    if (!to->row)
        return;
    const wf_extent before = wf_end_to_end(context, entries);
    wf_extent count = *rows;
    count.of[context->lanes - 1]++;
    const wf_target starts = wf_target_open_indices(context, to, to->row, &count);
    WF_RECORD(context->now, export_starts, WF_INDEX, &count, .start = start, .before = &before,
              .form = wf_export_form(to), .exported = starts.array);
    wf_target_close(&starts);
}

static int64_t export_rows(const weft_matrix *matrix, const weft_export *to)
{
    weft_context *context = matrix->context;
    const wf_extent *entries = &matrix->entries;
    if (!wf_export_fits(context, to, wf_total(context, entries), matrix->rows.size,
                        matrix->cols.size))
        return 0;
    const bool is_coo = to->format == WEFT_COO;
    if (!is_coo)
        wf_export_starts(context, to, matrix->start, &matrix->rows.count, entries);
    const wf_target row = wf_target_open_indices(context, to, is_coo ? to->row : NULL, entries);
    const wf_target column = wf_target_open_indices(context, to, to->column, entries);
    if (row.array || column.array)
        WF_RECORD(context->now, export_indices, WF_INDEX, entries, WF_ROWS_OF(matrix),
                  WF_COLUMNS_OF(matrix), .first_row = &matrix->rows.first,
                  .form = wf_export_form(to), .to_row = row.array, .to_column = column.array);
    wf_target_close(&row);
    wf_target_close(&column);
    if (to->value)
        wf_array_read_all(context, matrix->value, entries, to->value);
    return wf_total(context, entries);
}

static int64_t export_columns(weft_matrix *matrix, const weft_export *to)
{
    weft_export swapped = *to;
    swapped.row = to->column;
    swapped.column = to->row;
    weft_matrix *transpose = wf_matrix_transpose(matrix, WEFT_TRANSPOSE);
    const int64_t entries = transpose ? export_rows(transpose, &swapped) : 0;
    weft_matrix_destroy(transpose);
    return entries;
}

static int64_t export_as(weft_matrix *matrix, const weft_export *to)
{
    switch (to->format) {
    case WEFT_CSR:
    case WEFT_COO:
        return export_rows(matrix, to);
    case WEFT_CSC:
        return export_columns(matrix, to);
    case WEFT_BLOCK_CSR:
        return wf_export_blocks(matrix, to);
    case WEFT_DENSE_BY_ROWS:
    case WEFT_DENSE_BY_COLUMNS:
        wf_export_dense(matrix, to);
        return wf_total(matrix->context, &matrix->entries);
    }
    wf_require(matrix->context, false, WF_EXPORT, "format is not a weft_format");
    return 0;
}

weft_status weft_matrix_export(weft_matrix *matrix, const weft_export *to, int64_t *entries)
{
    if (!matrix || !to)
        return wf_refuse(WF_EXPORT ": %s is NULL", matrix ? "to" : "matrix");
    weft_context *context = matrix->context;
    wf_enter(context);
    wf_require_indices(context, to->index_type, to->index_base, to->memory, WF_EXPORT);
    const int64_t count =
        wf_require_same(context, to->format, WF_EXPORT, "format") ? export_as(matrix, to) : 0;
    if (entries)
        *entries = count;
    wf_wait(context);
    return wf_finish_together(context);
}
