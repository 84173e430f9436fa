#include "union.h"

#include "ordering.h"

static wf_array *copy_and_compare(weft_context *context, const wf_extent *count, int64_t size,
                                  const wf_array *x, const wf_array *y, wf_array *differ)
{
    wf_extent words = {{0}};
    FOR_LANES (lane, context)
        words.of[lane] = count->of[lane] * size / (int64_t)sizeof(uint32_t);
    wf_array *copy = wf_array_create(context, count, size);
    WF_RECORD(context->direct, copy_and_compare, WF_INDEX, &words, .x = x, .y = y, .copy = copy,
              .differ = differ);
    return copy;
}

/* Terms often have one pattern, as a mass and a stiffness matrix do. If so, it gives a copy. */
static bool copy_if_alike(weft_context *context, const wf_node_rows *x, const wf_node_rows *y,
                          wf_node_rows *copy)
{
    FOR_LANES (lane, context)
        if (x->entries.of[lane] != y->entries.of[lane])
            return false;
    const wf_extent starts = wf_plus(context, &x->rows, 1);
    wf_array *on_lanes = wf_array_record(context, sizeof(uint64_t));
    *copy = *x;
    copy->start = copy_and_compare(context, &starts, sizeof(int64_t), x->start, y->start, on_lanes);
    copy->column =
        copy_and_compare(context, &x->entries, sizeof(int32_t), x->column, y->column, on_lanes);
    wf_extent differ = {{0}};
    wf_array_read_each(context, on_lanes, NULL, differ.of);
    wf_array_destroy(on_lanes);
    if (wf_total(context, &differ) == 0)
        return true;
    WF_DESTROY(copy->start, copy->column);
    return false;
}

static wf_node_rows merge(weft_context *context, const wf_node_rows *x, const wf_node_rows *y,
                          wf_union *plan)
{
    wf_graph *direct = context->direct;
    const wf_extent given = wf_sum(context, &x->entries, &y->entries);
    const wf_extent with_end = wf_plus(context, &given, 1); /* where the last rows may start */
    const wf_extent pieces = wf_blocks(context, &with_end, WF_PIECE_SIZE);
    plan->items = wf_scaled(context, &pieces, WF_PIECE_SIZE);
    plan->pieces = wf_array_create(context, &pieces, sizeof(wf_merged_piece));
    plan->before = wf_counts_create(context, &pieces);
    WF_RECORD(direct, merge_piece, WF_INDEX, &pieces, .rows = &x->rows, .x_start = x->start,
              .x_column = x->column, .y_start = y->start, .y_column = y->column,
              .pieces = plan->pieces, .length = plan->before);

    const wf_extent starts = wf_plus(context, &x->rows, 1);
    wf_node_rows both = {.rows = x->rows, .entries = wf_scan(context, plan->before, &pieces)};
    both.start = wf_array_create(context, &starts, sizeof(int64_t));
    both.column = wf_array_create(context, &both.entries, sizeof(int32_t));
    WF_RECORD(direct, start_united_rows, WF_INDEX, &starts, .x_start = x->start,
              .y_start = y->start, .pieces = plan->pieces, .before = plan->before,
              .start = both.start);
    WF_RECORD(direct, unite_columns, WF_INDEX, &plan->items, .pieces = plan->pieces,
              .before = plan->before, .x_column = x->column, .y_column = y->column,
              .column = both.column);
    return both;
}

wf_node_rows wf_unite(weft_context *context, const wf_node_rows *x, const wf_node_rows *y,
                      wf_union *plan)
{
    wf_node_rows copy;
    *plan = (wf_union){.items = x->entries};
    return copy_if_alike(context, x, y, &copy) ? copy : merge(context, x, y, plan);
}

void wf_union_destroy(wf_union *plan)
{
    WF_DESTROY(plan->pieces, plan->before);
}

void wf_union_add(const wf_union *plan, wf_number alpha, const wf_array *x, wf_number beta,
                  const wf_array *y, weft_matrix *result)
{
    wf_graph *direct = result->context->direct;
    const wf_variant variant = wf_variant_of(result->type);
    if (plan->pieces)
        WF_RECORD(direct, add_merged_terms, variant, &plan->items, .pieces = plan->pieces,
                  .before = plan->before, .alpha = alpha, .x = x, .beta = beta, .y = y,
                  .value = result->value);
    else
        WF_RECORD(direct, add_alike_terms, variant, &plan->items, .alpha = alpha, .x = x,
                  .beta = beta, .y = y, .value = result->value);
}
