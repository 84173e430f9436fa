#include "selection.h"

#include "diagonal.h"
#include "drawing.h"
#include "row_order.h"

static wf_array *begin_marks(const weft_matrix *a, const char *name)
{
    wf_can_draw(a->context, &a->entries, name);
    return wf_counts_create(a->context, &a->entries);
}

/* Destroys the marks. */
static weft_matrix *keep_marked(weft_matrix *a, wf_array *marks, const char *name)
{
    weft_context *context = a->context;
    const wf_extent starts = wf_plus(context, &a->rows.count, 1);
    wf_drawing drawing = {a->rows, a->cols, .entries = wf_scan(context, marks, &a->entries)};
    drawing.start = wf_array_create(context, &starts, sizeof(int64_t));
    drawing.global = wf_array_create(context, &drawing.entries, sizeof(int64_t));
    drawing.origin = wf_array_create(context, &drawing.entries, sizeof(int32_t));
    WF_RECORD(context->now, select_starts, WF_INDEX, &starts, .given = a->start, .place = marks,
              .start = drawing.start);
    WF_RECORD(context->now, select_entries, WF_INDEX, &a->entries, WF_COLUMNS_OF(a), .place = marks,
              .global = drawing.global, .origin = drawing.origin);
    wf_array_destroy(marks);
    return wf_matrix_draw(a, &drawing, name);
}

weft_matrix *wf_matrix_part(weft_matrix *a, weft_part part)
{
    static const struct {
        int64_t lowest, highest;
    } band[] = {[WEFT_LOWER] = {INT64_MIN, 0},
                [WEFT_STRICT_LOWER] = {INT64_MIN, -1},
                [WEFT_UPPER] = {0, INT64_MAX},
                [WEFT_STRICT_UPPER] = {1, INT64_MAX},
                [WEFT_DIAGONAL] = {0, 0}};
    const char *name = "weft_matrix_part";
    wf_array *marks = begin_marks(a, name);
    WF_RECORD(a->context->now, mark_band, WF_INDEX, &a->entries, WF_ROWS_OF(a), WF_COLUMNS_OF(a),
              .first_row = &a->rows.first, .lowest = band[part].lowest,
              .highest = band[part].highest, .mark = marks);
    return keep_marked(a, marks, name);
}

weft_matrix *wf_matrix_prune(weft_matrix *a, weft_pruning rule, double threshold)
{
    const char *name = "weft_matrix_prune";
    weft_context *context = a->context;
    wf_array *marks = begin_marks(a, name), *diagonal = NULL;
    wf_halo halo = {0};
    if (rule == WEFT_RELATIVE_TO_DIAGONAL) {
        diagonal = wf_array_create(context, &a->rows.count, wf_size_of(a->type));
        wf_record_diagonal(context->now, a, diagonal);
        halo = wf_halo_plan(context, &a->cols, &a->ghosts, a->ghost);
    }
    wf_halo_buffers buffers = wf_halo_buffers_create(&halo, wf_size_of(a->type));
    wf_halo_fetch(context->now, &buffers, diagonal);
    WF_RECORD(context->now, mark_above_threshold, wf_variant_of(a->type), &a->entries,
              WF_ROWS_OF(a), .column = a->column, .own = &a->cols.count, .value = a->value,
              .threshold = threshold, .diagonal = diagonal, .of_ghosts = buffers.ghost,
              .mark = marks);
    wf_halo_buffers_destroy(&buffers);
    wf_halo_destroy(&halo);
    wf_array_destroy(diagonal);
    return keep_marked(a, marks, name);
}

weft_matrix *wf_matrix_keep_largest(weft_matrix *a, int64_t k)
{
    const char *name = "weft_matrix_keep_largest";
    weft_context *context = a->context;
    wf_array *marks = begin_marks(a, name);
    wf_array *key = wf_array_create(context, &a->entries, sizeof(int64_t));
    wf_array *tag = wf_array_create(context, &a->entries, sizeof(int32_t));
    WF_RECORD(context->now, key_by_modulus, wf_variant_of(a->type), &a->entries, .value = a->value,
              .key = key, .tag = tag);
    wf_sort_within_rows(context, &a->rows.count, a->start, &a->entries, &key, &tag);
    WF_RECORD(context->now, mark_leaders, WF_INDEX, &a->entries, WF_ROWS_OF(a), .tag = tag,
              .leaders = k, .mark = marks);
    WF_DESTROY(key, tag);
    return keep_marked(a, marks, name);
}
