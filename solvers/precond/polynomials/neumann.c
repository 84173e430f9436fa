/* Symmetric Gauss-Seidel, M = (I + L D^-1) D (I + D^-1 U), with each triangle's inverse cut to the
 * first terms of its Neumann series, and all multiplied out into one matrix P. Entries are pruned
 * from A and not from P, which therefore stays definite. */
#include "../preconditioner.h"

#include "algebra/derivation.h"
#include "algebra/diagonal.h"
#include "algebra/product.h"
#include "algebra/scaled.h"
#include "algebra/selection.h"
#include "blocks.h"
#include "scaled_operator.h"

#include <float.h>
#include <stdlib.h>

enum { OTHER_STEPS = 8 }; /* besides the two of each degree */

typedef struct {
    wf_block_inverses diagonal;
    weft_vector *d;     /* D^-1, as the algebra takes it */
    weft_matrix **step; /* each derived from A and those before it */
    int steps;
    weft_matrix *p;
    wf_scaled_operator inverse; /* P, for the scaled matrix */
} neumann;

/* After a failure the later steps do nothing, and A stands in as their operand. */
static weft_matrix *keep(const wf_preconditioner *pc, weft_matrix *made)
{
    neumann *self = pc->self;
    self->step[self->steps++] = made;
    return made ? made : pc->matrix;
}

/* I - T + T^2 - ... */
static weft_matrix *series(const wf_preconditioner *pc, int degree, weft_matrix *identity,
                           weft_matrix *t)
{
    const wf_number one = {1, 0}, minus_one = {-1, 0};
    weft_matrix *k = keep(pc, wf_matrix_sum(t->context, one, identity, minus_one, t));
    while (--degree > 0)
        k = keep(pc, wf_matrix_product(t->context, minus_one, t, k, one, identity));
    return k;
}

/* P = (I - D^-1 U + ...) D^-1 (I - L D^-1 + ...) */
static weft_matrix *derive(const wf_preconditioner *pc, int degree, weft_vector *d)
{
    weft_context *context = pc->matrix->context;
    weft_matrix *a =
        keep(pc, wf_matrix_prune(pc->matrix, WEFT_RELATIVE_TO_DIAGONAL, pc->options->drop));
    weft_matrix *identity =
        keep(pc, wf_matrix_diagonal(context, a->type, pc->rows, pc->rows, NULL));
    weft_matrix *l = keep(pc, wf_matrix_part(a, WEFT_STRICT_LOWER));
    weft_matrix *u = keep(pc, wf_matrix_part(a, WEFT_STRICT_UPPER));
    weft_matrix *left = series(pc, degree, identity, keep(pc, wf_matrix_scale(d, u, NULL)));
    weft_matrix *right = series(pc, degree, identity, keep(pc, wf_matrix_scale(NULL, l, d)));
    right = keep(pc, wf_matrix_scale(d, right, NULL));
    return keep(pc,
                wf_matrix_product(context, (wf_number){1, 0}, left, right, (wf_number){0}, NULL));
}

static bool invert_diagonal(wf_preconditioner *pc)
{
    const neumann *self = pc->self;
    pc->bad_row = wf_invert_blocks(&self->diagonal, 1);
    WF_RECORD(pc->matrix->context->now, copy, wf_variant_of(self->d->type), &pc->rows->count,
              .x = self->diagonal.inverse, .y = self->d->values);
    return pc->bad_row < 0;
}

/* Readies P for products. Returns false if it is too large for the preconditioner's type. */
static bool store(wf_preconditioner *pc)
{
    neumann *self = pc->self;
    weft_matrix *p = self->p;
    wf_matrix_measure(p);
    if (wf_failed(p->context) || (pc->type != p->type && p->largest_value / pc->factor > FLT_MAX))
        return false;
    if (!self->inverse.matrix || !wf_scaled_operator_refresh(&self->inverse)) {
        wf_scaled_operator_destroy(&self->inverse);
        self->inverse = wf_scaled_operator_create(p, pc->type, 1 / pc->factor);
    }
    pc->layout_version = p->storage_version;
    return !wf_failed(p->context);
}

static bool create(wf_preconditioner *pc)
{
    neumann *self = pc->self;
    const weft_matrix *a = pc->matrix;
    weft_context *context = a->context;
    const int degree = pc->options->degree ? (int)pc->options->degree : 1;
    self->d = wf_vector_create(context, a->type, pc->rows);
    self->step = wf_allocate(&context->failure, 2 * degree + OTHER_STEPS, sizeof(weft_matrix *));
    self->diagonal = wf_block_inverses_create(a, a->type, 1);
    if (wf_failed(context) || !invert_diagonal(pc))
        return false;
    self->p = derive(pc, degree, self->d);
    return !wf_failed(context) && store(pc);
}

static bool refresh(wf_preconditioner *pc)
{
    const neumann *self = pc->self;
    if (!invert_diagonal(pc))
        return false;
    for (int k = 0; k < self->steps; k++)
        wf_recompute(self->step[k]);
    return store(pc);
}

static void destroy(wf_preconditioner *pc)
{
    neumann *self = pc->self;
    wf_scaled_operator_destroy(&self->inverse);
    while (self->steps > 0)
        weft_matrix_destroy(self->step[--self->steps]);
    free(self->step);
    weft_vector_destroy(self->d);
    wf_block_inverses_destroy(&self->diagonal);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const neumann *self = pc->self;
    wf_scaled_operator_multiply(&self->inverse, graph,
                                (wf_product){.alpha = {factor, 0}, .x = r, .y = z});
}

static bool make(wf_preconditioner *pc)
{
    static const wf_preconditioner_kind kind = {.size = sizeof(neumann),
                                                .create = create,
                                                .refresh = refresh,
                                                .destroy = destroy,
                                                .apply = apply};
    pc->need = "a diagonal without zeros";
    return wf_try_kind(pc, &kind);
}

const wf_named_preconditioner wf_neumann_family[] = {{"neumann", make}, {NULL, NULL}};
