#include "product_operand.h"

#include "ordering.h"

/* Fills `origin` with each row's place, and returns the halo of those that other lanes hold. */
static wf_halo locate(const wf_lane_rows *rows, weft_context *context, const wf_layout *wanted,
                      const wf_extent *ghosts, const wf_array *ghost, wf_array *origin)
{
    const wf_layout *owners = &rows->matrix->rows;
    const wf_extent count = wf_sum(context, &wanted->count, ghosts);
    wf_array *missing = wf_array_create(context, &count, sizeof(int64_t));
    wf_array *counter = wf_array_record(context, sizeof(uint64_t));
    WF_RECORD(context->now, locate_lane_rows, WF_INDEX, &count, WF_COLUMNS(wanted, ghost),
              .ghosts = ghosts, .first_row = &owners->first, .rows = &owners->count,
              .origin = origin, .missing = missing, .missing_count = counter);
    wf_extent missing_count = {{0}};
    wf_array_read_each(context, counter, NULL, missing_count.of);
    const wf_halo halo = wf_halo_plan(context, owners, &missing_count, missing);
    WF_DESTROY(missing, counter);
    return halo;
}

static void copy_columns(wf_lane_rows *rows, weft_context *context, const wf_array *origin,
                         const wf_array *fetched)
{
    const weft_matrix *matrix = rows->matrix;
    wf_node_rows *pattern = &rows->pattern;
    pattern->column = wf_array_create(context, &pattern->entries, sizeof(int32_t));
    WF_RECORD(context->now, copy_lane_columns, WF_INDEX, &pattern->entries, WF_ENTRIES_OF(pattern),
              .origin = origin, .own_column = matrix->column,
              WF_COLUMNS(&matrix->cols, matrix->ghost), .fetched = fetched,
              .column = pattern->column);
}

/* Replaces the matrix's own rows by `count` others. */
static void move_rows(wf_lane_rows *rows, const wf_halo *halo, const wf_extent *count)
{
    weft_context *context = halo->context;
    const weft_matrix *matrix = rows->matrix;
    wf_node_rows *pattern = &rows->pattern;
    const wf_ghost_rows fetched = wf_ghost_rows_fetch(halo, pattern, &matrix->cols, matrix->ghost);
    pattern->rows = *count;
    pattern->start = wf_counts_create(context, count);
    WF_RECORD(context->now, measure_lane_rows, WF_INDEX, count, .own_start = matrix->start,
              .fetched_start = fetched.start, .origin = rows->origin, .length = pattern->start);
    pattern->entries = wf_scan(context, pattern->start, count);
    copy_columns(rows, context, rows->origin, fetched.column);
    WF_DESTROY(fetched.start, fetched.column);

    rows->entry_halo = fetched.halo;
    rows->fetched = wf_halo_buffers_create(&rows->entry_halo, wf_size_of(matrix->type));
    rows->value = wf_array_create(context, &pattern->entries, wf_size_of(matrix->type));
}

void wf_lane_rows_plan(wf_lane_rows *rows, weft_context *context, weft_matrix *matrix,
                       const wf_layout *wanted, const wf_extent *ghosts, const wf_array *ghost)
{
    rows->matrix = wf_matrix_retain(matrix);
    rows->pattern =
        (wf_node_rows){matrix->rows.count, matrix->entries, matrix->start, matrix->column};
    rows->value = matrix->value;
    if (wf_is_lone_lane(context))
        return;

    const wf_extent count = wf_sum(context, &wanted->count, ghosts);
    wf_array *origin = wf_array_create(context, &count, sizeof(int64_t));
    wf_halo halo = locate(rows, context, wanted, ghosts, ghost, origin);
    if (halo.index) {
        rows->origin = origin;
        move_rows(rows, &halo, &count);
    } else {
        wf_array_destroy(origin);
        copy_columns(rows, context, matrix->start, NULL);
    }
    wf_halo_destroy(&halo);
}

void wf_lane_rows_fetch(const wf_lane_rows *rows)
{
    if (!rows->origin)
        return;
    const weft_matrix *matrix = rows->matrix;
    wf_graph *now = rows->entry_halo.context->now;
    wf_halo_fetch(now, &rows->fetched, matrix->value);
    WF_RECORD(now, copy_lane_values, wf_variant_of(matrix->type), &rows->pattern.entries,
              WF_ENTRIES_OF(&rows->pattern), .origin = rows->origin, .own_value = matrix->value,
              .fetched = rows->fetched.ghost, .value = rows->value);
}

void wf_lane_rows_destroy(wf_lane_rows *rows)
{
    if (!rows->matrix)
        return;
    wf_halo_buffers_destroy(&rows->fetched);
    wf_halo_destroy(&rows->entry_halo);
    if (rows->origin)
        WF_DESTROY(rows->origin, rows->pattern.start, rows->value);
    if (rows->pattern.column != rows->matrix->column)
        wf_array_destroy(rows->pattern.column);
    weft_matrix_destroy(rows->matrix);
}
