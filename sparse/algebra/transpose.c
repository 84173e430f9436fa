#include "transpose.h"

#include "lone_pattern.h"
#include "move.h"
#include "ordering.h"

static const char call_name[] = "weft_matrix_transpose";

/* Fills in each entry's row. If the pattern is its own transpose, it also finds the origins. */
static bool mirrors_itself(const weft_matrix *a, wf_array *row, wf_array *origin)
{
    weft_context *context = a->context;
    const bool is_square = a->rows.size == a->cols.size;
    int is_lopsided = true;
    wf_array *flag = wf_array_record(context, sizeof is_lopsided);
    WF_RECORD(context->direct, find_mirrors, WF_INDEX, &a->entries, WF_ROWS_OF(a),
              .row_start = a->start, .column = a->column, .is_square = is_square, .row = row,
              .mirror = origin, .is_lopsided = flag);
    if (is_square)
        wf_array_peek(context, flag, sizeof is_lopsided, &is_lopsided);
    wf_array_destroy(flag);
    return !is_lopsided;
}

/* The sort is stable, so the new rows come out in order. */
static weft_matrix *sort_by_column(const weft_matrix *a, const wf_array *row, wf_array *origin)
{
    weft_context *context = a->context;
    weft_matrix *result = wf_matrix_create_split(context, a->type, &a->cols, &a->rows);
    if (!result)
        return NULL;
    wf_pairs keys = {.count = a->entries};
    keys.key = wf_array_create(context, &a->entries, sizeof(uint64_t));
    WF_RECORD(context->direct, key_by_column, WF_INDEX, &a->entries, .column = a->column,
              .key = keys.key);
    wf_pairs_order(context, &keys, wf_bits_for(a->cols.size));

    const wf_extent starts = wf_plus(context, &a->cols.count, 1);
    wf_node_rows pattern = {.rows = a->cols.count, .entries = a->entries};
    pattern.start = wf_array_create(context, &starts, sizeof(int64_t));
    pattern.column = wf_array_create(context, &a->entries, sizeof(int32_t));
    WF_RECORD(context->direct, start_transposed_rows, WF_INDEX, &starts, .entries = &a->entries,
              .key = keys.key, .start = pattern.start);
    WF_RECORD(context->direct, place_transposed_entries, WF_INDEX, &a->entries, .key = keys.key,
              .row = row, .column = pattern.column, .origin = origin);
    wf_pairs_destroy(&keys);
    wf_adopt_pattern(result, &pattern);
    return result;
}

static weft_matrix *transpose_on_lone_lane(weft_matrix *a, bool conjugates)
{
    weft_context *context = a->context;
    if (!wf_can_draw(context, &a->entries, call_name))
        return NULL;
    wf_array *row = wf_array_create(context, &a->entries, sizeof(int32_t));
    wf_array *origin = wf_array_create(context, &a->entries, sizeof(int32_t));
    weft_matrix *result = mirrors_itself(a, row, origin) ? wf_matrix_create_sharing(a)
                                                         : sort_by_column(a, row, origin);
    wf_array_destroy(row);
    return wf_draw_values(result, a, &(wf_drawing){.origin = origin, .conjugates = conjugates},
                          call_name);
}

weft_matrix *wf_matrix_transpose(weft_matrix *a, weft_transposition how)
{
    if (!a)
        return NULL;
    const bool swaps = how != WEFT_AS_IS;
    if (swaps && wf_is_lone_lane(a->context))
        return transpose_on_lone_lane(a, how == WEFT_CONJUGATE_TRANSPOSE);
    return wf_matrix_move(&(wf_move){call_name, a, how, .rows = swaps ? &a->cols : &a->rows,
                                     .cols = swaps ? &a->rows : &a->cols});
}
