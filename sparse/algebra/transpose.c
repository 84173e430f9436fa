#include "transpose.h"

#include "lone_pattern.h"
#include "move.h"
#include "ordering.h"

static const char call_name[] = "weft_matrix_transpose";

static bool has_mirrors(const weft_matrix *a, const wf_extent *entries, wf_array *origin,
                        wf_array *flag)
{
    int is_lopsided = true;
    WF_RECORD(a->context->direct, find_mirrors, WF_INDEX, entries, WF_ROWS_OF(a),
              .row_start = a->start, .column = a->column, .mirror = origin, .is_lopsided = flag);
    wf_array_peek(a->context, flag, sizeof is_lopsided, &is_lopsided);
    return !is_lopsided;
}

/* If the pattern is its own transpose, it also finds the origins. A GPU cannot leave a pass early,
 * so it tries the first entries alone. */
static bool mirrors_itself(const weft_matrix *a, wf_array *origin)
{
    enum { FIRST_TRIED = 256 };
    weft_context *context = a->context;
    if (a->rows.size != a->cols.size)
        return false;
    const wf_extent first = wf_each(context, FIRST_TRIED);
    const bool tries_first = context->on_gpu && a->all_entries > FIRST_TRIED;
    wf_array *flag = wf_array_record(context, sizeof(int));
    const bool mirrors = (!tries_first || has_mirrors(a, &first, origin, flag)) &&
                         has_mirrors(a, &a->entries, origin, flag);
    wf_array_destroy(flag);
    return mirrors;
}

/* See kernels/ops/algebra/transposes.h. */
typedef struct {
    wf_key_form form;
    wf_pairs pairs;
    wf_extent groups;
    wf_array *group_row;
} entry_keys;

static entry_keys create_keys(const weft_matrix *a)
{
    weft_context *context = a->context;
    entry_keys keys = {.form.column_bits = wf_bits_for(a->cols.size), .pairs.count = a->entries};
    const int entry_bits = wf_bits_for(a->all_entries);
    const int spare_bits = 64 - keys.form.column_bits - entry_bits;
    keys.form.row_bits = spare_bits < entry_bits ? spare_bits : entry_bits;
    keys.pairs.key = wf_array_create(context, &a->entries, sizeof(uint64_t));
    keys.groups = wf_blocks(context, &a->entries, (int64_t)1 << keys.form.row_bits);
    keys.group_row = wf_array_create(context, &keys.groups, sizeof(int32_t));
    WF_RECORD(context->direct, key_by_column, WF_INDEX, &a->entries, WF_ROWS_OF(a),
              .column = a->column, .form = keys.form, .key = keys.pairs.key,
              .group_row = keys.group_row);
    return keys;
}

/* The sort is stable, so the new rows come out in order. */
static weft_matrix *sort_by_column(const weft_matrix *a, wf_array *origin)
{
    weft_context *context = a->context;
    weft_matrix *result = wf_matrix_create_split(context, a->type, &a->cols, &a->rows);
    if (!result)
        return NULL;
    entry_keys keys = create_keys(a);
    wf_pairs_order(context, &keys.pairs, keys.form.column_bits);

    const wf_extent starts = wf_plus(context, &a->cols.count, 1);
    wf_node_rows pattern = {.rows = a->cols.count, .entries = a->entries};
    pattern.start = wf_array_create(context, &starts, sizeof(int64_t));
    pattern.column = wf_array_create(context, &a->entries, sizeof(int32_t));
    WF_RECORD(context->direct, start_transposed_rows, WF_INDEX, &starts, .entries = &a->entries,
              .form = keys.form, .key = keys.pairs.key, .start = pattern.start);
    WF_RECORD(context->direct, place_transposed_entries, WF_INDEX, &a->entries, .form = keys.form,
              .key = keys.pairs.key, .groups = &keys.groups, .group_row = keys.group_row,
              WF_ROWS_OF(a), .column = pattern.column, .origin = origin);
    WF_DESTROY(keys.pairs.key, keys.group_row);
    wf_adopt_pattern(result, &pattern);
    return result;
}

static weft_matrix *transpose_on_lone_lane(weft_matrix *a, bool conjugates)
{
    weft_context *context = a->context;
    if (!wf_can_draw(context, &a->entries, call_name))
        return NULL;
    wf_array *origin = wf_array_create(context, &a->entries, sizeof(int32_t));
    weft_matrix *result =
        mirrors_itself(a, origin) ? wf_matrix_create_sharing(a) : sort_by_column(a, origin);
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
