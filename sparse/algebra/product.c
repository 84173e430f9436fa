/* alpha A X + beta Y, of which a sum is the case with no A. A lane computes the rows that it has of
 * the first operand, from copies of the rows that it needs of the others. */
#include "product.h"

#include "assembly.h"
#include "derivation.h"
#include "lone_pattern.h"
#include "product_masks.h"
#include "product_rows.h"
#include "union.h"

#include <stdlib.h>

typedef struct {
    weft_context *context;
    wf_number alpha, beta;
    weft_matrix *a;
    wf_lane_rows x, y;
    wf_multiplicands factors;
    wf_product_plan plan;
    wf_product_masks masks;
    wf_union terms;
    wf_array *column; /* a product's as global numbers, unless its own are */
} combination;

static const wf_array *global_columns(const combination *c, const weft_matrix *result)
{
    return c->column ? c->column : result->column;
}

/* Masks cost more than they save if the values are computed only once. */
static void prepare(void *self, const weft_matrix *result)
{
    combination *c = self;
    if (c->a && !c->plan.sort)
        wf_product_masks_create(&c->masks, &c->factors, result, global_columns(c, result));
}

static void multiply(const combination *c, weft_matrix *result)
{
    const wf_product_target to = {c->alpha, result->start, global_columns(c, result),
                                  result->value};
    if (c->masks.kind == WF_NO_MASKS)
        wf_product_values(&c->plan, &c->factors, &to);
    else
        wf_product_masks_values(&c->masks, &c->factors, &to);
}

static void compute(void *self, weft_matrix *result)
{
    const combination *c = self;
    wf_lane_rows_fetch(&c->x);
    wf_lane_rows_fetch(&c->y);
    if (c->a)
        multiply(c, result);
    if (!c->a || c->y.matrix)
        wf_union_add(&c->terms, c->alpha, c->a ? NULL : c->x.value, c->beta, c->y.value, result);
}

static void destroy(void *self)
{
    combination *c = self;
    wf_array_destroy(c->column);
    wf_union_destroy(&c->terms);
    wf_product_masks_destroy(&c->masks);
    wf_product_plan_destroy(&c->plan);
    wf_lane_rows_destroy(&c->x);
    wf_lane_rows_destroy(&c->y);
    weft_matrix_destroy(c->a);
    free(c);
}

static wf_node_rows find_pattern(combination *c)
{
    if (!c->a)
        return wf_unite(c->context, &c->x.pattern, c->y.matrix ? &c->y.pattern : &c->x.pattern,
                        &c->terms);
    const wf_node_rows product = wf_product_pattern(&c->factors);
    if (!c->y.matrix)
        return product;
    const wf_node_rows both = wf_unite(c->context, &product, &c->y.pattern, &c->terms);
    WF_DESTROY(product.start, product.column);
    return both;
}

/* On several lanes, the assembly numbers the ghosts. It takes the starts, not the columns. */
static void assemble_pattern(weft_matrix *result, const wf_node_rows *pattern)
{
    weft_context *context = result->context;
    const wf_extent all = wf_each(context, result->cols.size);
    wf_array *global = wf_array_create(context, &pattern->entries, sizeof(int64_t));
    WF_RECORD(context->direct, export_columns, WF_INDEX, &pattern->entries,
              .column = pattern->column, .own = &all, .global = global);
    wf_assemble_pattern(result, &pattern->entries, pattern->start, global);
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
        assemble_pattern(result, &pattern);
        if (c->a)
            c->column = pattern.column;
        else
            wf_array_destroy(pattern.column);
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
    weft_matrix *result = wf_matrix_create_split(context, x->type, rows,
                                                 rows->size == x->cols.size ? rows : &x->cols);
    combination *c = result ? wf_allocate(&context->failure, 1, sizeof *c) : NULL;
    if (!c) {
        weft_matrix_destroy(result);
        return NULL;
    }
    c->context = context;
    c->alpha = first.factor;
    c->beta = second.factor;
    c->a = a ? wf_matrix_retain(a) : NULL;
    c->factors = (wf_multiplicands){context, a, &c->x};
    plan(c, x, second.matrix, result);
    wf_derive(result, (wf_derivation){name, compute, destroy, c, .prepare = prepare});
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
