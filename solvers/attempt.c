/* The method sees A / 2^exponent, as its preconditioner does, and r / 2^r_exponent. Scaling by
 * powers of two is exact, and keeps every square and every float in range whatever the user's
 * units. */
#include "attempt.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_RESTART = 30 };

/* Growth of the residual that counts as blowing up. */
static const double most_growth = 1e30;

struct wf_attempt {
    wf_recipe recipe;
    const wf_problem *a;
    const wf_preconditioner *pc; /* which has A's scaling and the method's type */
    int64_t storage_version, layout_version;
    int r_exponent;
    wf_operator narrowed;
    wf_array *whole; /* r or u on all rows, if the method sees only some */
    wf_system system;
    void *self;
    wf_graph *loop;
};

static void multiply(void *self, wf_graph *graph, wf_product product)
{
    const wf_attempt *attempt = self;
    const wf_preconditioner *pc = attempt->pc;
    if (pc->kind->multiply) {
        pc->kind->multiply(pc, graph, product);
        return;
    }
    const bool is_narrowed = attempt->recipe.is_mixed;
    product.alpha.re = is_narrowed ? 1 : pc->factor;
    if (is_narrowed)
        wf_record_product(graph, &attempt->narrowed, product);
    else
        wf_problem_multiply(attempt->a, graph, product);
}

static void precondition(void *self, wf_graph *graph, wf_product product)
{
    const wf_preconditioner *pc = ((const wf_attempt *)self)->pc;
    pc->kind->apply(pc, graph, 1, product.x, product.y);
}

static void set_up_system(wf_attempt *attempt)
{
    const wf_preconditioner *pc = attempt->pc;
    const wf_problem *a = attempt->a;
    weft_context *context = a->context;
    const int64_t restart = pc->options->restart ? pc->options->restart : DEFAULT_RESTART;
    wf_system *system = &attempt->system;
    *system = (wf_system){.context = context,
                          .rows = &pc->rows->count,
                          .type = pc->type,
                          .variant = wf_variant_of(pc->type),
                          .restart = (int)fmax(1, fmin((double)restart, (double)pc->rows->size)),
                          .a = {multiply, attempt},
                          .m = pc->is_uniform ? NULL : pc->diagonal,
                          .most_groups = 1};
    if (!pc->is_uniform && !pc->diagonal)
        system->preconditioner = (wf_map){precondition, attempt};
    if (pc->kind->reduce)
        attempt->whole = wf_array_create(context, &a->rows->count, wf_size_of(pc->type));
    else if (attempt->recipe.is_mixed && !pc->kind->multiply)
        attempt->narrowed = wf_operator_narrow(wf_exact_operator(a->matrix), pc->factor);
    system->r = wf_system_vector(system);
    system->u = wf_system_vector(system);
    system->progress = wf_system_records(system, 1, sizeof(wf_progress));
}

static bool can_multiply(const wf_problem *a)
{
    return !a->matrix || wf_exact_operator(a->matrix);
}

wf_attempt *wf_attempt_create(const wf_problem *a, const wf_preconditioner *pc, wf_recipe recipe)
{
    weft_context *context = a->context;
    wf_attempt *attempt =
        can_multiply(a) ? wf_allocate(&context->failure, 1, sizeof *attempt) : NULL;
    if (!attempt)
        return NULL;
    *attempt = (wf_attempt){.recipe = recipe,
                            .a = a,
                            .pc = pc,
                            .storage_version = wf_problem_layout_version(a),
                            .layout_version = pc->layout_version};
    set_up_system(attempt);

    wf_system *system = &attempt->system;
    attempt->self = wf_allocate(&context->failure, 1, (int64_t)recipe.method->size);
    if (attempt->self)
        recipe.method->create(attempt->self, system);
    attempt->loop =
        wf_graph_create_loop(context, system->progress, system->most_groups,
                             wf_chose(pc->options->executor, "dataflow") ? WF_DATAFLOW : WF_FUSED);
    do
        if (attempt->self)
            recipe.method->iterate(attempt->self, system, attempt->loop);
    while (!wf_graph_end_iteration(attempt->loop));
    wf_graph_close(attempt->loop);

    if (wf_agree(context))
        return attempt;
    wf_attempt_destroy(attempt);
    return NULL;
}

bool wf_attempt_refresh(wf_attempt *attempt)
{
    const wf_preconditioner *pc = attempt->pc;
    const wf_problem *a = attempt->a;
    if (!can_multiply(a) || attempt->storage_version != wf_problem_layout_version(a) ||
        attempt->layout_version != pc->layout_version)
        return false;
    if (attempt->narrowed.matrix)
        wf_operator_renarrow(&attempt->narrowed, wf_exact_operator(a->matrix), pc->factor);
    return true;
}

void wf_attempt_destroy(wf_attempt *attempt)
{
    if (!attempt)
        return;
    wf_graph_destroy(attempt->loop);
    wf_system_release(&attempt->system);
    wf_operator_destroy(&attempt->narrowed);
    wf_array_destroy(attempt->whole);
    free(attempt->self);
    free(attempt);
}

/* How far a recurrence is trusted to fall before the true residual replaces it. A method that
 * resumes loses nothing by an early replacement (Sleijpen and van der Vorst, Computing
 * 56, 1996). */
static double trusted_drop(const wf_attempt *attempt)
{
    if (attempt->recipe.is_mixed)
        return attempt->recipe.method->resumes ? 1e-1 : 1e-4;
    return wf_is_single(attempt->system.type) ? 1e-5 : 1e-12;
}

static wf_progress stopping_test(const wf_attempt *attempt, wf_run_request request)
{
    const double norm = ldexp(request.residual_norm, -attempt->r_exponent);
    return (wf_progress){.limit = request.most_iterations,
                         .estimate = pow(norm, 2),
                         .peak = pow(norm, 2),
                         .goal = pow(ldexp(request.goal, -attempt->r_exponent), 2),
                         .drop = pow(trusted_drop(attempt), 2),
                         .ceiling = pow(most_growth * norm, 2)};
}

wf_run_outcome wf_attempt_run(wf_attempt *attempt, wf_run_request request, const wf_array *residual,
                              wf_array *x)
{
    const wf_method *method = attempt->recipe.method;
    const wf_system *system = &attempt->system;
    const wf_preconditioner *pc = attempt->pc;
    weft_context *context = system->context;
    const wf_extent *rows = &attempt->a->rows->count;
    const wf_variant mixing = wf_mixed_variant(attempt->a->type, pc->type);
    wf_array *whole = attempt->whole;
    if (!request.resume)
        attempt->r_exponent = wf_exponent_of(request.residual_norm, WEFT_DOUBLE);

    const wf_extent once = wf_each(context, 1);
    WF_RECORD(context->now, start_progress, WF_INDEX, &once,
              .initial = stopping_test(attempt, request), .progress = system->progress);
    WF_RECORD(context->now, convert, mixing, rows, .factor = ldexp(1, -attempt->r_exponent),
              .x = residual, .y = whole ? whole : system->r);
    if (whole)
        pc->kind->reduce(pc, context->now, 1, whole, system->r);
    method->start(attempt->self, system, request.resume);
    wf_graph_repeat(attempt->loop);

    wf_progress progress = {0};
    wf_array_peek(context, system->progress, sizeof progress, &progress);
    if (method->finish)
        method->finish(attempt->self, system);
    if (whole)
        pc->kind->expand(pc, context->now, system->u, whole);
    WF_RECORD(context->now, correct, mixing, rows, .exponent = attempt->r_exponent - pc->exponent,
              .u = whole ? whole : system->u, .x = x);
    return (wf_run_outcome){(wf_stop)progress.stop, progress.iterations,
                            ldexp(sqrt(progress.estimate), attempt->r_exponent)};
}
