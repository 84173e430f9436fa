#include "product_rows.h"

#include "ordering.h"

enum { FEW_COLUMNS, MANY_COLUMNS, FEW_WORDS, MANY_WORDS, COLLECTING_TIERS };

static const wf_kernel collecting[COLLECTING_TIERS] = {
    WF_KERNEL_collect_few_columns, WF_KERNEL_collect_many_columns, WF_KERNEL_collect_few_words,
    WF_KERNEL_collect_many_words};

static const struct {
    wf_kernel kernel;
    int longest;
} summing[WF_SUMMING_TIERS] = {{WF_KERNEL_sum_short_products, WF_SHORT_SUMS},
                               {WF_KERNEL_sum_medium_products, WF_MEDIUM_SUMS},
                               {WF_KERNEL_sum_long_products, WF_LONG_SUMS}};

static bool is_empty(const weft_context *context, const wf_row_list *rows)
{
    return wf_total(context, &rows->count) == 0;
}

/* Makes room in `left` for all of `rows`, and returns the counter of those that a kernel leaves. */
static wf_array *open_list(weft_context *context, const wf_row_list *rows, wf_row_list *left)
{
    left->row = wf_array_create(context, &rows->count, sizeof(int32_t));
    return wf_array_record(context, sizeof(uint64_t));
}

static void close_list(weft_context *context, wf_array *counter, wf_row_list *left)
{
    wf_array_read_each(context, counter, NULL, left->count.of);
    wf_array_destroy(counter);
}

static void collect(const wf_multiplicands *in, int tier, const wf_row_list *rows,
                    const wf_node_rows *pattern, wf_array *left, wf_array *left_count)
{
    wf_graph_call(in->context->direct,
                  (wf_call){.kernel = collecting[tier], .variant = WF_INDEX, .items = &rows->count},
                  WF_OPERANDS(collect_few_words, WF_MULTIPLICANDS(in, rows),
                              .start = pattern->start, .column = pattern->column, .left = left,
                              .left_count = left_count));
}

/* A thread alone suits short rows of B, if there are rows enough to keep a GPU busy. A GPU's few
 * rows end soonest in the widest teams. */
static int first_tier(const wf_multiplicands *in)
{
    enum { LONGEST_SHORT_RUN = 4, FEW_LONE_PRODUCTS = 24, FEW_ROWS = 20000 };
    const double run = wf_mean_row_length(in->b->matrix),
                 products = wf_mean_row_length(in->a) * run;
    if (in->context->on_gpu && in->a->rows.local < FEW_ROWS)
        return MANY_WORDS;
    if (run <= LONGEST_SHORT_RUN)
        return products <= FEW_LONE_PRODUCTS ? FEW_COLUMNS : MANY_COLUMNS;
    return products <= WF_FEW_PRODUCTS ? FEW_WORDS : MANY_WORDS;
}

/* The rows are visited twice, to count and to fill, so that no memory grows with the products. */
wf_node_rows wf_product_pattern(const wf_multiplicands *in)
{
    weft_context *context = in->context;
    wf_node_rows pattern = {.rows = in->a->rows.count};
    wf_row_list rows[COLLECTING_TIERS + 1] = {0};
    const int first = first_tier(in);
    rows[first].count = pattern.rows;

    pattern.start = wf_counts_create(context, &pattern.rows);
    for (int tier = first; tier < COLLECTING_TIERS && !is_empty(context, &rows[tier]); tier++) {
        wf_array *counter = open_list(context, &rows[tier], &rows[tier + 1]);
        collect(in, tier, &rows[tier], &pattern, rows[tier + 1].row, counter);
        close_list(context, counter, &rows[tier + 1]);
    }
    wf_product_sort *sort = wf_product_sort_create(in, &rows[COLLECTING_TIERS]);
    wf_product_sort_pattern(sort, pattern.start, NULL);

    pattern.entries = wf_scan(context, pattern.start, &pattern.rows);
    pattern.column = wf_array_create(context, &pattern.entries, sizeof(int32_t));
    for (int tier = first; tier < COLLECTING_TIERS && !is_empty(context, &rows[tier]); tier++)
        collect(in, tier, &rows[tier], &pattern, NULL, NULL);
    wf_product_sort_pattern(sort, pattern.start, pattern.column);

    wf_product_sort_destroy(sort);
    for (int tier = 0; tier <= COLLECTING_TIERS; tier++)
        wf_array_destroy(rows[tier].row);
    return pattern;
}

void wf_product_plan_rows(wf_product_plan *plan, const wf_multiplicands *in,
                          const weft_matrix *result)
{
    weft_context *context = in->context;
    int tier = 0;
    while (tier + 1 < WF_SUMMING_TIERS && wf_mean_row_length(result) > summing[tier].longest)
        tier++;
    plan->rows[tier].count = result->rows.count;

    for (; tier < WF_SUMMING_TIERS; tier++) {
        if (result->longest_row <= summing[tier].longest && in->a->longest_row <= WF_LONGEST_WALK)
            return;
        wf_row_list *rows = &plan->rows[tier], *left = rows + 1;
        wf_array *counter = open_list(context, rows, left);
        WF_RECORD(context->direct, list_longer_sums, WF_INDEX, &rows->count, .list = rows->row,
                  .a_start = in->a->start, .start = result->start, .longest = summing[tier].longest,
                  .left = left->row, .left_count = counter);
        close_list(context, counter, left);
    }
    plan->sort = wf_product_sort_create(in, &plan->rows[WF_SUMMING_TIERS]);
    wf_product_sort_reserve(plan->sort);
}

void wf_product_plan_destroy(wf_product_plan *plan)
{
    wf_product_sort_destroy(plan->sort);
    for (int tier = 0; tier <= WF_SUMMING_TIERS; tier++)
        wf_array_destroy(plan->rows[tier].row);
}

void wf_product_values(const wf_product_plan *plan, const wf_multiplicands *in,
                       const wf_product_target *to)
{
    weft_context *context = in->context;
    if (plan->sort)
        wf_array_clear(context, to->value);
    wf_product_sort_values(plan->sort, to);
    for (int tier = 0; tier < WF_SUMMING_TIERS; tier++) {
        const wf_row_list *rows = &plan->rows[tier];
        if (!is_empty(context, rows))
            wf_graph_call(context->direct,
                          (wf_call){.kernel = summing[tier].kernel,
                                    .variant = wf_variant_of(in->a->type),
                                    .items = &rows->count},
                          WF_OPERANDS(sum_short_products, WF_PRODUCT_VALUES(in, rows, to)));
    }
}
