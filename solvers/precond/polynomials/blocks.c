#include "blocks.h"

#include "findings.h"

wf_block_inverses wf_block_inverses_create(const weft_matrix *matrix, weft_type type, int size)
{
    weft_context *context = matrix->context;
    const wf_extent entries = wf_scaled(context, &matrix->rows.count, size);
    return (wf_block_inverses){matrix, type, size,
                               wf_array_create(context, &entries, wf_size_of(type)),
                               wf_array_record(context, sizeof(wf_first))};
}

void wf_block_inverses_destroy(wf_block_inverses *blocks)
{
    WF_DESTROY(blocks->inverse, blocks->bad);
}

int64_t wf_invert_blocks(const wf_block_inverses *blocks, double factor)
{
    const weft_matrix *matrix = blocks->matrix;
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    const wf_extent nodes = wf_blocks(context, &rows->count, blocks->size);
    wf_array_clear(context, blocks->bad);
    WF_RECORD(context->now, invert_blocks, wf_mixed_variant(matrix->type, blocks->type), &nodes,
              .block = blocks->size, .start = matrix->start, .column = matrix->column,
              .value = matrix->value, WF_COLUMNS(rows, matrix->ghost), .factor = factor,
              .inverse = blocks->inverse, .bad = blocks->bad);
    return wf_ranks_first(context, wf_read_first_row(context, blocks->bad, rows));
}

void wf_apply_blocks(wf_graph *graph, const wf_block_inverses *blocks, double factor,
                     const wf_array *x, wf_array *y)
{
    const wf_extent *rows = &blocks->matrix->rows.count;
    const wf_variant variant = wf_variant_of(blocks->type);
    if (blocks->size == 1)
        WF_RECORD(graph, apply_diagonal, variant, rows, .factor = factor, .d = blocks->inverse,
                  .x = x, .y = y);
    else
        WF_RECORD(graph, apply_blocks, variant, rows, .block = blocks->size, .own = rows,
                  .factor = factor, .inverse = blocks->inverse, .x = x, .y = y);
}
