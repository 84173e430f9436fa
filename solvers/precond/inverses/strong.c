#include "strong.h"

#include "algebra/selection.h"
#include "assembly.h"
#include "formats/storage.h"

/* 1 / sqrt|a_ii| for each lane's columns. */
typedef struct {
    wf_array *own;
    wf_halo_buffers halo;
} weights;

static weights weigh(weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    if (!wf_exact_operator(matrix))
        return (weights){0};
    const weights weight = {wf_array_create(context, &matrix->rows.count, sizeof(double)),
                            wf_halo_buffers_create(&matrix->storage->halo, sizeof(double))};
    WF_RECORD(context->now, weigh_rows, wf_variant_of(matrix->type), &matrix->rows.count,
              .start = matrix->start, WF_COLUMNS_OF(matrix), .value = matrix->value,
              .weight = weight.own);
    wf_halo_fetch(context->now, &weight.halo, weight.own);
    return weight;
}

#define WEIGHTED_ENTRIES(matrix, weights_)                                                         \
    WF_ROWS_OF(matrix), WF_COLUMNS_OF(matrix), .value = (matrix)->value,                           \
                                               .weight = (weights_)->own,                          \
                                               .ghost_weight = (weights_)->halo.ghost

static wf_given keep(const weft_matrix *matrix, const weights *weight, wf_strength how)
{
    weft_context *context = matrix->context;
    wf_array *before = wf_counts_create(context, &matrix->entries);
    WF_RECORD(context->now, mark_strong, wf_variant_of(matrix->type), &matrix->entries,
              WEIGHTED_ENTRIES(matrix, weight), .filter = how.filter, .is_lower = how.is_lower,
              .mark = before);
    const wf_extent strong = wf_scan(context, before, &matrix->entries);
    const wf_extent starts = wf_plus(context, &matrix->rows.count, 1);

    wf_given kept = {.form = {true, 0},
                     .rows = matrix->rows.count,
                     .entries = wf_sum(context, &strong, &matrix->rows.count)};
    kept.row = wf_array_create(context, &starts, sizeof(int64_t));
    kept.column = wf_array_create(context, &kept.entries, sizeof(int64_t));
    kept.value = wf_array_create(context, &kept.entries, wf_size_of(how.type));
    const wf_variant mixing = wf_mixed_variant(matrix->type, how.type);
    WF_RECORD(context->now, keep_strong, mixing, &matrix->entries, WEIGHTED_ENTRIES(matrix, weight),
              .before = before, .kept_column = kept.column, .kept_value = kept.value);
    WF_RECORD(context->now, keep_diagonal, mixing, &starts, .start = matrix->start,
              WF_COLUMNS_OF(matrix), .value = matrix->value, .weight = weight->own,
              .kept_start = kept.row, .before = before, .kept_column = kept.column,
              .kept_value = kept.value);
    wf_array_destroy(before);
    return kept;
}

weft_matrix *wf_strong_entries(weft_matrix *matrix, wf_strength how)
{
    weft_matrix *selected =
        matrix ? wf_matrix_create_split(matrix->context, how.type, &matrix->rows, &matrix->cols)
               : NULL;
    if (!selected)
        return NULL;
    weights weight = how.is_scaled ? weigh(matrix) : (weights){0};
    wf_given kept = keep(matrix, &weight, how);
    wf_halo_buffers_destroy(&weight.halo);
    wf_array_destroy(weight.own);
    wf_assemble_rows(selected, &kept);
    return wf_matrix_unless_failed(selected);
}

weft_matrix *wf_detach(weft_matrix *matrix, bool is_lower)
{
    if (!matrix)
        return NULL;
    weft_matrix *copy =
        wf_strong_entries(matrix, (wf_strength){.type = matrix->type, .is_lower = is_lower});
    weft_matrix_destroy(matrix);
    return copy;
}

weft_matrix *wf_shorten_rows(weft_matrix *matrix, int64_t most)
{
    if (!matrix || matrix->longest_row <= most)
        return matrix;
    weft_matrix *pruned = wf_matrix_keep_largest(matrix, most);
    weft_matrix_destroy(matrix);
    return wf_detach(pruned, false);
}
