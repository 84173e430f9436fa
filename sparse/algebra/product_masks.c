#include "product_masks.h"

#include "budget.h"
#include "ordering.h"

enum {
    SPARE_BYTES = 4096,          /* for padding, and the scratch of a scan */
    MOST_MASKS_PER_ENTRY = 4,    /* of the result */
    FEWEST_PRODUCTS_PER_MASK = 3 /* on average; a team spends a step on each mask that has any */
};

#define MASKED(in, mask_)                                                                          \
    .a_start = (in)->a->start, .a_column = (in)->a->column, .b_start = (in)->b->pattern.start,     \
    .mask = (mask_)

static bool fits_32_bits(const weft_context *context, const wf_extent *entries)
{
    FOR_LANES (lane, context)
        if (entries->of[lane] > UINT32_MAX)
            return false;
    return true;
}

/* Whether the option `memory` leaves that much for each of the lanes' items, and a little more. */
static bool has_room(const weft_context *context, const wf_extent *items, int64_t bytes)
{
    return wf_total(context, items) * bytes + (int64_t)context->lanes * SPARE_BYTES <=
           wf_budget_left(context);
}

static wf_array *fill(const wf_multiplicands *in, const weft_matrix *result, const wf_array *column,
                      const wf_array *mask_start, const wf_extent *count)
{
    wf_array *mask = wf_array_create(in->context, count, sizeof(uint32_t));
    WF_RECORD(in->context->direct, fill_masks, WF_INDEX, &in->a->entries, WF_ROWS_OF(in->a),
              .a_column = in->a->column, .b_start = in->b->pattern.start,
              .b_column = in->b->pattern.column, .c_start = result->start, .column = column,
              .mask_start = mask_start, .mask = mask);
    return mask;
}

static void plan_short_rows(wf_product_masks *masks, const wf_multiplicands *in,
                            const weft_matrix *result, const wf_array *column)
{
    weft_context *context = in->context;
    const wf_extent *rows = &in->a->rows.count;
    const wf_extent items = wf_sum(context, rows, &in->a->entries);
    if (!has_room(context, &items, sizeof(int64_t) + sizeof(wf_masked_run)))
        return;
    wf_array *mask = fill(in, result, column, in->a->start, &in->a->entries);
    wf_array *run_start = wf_counts_create(context, rows);
    WF_RECORD(context->direct, count_new_runs, WF_INDEX, rows, MASKED(in, mask),
              .count = run_start);
    const wf_extent runs = wf_scan(context, run_start, rows);
    masks->kind = WF_SHORT_ROWS;
    masks->rows = wf_array_create(context, rows, sizeof(wf_short_row));
    masks->runs = wf_array_create(context, &runs, sizeof(wf_masked_run));
    WF_RECORD(context->direct, share_runs, WF_INDEX, rows, MASKED(in, mask), .run_start = run_start,
              .rows = masks->rows, .runs = masks->runs);
    WF_DESTROY(mask, run_start);
}

static bool would_pay(const wf_multiplicands *in, const weft_matrix *result, int64_t masks)
{
    const weft_context *context = in->context;
    const wf_node_rows *b = &in->b->pattern;
    const double products = (double)wf_total(context, &in->a->entries) *
                            (double)wf_total(context, &b->entries) /
                            (double)(wf_total(context, &b->rows) + 1);
    return masks <= MOST_MASKS_PER_ENTRY * wf_total(context, &result->entries) &&
           FEWEST_PRODUCTS_PER_MASK * (double)masks <= products;
}

static void plan_any_rows(wf_product_masks *masks, const wf_multiplicands *in,
                          const weft_matrix *result, const wf_array *column)
{
    weft_context *context = in->context;
    const wf_extent *rows = &in->a->rows.count;
    if (!fits_32_bits(context, &result->entries) || !has_room(context, rows, 2 * sizeof(int64_t)))
        return;
    masks->mask_start = wf_counts_create(context, rows);
    WF_RECORD(context->direct, count_masks, WF_INDEX, rows, .a_start = in->a->start,
              .start = result->start, .count = masks->mask_start);
    const wf_extent count = wf_scan(context, masks->mask_start, rows);
    if (would_pay(in, result, wf_total(context, &count)) && fits_32_bits(context, &count) &&
        has_room(context, &count, sizeof(uint32_t))) {
        masks->kind = WF_ANY_ROWS;
        masks->mask = fill(in, result, column, masks->mask_start, &count);
    }
}

void wf_product_masks_create(wf_product_masks *masks, const wf_multiplicands *in,
                             const weft_matrix *result, const wf_array *column)
{
    weft_context *context = in->context;
    if (!fits_32_bits(context, &in->a->entries) || !fits_32_bits(context, &in->b->pattern.entries))
        return;
    if (result->longest_row <= WF_MASK_SIZE)
        plan_short_rows(masks, in, result, column);
    else
        plan_any_rows(masks, in, result, column);
    if (!wf_wait(context) || masks->kind == WF_NO_MASKS)
        wf_product_masks_destroy(masks);
}

void wf_product_masks_destroy(wf_product_masks *masks)
{
    WF_DESTROY(masks->rows, masks->runs, masks->mask_start, masks->mask);
    *masks = (wf_product_masks){0};
}

#define MASKED_VALUES(in, to)                                                                      \
    .alpha = (to)->alpha, .a_value = (in)->a->value, .b_value = (in)->b->value,                    \
    .start = (to)->start, .value = (to)->value

void wf_product_masks_values(const wf_product_masks *masks, const wf_multiplicands *in,
                             const wf_product_target *to)
{
    wf_graph *direct = in->context->direct;
    const wf_variant variant = wf_variant_of(in->a->type);
    const wf_extent *rows = &in->a->rows.count;
    if (masks->kind == WF_SHORT_ROWS)
        WF_RECORD(direct, scatter_by_masks, variant, rows, .a_start = in->a->start,
                  .rows = masks->rows, .runs = masks->runs, MASKED_VALUES(in, to));
    else
        WF_RECORD(direct, gather_by_masks, variant, rows, MASKED(in, masks->mask),
                  .mask_start = masks->mask_start, .b_entries = &in->b->pattern.entries,
                  MASKED_VALUES(in, to));
}
