/* Builds the format of slices. */
#include "ordering.h"
#include "storage.h"

void wf_slices_build(const weft_matrix *matrix, const wf_array *left_start)
{
    weft_context *context = matrix->context;
    wf_storage *storage = matrix->storage;
    wf_slices *slices = &storage->slices;
    slices->count = wf_blocks(context, &matrix->rows.count, WF_SLICE_ROWS);
    const wf_extent *count = &slices->count;

    wf_array *survey = wf_array_zeros(context, count, sizeof(wf_slice_survey));
    WF_RECORD(context->now, survey_slices, WF_INDEX, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, .own = &matrix->cols.count, .longest = storage->longest,
              .survey = survey);

    wf_array *rank = wf_array_create(context, count, WF_SLICE_ROWS);
    wf_array *value_start = wf_counts_create(context, count);
    wf_array *gap_start = wf_counts_create(context, count);
    slices->slice = wf_array_create(context, count, sizeof(wf_slice));
    slices->ranking = wf_array_create(context, count, sizeof(wf_slice_ranking));
    WF_RECORD(context->now, rank_slices, WF_INDEX, count, WF_ROWS_OF(matrix),
              .left_start = left_start, .survey = survey, .slice = slices->slice,
              .ranking = slices->ranking, .rank = rank, .value_start = value_start,
              .gap_start = gap_start);
    storage->main_values = wf_scan(context, value_start, count);
    const wf_extent gaps = wf_scan(context, gap_start, count);
    WF_RECORD(context->now, place_slices, WF_INDEX, count, .value_start = value_start,
              .gap_start = gap_start, .slice = slices->slice);

    slices->gap = wf_array_create(context, &gaps, sizeof(uint16_t));
    storage->exact.main = wf_array_create(context, &storage->main_values, wf_size_of(matrix->type));
    WF_RECORD(context->now, fill_slices, wf_variant_of(matrix->type), &matrix->entries,
              WF_ROWS_OF(matrix), .column = matrix->column, .given = matrix->value,
              .own = &matrix->cols.count, .longest = storage->longest, .slice = slices->slice,
              .ranking = slices->ranking, .rank = rank, .gap = slices->gap,
              .value = storage->exact.main);
    WF_DESTROY(survey, rank, value_start, gap_start);
}

void wf_slices_refill(const weft_matrix *matrix)
{
    const wf_slices *slices = &matrix->storage->slices;
    WF_RECORD(matrix->context->direct, refill_slices, wf_variant_of(matrix->type), &slices->count,
              WF_GIVEN_ROWS(matrix), .slice = slices->slice, .ranking = slices->ranking,
              .value = matrix->storage->exact.main);
}

void wf_slices_multiply(wf_graph *graph, const wf_slices *slices, const wf_operator *a,
                        const wf_product *product, wf_sums_fate sums)
{
    const wf_call call = {.kernel = WF_KERNEL_slices_product,
                          .variant = wf_variant_of(a->type),
                          .items = &slices->count,
                          .sums = sums};
    wf_graph_call(graph, call,
                  WF_OPERANDS(slices_product, .rows = &a->matrix->rows.count,
                              .slice = slices->slice, .ranking = slices->ranking,
                              .gap = slices->gap, .value = a->main,
                              WF_MAIN_PRODUCT_OPERANDS(product)));
}
