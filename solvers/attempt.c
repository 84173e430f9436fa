/* The method sees A / 2^a_exponent and r / 2^r_exponent. Scaling by powers of two is exact, and
 * keeps every square and every float in range whatever the user's units. */
#include "attempt.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_RESTART = 30 };

/* Growth of the residual that counts as blowing up. */
static const double most_growth = 1e30;

struct wf_attempt {
    wf_recipe recipe;
    wf_variant mixing; /* between the user's type and the method's */
    int a_exponent, r_exponent;
    wf_operator narrowed;
    const wf_operator *a;
    double a_factor;
    wf_system system;
    void *self;
    wf_graph *loop;
};

int wf_exponent_of(double size, weft_type type)
{
    const int most = (wf_is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    int exponent = 0;
    (void)frexp(size, &exponent);
    return (int)fmax(-most, fmin(most, exponent));
}

static void multiply(void *self, wf_graph *graph, wf_product product)
{
    const wf_attempt *attempt = self;
    product.alpha.re = attempt->a_factor;
    wf_record_product(graph, attempt->a, product);
}

static void set_up_system(wf_attempt *attempt, const wf_operator *exact,
                          const wf_preconditioner *preconditioner, const wf_options *options)
{
    const weft_matrix *matrix = exact->matrix;
    const weft_type type = attempt->recipe.is_mixed ? wf_single_of(matrix->type) : matrix->type;
    const int64_t restart = options->restart ? options->restart : DEFAULT_RESTART;
    attempt->mixing = wf_mixed_variant(matrix->type, type);
    attempt->a_exponent = wf_exponent_of(matrix->largest_value, matrix->type);

    wf_system *system = &attempt->system;
    *system = (wf_system){.context = matrix->context,
                          .rows = &matrix->rows.count,
                          .type = type,
                          .variant = wf_variant_of(type),
                          .restart = (int)fmax(1, fmin((double)restart, (double)matrix->rows.size)),
                          .a = {multiply, attempt},
                          .most_groups = 1};
    attempt->a = exact;
    attempt->a_factor = ldexp(1, -attempt->a_exponent);
    if (attempt->recipe.is_mixed) {
        attempt->narrowed = wf_operator_narrow(exact, attempt->a_factor);
        attempt->a = &attempt->narrowed;
        attempt->a_factor = 1;
    }
    if (!preconditioner->is_uniform) {
        wf_array *m = wf_system_vector(system);
        WF_RECORD(matrix->context->now, convert, attempt->mixing, system->rows,
                  .factor = ldexp(1, attempt->a_exponent), .x = preconditioner->diagonal, .y = m);
        system->m = m;
    }
    system->r = wf_system_vector(system);
    system->u = wf_system_vector(system);
    system->progress = wf_system_records(system, 1, sizeof(wf_progress));
}

wf_attempt *wf_attempt_create(weft_matrix *matrix, const wf_preconditioner *preconditioner,
                              const wf_options *options, wf_recipe recipe)
{
    weft_context *context = matrix->context;
    const wf_operator *exact = wf_exact_operator(matrix);
    wf_attempt *attempt = exact ? wf_allocate(&context->failure, 1, sizeof *attempt) : NULL;
    if (!attempt)
        return NULL;
    attempt->recipe = recipe;
    set_up_system(attempt, exact, preconditioner, options);

    wf_system *system = &attempt->system;
    attempt->self = wf_allocate(&context->failure, 1, (int64_t)recipe.method->size);
    if (attempt->self)
        recipe.method->create(attempt->self, system);
    attempt->loop =
        wf_graph_create_loop(context, system->progress, system->most_groups,
                             wf_chose(options->executor, "dataflow") ? WF_DATAFLOW : WF_FUSED);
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

void wf_attempt_destroy(wf_attempt *attempt)
{
    if (!attempt)
        return;
    wf_graph_destroy(attempt->loop);
    wf_system_release(&attempt->system);
    wf_operator_destroy(&attempt->narrowed);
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
    weft_context *context = system->context;
    if (!request.resume)
        attempt->r_exponent = wf_exponent_of(request.residual_norm, WEFT_DOUBLE);

    const wf_extent once = wf_each(context, 1);
    WF_RECORD(context->now, start_progress, WF_INDEX, &once,
              .initial = stopping_test(attempt, request), .progress = system->progress);
    WF_RECORD(context->now, convert, attempt->mixing, system->rows,
              .factor = ldexp(1, -attempt->r_exponent), .x = residual, .y = system->r);
    method->start(attempt->self, system, request.resume);
    wf_graph_repeat(attempt->loop);

    wf_progress progress = {0};
    wf_array_peek(context, system->progress, sizeof progress, &progress);
    if (method->finish)
        method->finish(attempt->self, system);
    WF_RECORD(context->now, correct, attempt->mixing, system->rows,
              .exponent = attempt->r_exponent - attempt->a_exponent, .u = system->u, .x = x);
    return (wf_run_outcome){(wf_stop)progress.stop, progress.iterations,
                            ldexp(sqrt(progress.estimate), attempt->r_exponent)};
}
