/* The methods see A / 2^exponent, so they get 2^exponent times what is given. It is applied as a
 * plain map, even if it is of a kind that would eliminate rows of its own matrix. */
#include "given.h"

#include "scaled_operator.h"
#include "symmetry.h"

#include <math.h>
#include <stdlib.h>

/* Exponents. Scaling a user's operator takes a pass over a vector, so one near 1 is left alone. */
enum { MOST_UNSCALED = 16, MOST_DRIFT = 24, MOST_IN_FLOAT = 60 };

typedef struct {
    const wf_problem *a;
    const wf_pc_origin *origin;
    wf_preconditioner *inner;   /* built from the source */
    wf_scaled_operator inverse; /* 2^exponent times the given matrix */
    wf_spares spares;
} given;

/* ---- Applying it ---- */

typedef struct {
    const wf_preconditioner *pc;
    double factor;
} scaling;

static void record_inverse(const wf_step_call *call)
{
    const scaling *by = call->arguments;
    const given *self = by->pc->self;
    wf_scaled_operator_multiply(
        &self->inverse, call->graph,
        (wf_product){.alpha = {by->factor, 0}, .x = call->values[0], .y = call->values[1]});
}

static void record_inner(const wf_step_call *call)
{
    const scaling *by = call->arguments;
    const wf_preconditioner *inner = ((const given *)by->pc->self)->inner;
    inner->kind->apply(inner, call->graph, ldexp(by->factor, by->pc->exponent - inner->exponent),
                       call->values[0], call->values[1]);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    given *self = pc->self;
    const weft_matrix *matrix = self->inner ? self->origin->source : self->origin->inverse;
    const wf_product product = {.alpha = {ldexp(factor, pc->exponent), 0}, .x = r, .y = z};
    if (matrix) { /* whose lanes may have other rows than A's */
        const scaling by = {pc, factor};
        const wf_step step = {.record = self->inner ? record_inner : record_inverse,
                              .arguments = &by,
                              .type = pc->vector_type,
                              .vectors = {{"r", NULL, WF_READS, &matrix->cols},
                                          {"z", NULL, WF_WRITES, &matrix->rows}}};
        wf_record_step(graph, &self->spares, &step,
                       (wf_placed[]){{(wf_array *)r, pc->rows}, {z, pc->rows}});
    } else if (self->origin->user) {
        wf_user_operator_record(self->origin->user, graph, product);
    } else {
        wf_record_combination(graph, pc->vector_type, &pc->rows->count, NULL, product);
    }
}

static void apply_with_dots(void *argument, wf_graph *graph, wf_product product)
{
    const wf_preconditioner *pc = argument;
    apply(pc, graph, 1, product.x, product.y);
    product.alpha.re = 1;
    product.x = product.y;
    wf_record_combination(graph, pc->vector_type, &pc->rows->count, NULL, product);
}

/* ---- Its life ---- */

static bool fits_type(const wf_preconditioner *pc, const weft_matrix *inverse)
{
    return pc->type == inverse->type || abs(wf_exponent_of(inverse->largest_value, inverse->type) +
                                            pc->exponent) <= MOST_IN_FLOAT;
}

static void follow_origin(wf_preconditioner *pc)
{
    const given *self = pc->self;
    const wf_preconditioner *inner = self->inner;
    if (self->origin->user)
        pc->layout_version = self->origin->user->layout_version;
    if (!inner)
        return;
    pc->name = inner->name;
    pc->vector_type = inner->vector_type;
    pc->levels = inner->levels;
    pc->ordering = inner->ordering;
    pc->block_size = inner->block_size;
    pc->shift = inner->shift;
    pc->is_unsymmetric = inner->is_unsymmetric;
    pc->layout_version = inner->layout_version + inner->matrix->storage_version;
}

static bool take_inverse(wf_preconditioner *pc, weft_matrix *inverse)
{
    given *self = pc->self;
    if (!wf_exact_operator(inverse) || !fits_type(pc, inverse))
        return false;
    pc->name = "matrix";
    self->inverse = wf_scaled_operator_create(inverse, pc->type, ldexp(1, pc->exponent));
    return true;
}

static bool take_origin(wf_preconditioner *pc)
{
    given *self = pc->self;
    const wf_pc_origin *origin = self->origin;
    const char *choice = pc->options->pc;
    if (origin->inverse)
        return take_inverse(pc, origin->inverse);
    if (origin->user) {
        pc->name = origin->user->given.graph ? "graph" : "callback";
        return true;
    }
    if (origin->source) {
        if (wf_exact_operator(origin->source))
            self->inner =
                wf_preconditioner_create(origin->source, NULL, pc->options, choice, pc->type);
        return self->inner;
    }
    pc->name = "none";
    pc->is_uniform = true;
    return wf_chose(choice, "auto") || wf_chose(choice, "none") ||
           wf_fail(&self->a->context->failure, WEFT_BAD_ARGUMENT,
                   "the option pc needs a matrix to be built from, and pc_matrix is NULL");
}

static bool refresh(wf_preconditioner *pc)
{
    given *self = pc->self;
    weft_matrix *inverse = self->origin->inverse;
    if (inverse && !(fits_type(pc, inverse) && wf_scaled_operator_refresh(&self->inverse)))
        return false;
    if (self->inner &&
        !(wf_exact_operator(self->inner->matrix) && wf_preconditioner_refresh(self->inner)))
        return false;
    follow_origin(pc);
    return true;
}

static void destroy(wf_preconditioner *pc)
{
    given *self = pc->self;
    wf_preconditioner_destroy(self->inner);
    wf_scaled_operator_destroy(&self->inverse);
    wf_spares_destroy(&self->spares);
}

wf_preconditioner *wf_given_pc_create(const wf_problem *a, const wf_pc_origin *origin,
                                      const wf_options *options, weft_type type)
{
    static const wf_preconditioner_kind kind = {.destroy = destroy, .apply = apply};
    weft_context *context = a->context;
    wf_preconditioner *pc = wf_allocate(&context->failure, 1, sizeof *pc);
    given *self = wf_allocate(&context->failure, 1, sizeof *self);
    if (!pc || !self) {
        free(pc);
        free(self);
        return NULL;
    }
    const int exponent = abs(wf_problem_exponent(a)) > MOST_UNSCALED ? wf_problem_exponent(a) : 0;
    *self = (given){.a = a, .origin = origin, .spares = {.context = context}};
    *pc = (wf_preconditioner){.kind = &kind,
                              .self = self,
                              .options = options,
                              .type = type,
                              .vector_type = type,
                              .exponent = exponent,
                              .factor = ldexp(1, -exponent),
                              .rows = a->rows,
                              .block_size = 1};
    if (!take_origin(pc)) {
        wf_preconditioner_destroy(pc);
        return NULL;
    }
    follow_origin(pc);
    if ((origin->inverse || origin->user) && wf_chose(options->ksp, "auto"))
        pc->is_unsymmetric = !wf_map_seems_hermitian(a, type, (wf_map){apply_with_dots, pc});
    return pc;
}

static bool keeps_scaling(const wf_preconditioner *pc)
{
    const given *self = pc->self;
    return abs(wf_problem_exponent(self->a) - pc->exponent) <= MOST_DRIFT;
}

bool wf_given_pc_can_stay(const wf_preconditioner *pc)
{
    const given *self = pc->self;
    return keeps_scaling(pc) && (!self->inner || wf_preconditioner_can_stay(self->inner));
}

bool wf_given_pc_refresh(wf_preconditioner *pc)
{
    return keeps_scaling(pc) && refresh(pc);
}
