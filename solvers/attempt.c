/* The method sees A / 2^exponent, as its preconditioner does, and r / 2^r_exponent. Scaling by
 * powers of two is exact, and keeps every square and every float in range whatever the user's
 * units. */
#include "attempt.h"

#include "scaled_operator.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_RESTART = 30, LEAST_HISTORY = 64 /* more iterations than a loop body holds */ };

/* Growth of the residual that counts as blowing up. */
static const double most_growth = 1e30;

typedef struct {
    wf_progress progress;
    double history[];
} logbook;

struct wf_attempt {
    wf_recipe recipe;
    const wf_problem *a;
    const wf_preconditioner *pc; /* which has A's scaling and the method's type */
    int64_t storage_version, layout_version;
    bool uses_pc_product;
    int r_exponent;
    wf_scaled_operator scaled; /* if A is a matrix, and the product not the preconditioner's */
    wf_array *whole;           /* r or u on all rows, if the method sees only some */
    wf_system system;
    void *self;
    wf_graph *loop;

    wf_observer observer; /* of the run */
    int history;
    logbook *log;  /* the host's copy of the system's `progress` */
    int64_t heard; /* iterations */

    /* Made for the first observer that looks, or that glimpses within a pass. */
    wf_graph *watched_loop;
    wf_array *glanced, *glanced_whole;
};

static void multiply(void *self, wf_graph *graph, wf_product product)
{
    const wf_attempt *attempt = self;
    const wf_preconditioner *pc = attempt->pc;
    if (attempt->uses_pc_product) {
        pc->kind->multiply(pc, graph, product);
    } else if (attempt->scaled.matrix) {
        product.alpha.re = 1;
        wf_scaled_operator_multiply(&attempt->scaled, graph, product);
    } else {
        product.alpha.re = pc->factor;
        wf_problem_multiply(attempt->a, graph, product);
    }
}

static void precondition(void *self, wf_graph *graph, wf_product product)
{
    const wf_preconditioner *pc = ((const wf_attempt *)self)->pc;
    pc->kind->apply(pc, graph, 1, product.x, product.y);
}

static int64_t log_size(int history)
{
    return (int64_t)(sizeof(logbook) + (size_t)history * sizeof(double));
}

static void set_up_system(wf_attempt *attempt)
{
    const wf_preconditioner *pc = attempt->pc;
    const wf_problem *a = attempt->a;
    weft_context *context = a->context;
    const int64_t restart = pc->options->restart ? pc->options->restart : DEFAULT_RESTART;
    const bool is_only_a_map = pc->kind->multiply && !attempt->uses_pc_product;
    const wf_layout *rows = is_only_a_map ? a->rows : pc->rows;
    wf_system *system = &attempt->system;
    *system = (wf_system){.context = context,
                          .rows = &rows->count,
                          .type = pc->vector_type,
                          .variant = wf_variant_of(pc->vector_type),
                          .restart = (int)fmax(1, fmin((double)restart, (double)rows->size)),
                          .a = {multiply, attempt},
                          .most_groups = 1};
    if (is_only_a_map || (!pc->is_uniform && !pc->diagonal))
        system->preconditioner = (wf_map){precondition, attempt};
    else if (!pc->is_uniform)
        system->m = pc->diagonal;
    if (attempt->uses_pc_product && pc->kind->reduce)
        attempt->whole = wf_array_create(context, &a->rows->count, wf_size_of(pc->vector_type));
    else if (a->matrix && !attempt->uses_pc_product)
        attempt->scaled = wf_scaled_operator_create(a->matrix, system->type, pc->factor);
    system->r = wf_system_vector(system);
    system->u = wf_system_vector(system);
    attempt->history = system->restart > LEAST_HISTORY ? system->restart : LEAST_HISTORY;
    system->progress = wf_system_records(system, 1, log_size(attempt->history));
    attempt->log = wf_allocate(&context->failure, 1, log_size(attempt->history));
}

static wf_graph *record_loop(wf_attempt *attempt)
{
    wf_system *system = &attempt->system;
    wf_graph *loop = wf_graph_create_loop(
        system->context, system->progress, system->most_groups,
        wf_chose(attempt->pc->options->executor, "dataflow") ? WF_DATAFLOW : WF_FUSED);
    do {
        if (attempt->self)
            attempt->recipe.method->iterate(attempt->self, system, loop);
        wf_system_end_step(loop, system);
    } while (!wf_graph_end_iteration(loop));
    wf_graph_close(loop);
    return loop;
}

static bool can_multiply(const wf_problem *a)
{
    return !a->matrix || wf_exact_operator(a->matrix);
}

wf_attempt *wf_attempt_create(const wf_problem *a, const wf_preconditioner *pc, wf_recipe recipe,
                              bool is_outdated)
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
                            .layout_version = pc->layout_version,
                            .uses_pc_product = pc->kind->multiply && !is_outdated};
    set_up_system(attempt);

    wf_system *system = &attempt->system;
    attempt->self = wf_allocate(&context->failure, 1, (int64_t)recipe.method->size);
    if (attempt->self)
        recipe.method->create(attempt->self, system);
    attempt->loop = record_loop(attempt);

    if (wf_agree(context))
        return attempt;
    wf_attempt_destroy(attempt);
    return NULL;
}

bool wf_attempt_refresh(wf_attempt *attempt)
{
    const wf_problem *a = attempt->a;
    return can_multiply(a) && attempt->storage_version == wf_problem_layout_version(a) &&
           attempt->layout_version == attempt->pc->layout_version &&
           (!attempt->scaled.matrix || wf_scaled_operator_refresh(&attempt->scaled));
}

void wf_attempt_destroy(wf_attempt *attempt)
{
    if (!attempt)
        return;
    wf_graph_destroy(attempt->loop);
    wf_graph_destroy(attempt->watched_loop);
    wf_system_release(&attempt->system);
    wf_scaled_operator_destroy(&attempt->scaled);
    wf_array_destroy(attempt->whole);
    free(attempt->log);
    free(attempt->self);
    free(attempt);
}

/* ---- Following a run ---- */

static void set_progress(const wf_attempt *attempt, wf_progress progress)
{
    weft_context *context = attempt->a->context;
    const wf_extent once = wf_each(context, 1);
    WF_RECORD(context->now, start_progress, WF_INDEX, &once, .initial = progress,
              .progress = attempt->system.progress);
}

static double users_norm(const wf_attempt *attempt, double square)
{
    return ldexp(sqrt(square), attempt->r_exponent);
}

/* Reads the run's progress, and passes on the estimates that are new. */
static wf_progress catch_up(wf_attempt *attempt)
{
    const wf_observer *observer = &attempt->observer;
    const logbook *log = attempt->log;
    if (!wf_array_peek(attempt->a->context, attempt->system.progress,
                       log_size(observer->hear ? attempt->history : 0), attempt->log))
        return (wf_progress){.stop = WF_CHECK};
    for (; observer->hear && attempt->heard < log->progress.iterations; attempt->heard++)
        observer->hear(observer->data, attempt->heard + 1,
                       users_norm(attempt, log->history[attempt->heard % attempt->history]));
    return log->progress;
}

static void show_glimpse(wf_attempt *attempt, wf_progress progress)
{
    const wf_observer *observer = &attempt->observer;
    if (observer->glimpse && observer->glimpse(observer->data, progress.iterations,
                                               users_norm(attempt, progress.estimate))) {
        progress.limit = 0; /* so that the method ends as it would at max-it */
        set_progress(attempt, progress);
    }
}

static void show_step(void *argument)
{
    wf_attempt *attempt = *(wf_attempt **)argument;
    const wf_observer *observer = &attempt->observer;
    wf_progress progress = catch_up(attempt);
    if (observer->look && observer->look(observer->data, progress.iterations)) {
        progress.stop = WF_CHECK;
        set_progress(attempt, progress);
    } else if (progress.stop == WF_RUNNING) {
        show_glimpse(attempt, progress);
    }
}

static void record_showing(void *self, wf_graph *loop)
{
    wf_graph_call_back(loop, show_step, (void *)&self, sizeof self);
}

/* The same iterations, with a callback after each. */
static wf_graph *watched_loop(wf_attempt *attempt)
{
    wf_system *system = &attempt->system;
    if (attempt->watched_loop)
        return attempt->watched_loop;
    attempt->glanced = wf_system_vector(system);
    if (attempt->whole)
        attempt->glanced_whole =
            wf_system_keep(system, wf_array_create(system->context, &attempt->a->rows->count,
                                                   wf_size_of(system->type)));
    system->after_step = record_showing;
    attempt->watched_loop = record_loop(attempt);
    wf_agree(system->context);
    return attempt->watched_loop;
}

/* A listener gets the loop's body one pass at a time, which leaves the run as it would be. */
static wf_progress iterate(wf_attempt *attempt)
{
    const wf_observer *observer = &attempt->observer;
    const bool is_pass_long = observer->glimpse && attempt->recipe.method->has_cycles &&
                              attempt->system.restart > observer->longest_pass;
    wf_graph *loop = observer->look || is_pass_long ? watched_loop(attempt) : attempt->loop;
    const int passes = observer->hear && !observer->look ? 1
                       : observer->glimpse               ? observer->passes
                                                         : WF_ALL_PASSES;
    for (;;) {
        wf_graph_repeat(loop, passes);
        const wf_progress progress = catch_up(attempt);
        if (progress.stop != WF_RUNNING)
            return progress;
        show_glimpse(attempt, progress);
    }
}

/* ---- A run ---- */

/* How far a recurrence is trusted to fall before the true residual replaces it. A method that
 * resumes loses nothing by an early replacement (Sleijpen and van der Vorst, Computing
 * 56, 1996). */
static double trusted_drop(const wf_attempt *attempt)
{
    if (attempt->system.type != attempt->a->type)
        return attempt->recipe.method->resumes ? 1e-1 : 1e-4;
    return wf_is_single(attempt->system.type) ? 1e-5 : 1e-12;
}

static wf_progress stopping_test(const wf_attempt *attempt, wf_run_request request)
{
    const double norm = ldexp(request.residual_norm, -attempt->r_exponent);
    return (wf_progress){.history = request.observer.hear ? attempt->history : 0,
                         .least = request.least_iterations,
                         .limit = request.most_iterations,
                         .estimate = pow(norm, 2),
                         .peak = pow(norm, 2),
                         .goal = pow(ldexp(request.goal, -attempt->r_exponent), 2),
                         .drop = pow(trusted_drop(attempt), 2),
                         .ceiling = pow(most_growth * norm, 2)};
}

/* x += u, which `whole`, unless NULL, first extends to all rows. */
static void add_correction(const wf_attempt *attempt, const wf_array *u, wf_array *whole,
                           wf_array *x)
{
    const wf_problem *a = attempt->a;
    const wf_preconditioner *pc = attempt->pc;
    if (whole)
        pc->kind->expand(pc, a->context->now, u, whole);
    WF_RECORD(a->context->now, correct, wf_mixed_variant(a->type, pc->vector_type), &a->rows->count,
              .exponent = attempt->r_exponent - pc->exponent, .u = whole ? whole : u, .x = x);
}

wf_run_outcome wf_attempt_run(wf_attempt *attempt, wf_run_request request, const wf_array *residual,
                              wf_array *x)
{
    const wf_method *method = attempt->recipe.method;
    const wf_system *system = &attempt->system;
    const wf_preconditioner *pc = attempt->pc;
    wf_graph *now = system->context->now;
    wf_array *whole = attempt->whole;
    if (!request.resume)
        attempt->r_exponent = wf_exponent_of(request.residual_norm, WEFT_DOUBLE);
    attempt->observer = request.observer;
    attempt->heard = 0;

    set_progress(attempt, stopping_test(attempt, request));
    WF_RECORD(now, convert, wf_mixed_variant(attempt->a->type, pc->vector_type),
              &attempt->a->rows->count, .factor = ldexp(1, -attempt->r_exponent), .x = residual,
              .y = whole ? whole : system->r);
    if (whole)
        pc->kind->reduce(pc, now, 1, whole, system->r);
    method->start(attempt->self, system, request.resume);
    const wf_progress progress = iterate(attempt);
    if (method->finish)
        method->finish(attempt->self, system);
    add_correction(attempt, system->u, whole, x);
    return (wf_run_outcome){(wf_stop)progress.stop, progress.iterations,
                            users_norm(attempt, progress.estimate)};
}

/* Expanding uses up what reducing has left in the preconditioner, so that is done again. */
void wf_attempt_glance(wf_attempt *attempt, wf_array *x)
{
    const wf_method *method = attempt->recipe.method;
    const wf_system *system = &attempt->system;
    const wf_preconditioner *pc = attempt->pc;
    if (method->glance)
        method->glance(attempt->self, system, attempt->glanced);
    add_correction(attempt, method->glance ? attempt->glanced : system->u, attempt->glanced_whole,
                   x);
    if (attempt->whole)
        pc->kind->reduce(pc, system->context->now, 1, attempt->whole, attempt->glanced);
}
