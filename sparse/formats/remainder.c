/* Builds the remainder: the entries that the main format leaves. */
#include "ordering.h"
#include "storage.h"

enum { SHORT_ROW = 8 }; /* entries, on average */

static void fill(const weft_matrix *matrix, const wf_array *left_start)
{
    weft_context *context = matrix->context;
    wf_storage *storage = matrix->storage;
    wf_remainder *remainder = &storage->remainder;
    wf_array *row_rank = wf_counts_create(context, &matrix->rows.count);
    WF_RECORD(context->now, mark_left_rows, WF_INDEX, &matrix->rows.count, .left_start = left_start,
              .mark = row_rank);
    remainder->rows = wf_scan(context, row_rank, &matrix->rows.count);
    remainder->segments = wf_blocks(context, &remainder->entries, WF_SEGMENT_SIZE);
    remainder->has_segments = matrix->longest_row >= WF_SEGMENT_SIZE;
    remainder->has_short_rows =
        matrix->longest_row <= storage->longest &&
        wf_total(context, &remainder->entries) <= SHORT_ROW * wf_total(context, &remainder->rows);

    remainder->row = wf_array_create(context, &remainder->rows, sizeof(wf_remainder_row));
    remainder->column = wf_array_create(context, &remainder->entries, sizeof(int32_t));
    remainder->in_one_row = wf_array_zeros(context, &remainder->segments, 1);
    storage->exact.remainder =
        wf_array_create(context, &remainder->entries, wf_size_of(matrix->type));
    WF_RECORD(context->now, fill_remainder, wf_variant_of(matrix->type), &matrix->entries,
              WF_ROWS_OF(matrix), .given_column = matrix->column, .given = matrix->value,
              .own = &matrix->cols.count, .longest = storage->longest,
              .count = &storage->diagonals.count, .survey = storage->diagonals.survey,
              .left_start = left_start, .row_rank = row_rank, .row = remainder->row,
              .column = remainder->column, .value = storage->exact.remainder,
              .in_one_row = remainder->in_one_row);
    wf_array_destroy(row_rank);
}

wf_array *wf_remainder_build(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_storage *storage = matrix->storage;
    wf_array *left = wf_counts_create(context, &matrix->rows.count);
    if (!storage->diagonals.survey && !matrix->ghost && matrix->longest_row <= storage->longest)
        return left;

    WF_RECORD(context->now, count_left, WF_INDEX, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, .own = &matrix->cols.count, .longest = storage->longest,
              .count = &storage->diagonals.count, .survey = storage->diagonals.survey,
              .left = left);
    storage->remainder.entries = wf_scan(context, left, &matrix->rows.count);
    if (wf_total(context, &storage->remainder.entries) > 0)
        fill(matrix, left);
    return left;
}

void wf_remainder_refill(const weft_matrix *matrix)
{
    const wf_remainder *remainder = &matrix->storage->remainder;
    WF_RECORD(matrix->context->direct, refill_remainder, wf_variant_of(matrix->type),
              &remainder->entries, .start = matrix->start, .given_column = matrix->column,
              .given = matrix->value, .rows = &remainder->rows, .row = remainder->row,
              .column = remainder->column, .value = matrix->storage->exact.remainder);
}

void wf_remainder_multiply(wf_graph *graph, const wf_remainder *remainder, const wf_operator *a,
                           const wf_product *product, wf_sums_fate sums)
{
    const wf_variant variant = wf_variant_of(a->type);
    const wf_extent *own = &a->matrix->cols.count;
    if (remainder->has_segments)
        WF_RECORD(graph, sum_segments, variant, &remainder->segments,
                  .in_one_row = remainder->in_one_row, .column = remainder->column,
                  .value = a->remainder, .own = own, .x = product->x, .ghost = a->halo.ghost,
                  .segment_sum = a->segment_sum);
    const wf_kernel kernel = remainder->has_short_rows
                                 ? WF_KERNEL_short_remainder_product
                                 : WF_KERNEL_remainder_product; /* with the same operands */
    wf_graph_call(
        graph,
        (wf_call){.kernel = kernel, .variant = variant, .items = &remainder->rows, .sums = sums},
        WF_OPERANDS(remainder_product, .row = remainder->row, .column = remainder->column,
                    .value = a->remainder, .own = own, .ghost = a->halo.ghost,
                    .segment_sum = a->segment_sum, WF_PRODUCT_OPERANDS(product)));
}
