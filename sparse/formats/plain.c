/* Products from the CSR arrays themselves: one launch, and nothing to build or to refill. */
#include "storage.h"

enum {
    MOST_SHIFT = 5,
    ENTRIES_OF_THREAD = 4,
    LEAST_THREADS = 100000, /* that keep a GPU busy */
    MOST_STEPS = 256,       /* of one thread */
    /* On a GPU, a main format repays its analysis within one solve from this size on. */
    LEAST_ANALYSED_ENTRIES = 4000000,
    LEAST_ANALYSED_ROW = 16
};

static int shift_for(const weft_matrix *matrix)
{
    int shift = 0;
    while (matrix->context->on_gpu && shift < MOST_SHIFT &&
           (ENTRIES_OF_THREAD << shift < wf_mean_row_length(matrix) ||
            (matrix->rows.size << shift < LEAST_THREADS && 1 << shift < matrix->longest_row)))
        shift++;
    return shift;
}

bool wf_plain_suits(const weft_matrix *matrix)
{
    const bool is_large = matrix->all_entries >= LEAST_ANALYSED_ENTRIES &&
                          wf_mean_row_length(matrix) >= LEAST_ANALYSED_ROW;
    return !matrix->context->on_gpu ||
           (!is_large && matrix->longest_row <= MOST_STEPS << shift_for(matrix));
}

void wf_plain_multiply(wf_graph *graph, const wf_operator *a, const wf_product *product,
                       wf_sums_fate sums)
{
    const weft_matrix *matrix = a->matrix;
    const int shift = shift_for(matrix);
    const wf_extent threads = wf_scaled(matrix->context, &matrix->rows.count, 1 << shift);
    wf_graph_call(graph,
                  (wf_call){.kernel = WF_KERNEL_plain_product,
                            .variant = wf_variant_of(a->type),
                            .items = &threads,
                            .sums = sums},
                  WF_OPERANDS(plain_product, .shift = shift, .start = matrix->start,
                              .column = matrix->column, .value = matrix->value,
                              .own = &matrix->cols.count, .ghost = a->halo.ghost,
                              WF_MAIN_PRODUCT_OPERANDS(product)));
}
