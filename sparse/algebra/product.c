/* alpha A X + beta Y, of which a sum is the case with no A. A lane computes the rows that it has of
 * the first operand, from copies of the rows that it needs of the others. */
#include "product.h"

#include "assembly.h"
#include "derivation.h"
#include "lone_pattern.h"
#include "product_rows.h"

#include <stdlib.h>

typedef struct {
    weft_context *context;
    wf_number alpha, beta;
    weft_matrix *a;
    wf_lane_rows x, y;
    wf_multiplicands factors;
    wf_product_plan plan;
    wf_array *column; /* the result's as global numbers, unless its own are */
} combination;

static void compute(void *self, weft_matrix *result)
{
    const combination *c = self;
    const wf_array *column = c->column ? c->column : result->column;
    wf_lane_rows_fetch(&c->x);
    wf_lane_rows_fetch(&c->y);
    if (c->a)
        wf_product_values(&c->plan, &c->factors,
                          &(wf_product_target){c->alpha, result->start, column, result->value});
    if (c->a && !c->y.matrix)
        return;
    WF_RECORD(c->context->direct, add_matrix_terms, wf_variant_of(result->type), &result->entries,
              WF_ROWS_OF(result), .column = column, .alpha = c->alpha,
              .x_start = c->a ? NULL : c->x.pattern.start, .x_column = c->x.pattern.column,
              .x_value = c->x.value, .beta = c->beta, .y_start = c->y.pattern.start,
              .y_column = c->y.pattern.column, .y_value = c->y.value, .value = result->value);
}

static void destroy(void *self)
{
    combination *c = self;
    wf_array_destroy(c->column);
    wf_product_plan_destroy(&c->plan);
    wf_lane_rows_destroy(&c->x);
    wf_lane_rows_destroy(&c->y);
    weft_matrix_destroy(c->a);
    free(c);
}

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

static wf_node_rows interleave(weft_context *context, const wf_node_rows *x, const wf_node_rows *y)
{
    wf_graph *direct = context->direct;
    wf_array *new_before = wf_counts_create(context, &y->entries);
    WF_RECORD(direct, mark_new_columns, WF_INDEX, &y->entries, WF_ENTRIES_OF(y),
              .y_column = y->column, .x_start = x->start, .x_column = x->column,
              .is_new = new_before);
    const wf_extent added = wf_scan(context, new_before, &y->entries);
    const wf_extent starts = wf_plus(context, &x->rows, 1);
    wf_node_rows both = {.rows = x->rows, .entries = wf_sum(context, &x->entries, &added)};
    both.start = wf_array_create(context, &starts, sizeof(int64_t));
    both.column = wf_array_create(context, &both.entries, sizeof(int32_t));
    WF_RECORD(direct, start_united_rows, WF_INDEX, &starts, .x_start = x->start,
              .y_start = y->start, .new_before = new_before, .start = both.start);
    WF_RECORD(direct, place_old_columns, WF_INDEX, &x->entries, WF_ENTRIES_OF(x),
              .x_column = x->column, .y_start = y->start, .y_column = y->column,
              .new_before = new_before, .column = both.column);
    WF_RECORD(direct, place_new_columns, WF_INDEX, &y->entries, WF_ENTRIES_OF(y),
              .y_column = y->column, .x_start = x->start, .x_column = x->column,
              .new_before = new_before, .column = both.column);
    wf_array_destroy(new_before);
    return both;
}

static wf_node_rows unite(weft_context *context, const wf_node_rows *x, const wf_node_rows *y)
{
    wf_node_rows copy;
    return copy_if_alike(context, x, y, &copy) ? copy : interleave(context, x, y);
}

static wf_node_rows find_pattern(const combination *c)
{
    if (!c->a)
        return unite(c->context, &c->x.pattern, c->y.matrix ? &c->y.pattern : &c->x.pattern);
    const wf_node_rows product = wf_product_pattern(&c->factors);
    if (!c->y.matrix)
        return product;
    const wf_node_rows both = unite(c->context, &product, &c->y.pattern);
    WF_DESTROY(product.start, product.column);
    return both;
}

/* On several lanes, the assembly numbers the ghosts. It takes the starts, not the columns. */
static void assemble_pattern(weft_matrix *result, const wf_node_rows *pattern)
{
    weft_context *context = result->context;
    const wf_extent all = wf_each(context, result->cols.size);
    wf_given given = {.form = {true, 0}, .rows = pattern->rows, .entries = pattern->entries};
    given.row = pattern->start;
    given.column = wf_array_create(context, &given.entries, sizeof(int64_t));
    given.value = wf_array_zeros(context, &given.entries, wf_size_of(result->type));
    WF_RECORD(context->now, export_columns, WF_INDEX, &given.entries, .column = pattern->column,
              .own = &all, .global = given.column);
    wf_assemble_rows(result, &given);
}

static void plan(combination *c, weft_matrix *x, weft_matrix *y, weft_matrix *result)
{
    weft_context *context = c->context;
    const wf_extent none = {{0}};
    if (c->a)
        wf_lane_rows_plan(&c->x, context, x, &c->a->cols, &c->a->ghosts, c->a->ghost);
    else
        wf_lane_rows_plan(&c->x, context, x, &result->rows, &none, NULL);
    if (y)
        wf_lane_rows_plan(&c->y, context, y, &result->rows, &none, NULL);

    const wf_node_rows pattern = find_pattern(c);
    if (wf_is_lone_lane(context)) {
        wf_adopt_pattern(result, &pattern);
    } else {
        c->column = pattern.column;
        assemble_pattern(result, &pattern);
    }
    if (c->a)
        wf_product_plan_rows(&c->plan, &c->factors, result);
}

typedef struct {
    wf_number factor;
    weft_matrix *matrix;
} term;

static weft_matrix *combine(weft_context *context, const char *name, weft_matrix *a, term first,
                            term second)
{
    if (wf_failed(context))
        return NULL;
    if (!first.matrix) {
        first = second;
        second.matrix = NULL;
    }
    weft_matrix *x = first.matrix;
    const wf_layout *rows = a ? &a->rows : &x->rows;
    if (x->cols.size > INT32_MAX)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "%s: the result would have %lld columns, and may have %d", name,
                (long long)x->cols.size, INT32_MAX);
    weft_matrix *result = wf_matrix_create(context, x->type, rows->local, x->cols.size);
    combination *c = result ? wf_allocate(&context->failure, 1, sizeof *c) : NULL;
    if (!c) {
        weft_matrix_destroy(result);
        return NULL;
    }
    result->rows = *rows;
    if (rows->size == x->cols.size)
        result->cols = *rows;
    c->context = context;
    c->alpha = first.factor;
    c->beta = second.factor;
    c->a = a ? wf_matrix_retain(a) : NULL;
    c->factors = (wf_multiplicands){context, a, &c->x};
    plan(c, x, second.matrix, result);
    wf_derive(result,
              (wf_derivation){.name = name, .compute = compute, .destroy = destroy, .self = c});
    if (!wf_failed(context))
        return result;
    weft_matrix_destroy(result);
    return NULL;
}

weft_matrix *wf_matrix_product(weft_context *context, wf_number alpha, weft_matrix *a,
                               weft_matrix *b, wf_number beta, weft_matrix *d)
{
    return combine(context, "weft_matrix_product", a, (term){alpha, b}, (term){beta, d});
}

weft_matrix *wf_matrix_sum(weft_context *context, wf_number alpha, weft_matrix *a, wf_number beta,
                           weft_matrix *b)
{
    return combine(context, "weft_matrix_sum", NULL, (term){alpha, a}, (term){beta, b});
}
