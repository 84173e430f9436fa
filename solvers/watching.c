/* No callback ends a run unless it ends the solve, so none changes an iterate. */
#include "watching.h"

#include "solve.h"

#include <weft/weft_inspect.h>

#include <math.h>

void wf_watchers_destroy(wf_watchers *watchers)
{
    weft_vector_destroy(watchers->x);
    weft_vector_destroy(watchers->residual);
}

weft_status weft_solver_set_monitor(weft_solver *solver,
                                    void (*monitor)(void *data, const weft_progress *), void *data)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    wf_watchers *watchers = &solver->watchers;
    const bool is_monitored = wf_ranks_max(solver->a.context, monitor != NULL);
    if (!wf_failed(solver->a.context)) {
        watchers->is_monitored = is_monitored;
        watchers->monitor = monitor;
        watchers->monitor_data = data;
    }
    solver->is_untouched = true;
    return wf_solver_finish(solver);
}

weft_status weft_solver_set_convergence_test(
    weft_solver *solver, weft_verdict (*test)(void *data, const weft_progress *), void *data)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    const wf_problem *a = &solver->a;
    wf_watchers *watchers = &solver->watchers;
    if (!wf_ranks_same(a->context, test != NULL))
        wf_fail(&a->context->failure, WEFT_BAD_ARGUMENT, "only some ranks have a convergence test");
    if (test && !watchers->x)
        watchers->x = wf_vector_create(a->context, a->type, a->rows);
    if (test && !watchers->residual)
        watchers->residual = wf_vector_create(a->context, a->type, a->rows);
    if (wf_agree(a->context)) {
        watchers->test = test;
        watchers->test_data = data;
    }
    solver->is_untouched = true;
    return wf_solver_finish(solver);
}

/* Products with their vectors, in about a tenth of a second. A clock would give each rank another
 * number. */
static double count_steps_per_pulse(const wf_problem *a, double vectors)
{
    weft_context *context = a->context;
    const double work =
        (double)(a->matrix ? a->matrix->all_entries : 0) + vectors * (double)a->rows->size;
    return (context->on_gpu ? 2e9 : 1.6e7) * (double)wf_all_lanes(context) / (work + 1);
}

static int count_passes_per_pulse(const wf_problem *a)
{
    return (int)fmax(1, fmin(count_steps_per_pulse(a, 8), WF_PASSES_PER_TASK));
}

/* A cycle of GMRES of about a second. A step reads, on average, as many vectors as it has steps. */
static int find_longest_pass(const wf_problem *a)
{
    enum { PULSES = 30, LONGEST = 1 << 20 };
    int steps = 1;
    while (steps < LONGEST && 2 * steps <= PULSES * count_steps_per_pulse(a, 2 * steps))
        steps *= 2;
    return steps;
}

weft_status weft_solver_set_pulse(weft_solver *solver,
                                  bool (*pulse)(void *data, const weft_progress *), void *data)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    wf_watchers *watchers = &solver->watchers;
    const int passes =
        wf_ranks_max(solver->a.context, pulse != NULL) ? count_passes_per_pulse(&solver->a) : 0;
    const int longest_pass = find_longest_pass(&solver->a);
    if (!wf_failed(solver->a.context)) {
        watchers->passes_per_pulse = passes;
        watchers->longest_pass = longest_pass;
        watchers->pulse = pulse;
        watchers->pulse_data = data;
    }
    solver->is_untouched = true;
    return wf_solver_finish(solver);
}

/* ---- Calling them ---- */

typedef struct {
    const wf_watchers *watchers;
    weft_progress progress; /* has vectors only for the test */
    weft_verdict verdict;
} question;

static weft_status call_user(void *argument)
{
    question *asked = argument;
    const wf_watchers *watchers = asked->watchers;
    if (asked->progress.x)
        asked->verdict = watchers->test(watchers->test_data, &asked->progress);
    else if (watchers->monitor)
        watchers->monitor(watchers->monitor_data, &asked->progress);
    return WEFT_OK;
}

static weft_verdict ask(const weft_solver *solver, weft_progress progress)
{
    weft_context *context = solver->a.context;
    question asked = {&solver->watchers, progress, WEFT_GO_ON};
    if (!wf_agree(context))
        return WEFT_GO_ON;
    const int64_t stamp = wf_solver_stamp(solver);
    wf_call_out(context, call_user, &asked);
    if (wf_solver_stamp(solver) != stamp)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "the %s has rearranged a matrix or a vector that the solver is using",
                progress.x ? "convergence test" : "monitor");
    return asked.verdict;
}

static void hear(void *argument, int64_t of_run, double estimate)
{
    const wf_solve *s = argument;
    ask(s->solver, (weft_progress){.iteration = s->result->iterations + of_run,
                                   .residual_norm = estimate,
                                   .b_norm = s->b_norm});
}

void wf_announce_start(wf_solve *s)
{
    if (s->solver->watchers.is_monitored)
        hear(s, 0, s->norm);
}

/* Runs may be short, and the ranks should not meet after each. */
static bool glimpse(void *argument, int64_t of_run, double estimate)
{
    enum { LEAST_ITERATIONS_PER_PASS = 4 };
    wf_solve *s = argument;
    const wf_watchers *watchers = &s->solver->watchers;
    weft_context *context = s->solver->a.context;
    const weft_progress progress = {.iteration = s->result->iterations + of_run,
                                    .residual_norm = estimate,
                                    .b_norm = s->b_norm};
    if (s->is_interrupted || progress.iteration < s->next_pulse)
        return s->is_interrupted;
    s->next_pulse = progress.iteration + LEAST_ITERATIONS_PER_PASS * watchers->passes_per_pulse;
    const bool stops = watchers->pulse && watchers->pulse(watchers->pulse_data, &progress);
    s->is_interrupted = wf_ranks_max(context, stops) && !wf_failed(context);
    return s->is_interrupted;
}

void wf_take_pulse(wf_solve *s)
{
    if (s->solver->watchers.passes_per_pulse)
        glimpse(s, 0, s->norm);
}

/* The test's own calls may have moved its vectors. */
static wf_array *values_of(const wf_solve *s, weft_vector *shown)
{
    const wf_problem *a = &s->solver->a;
    return wf_vector_adopt(shown, "of the convergence test", a->context, a->type, a->rows);
}

/* x is accepted if all ranks accept it, and given up if any gives up. */
static void apply_test(wf_solve *s, int64_t iteration, double norm)
{
    weft_context *context = s->solver->a.context;
    const wf_watchers *watchers = &s->solver->watchers;
    const weft_verdict own = ask(
        s->solver, (weft_progress){iteration, norm, s->b_norm, watchers->x, watchers->residual});
    if (own != WEFT_GO_ON && own != WEFT_ACCEPT && own != WEFT_GIVE_UP)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "the convergence test returned %d, which is not a weft_verdict", (int)own);
    const int64_t worst = wf_ranks_max(context, own == WEFT_GIVE_UP ? 2 : own == WEFT_GO_ON);
    s->verdict = worst == 2 ? WEFT_GIVE_UP : worst == 1 ? WEFT_GO_ON : WEFT_ACCEPT;
}

static bool look(void *argument, int64_t of_run)
{
    wf_solve *s = argument;
    weft_solver *solver = s->solver;
    const int64_t iteration = s->result->iterations + of_run;
    if (iteration % solver->options.test_every != 0)
        return false;
    wf_array *x = values_of(s, solver->watchers.x);
    wf_array *residual = values_of(s, solver->watchers.residual);
    wf_solver_glance(solver, s->x, x);
    wf_null_space_remove(&solver->null_space, x);
    const double norm = wf_find_residual(s, x, residual);
    if (!isfinite(norm))
        return false;
    apply_test(s, iteration, norm);
    s->is_judged = wf_verdict_is_final(s, iteration);
    return s->is_judged;
}

wf_observer wf_observer_of(wf_solve *s)
{
    const wf_watchers *watchers = &s->solver->watchers;
    return (wf_observer){watchers->is_monitored ? hear : NULL,
                         watchers->test ? look : NULL,
                         watchers->passes_per_pulse ? glimpse : NULL,
                         watchers->passes_per_pulse,
                         watchers->longest_pass,
                         s};
}

void wf_judge(wf_solve *s)
{
    const weft_solver *solver = s->solver;
    if (!isfinite(s->norm) || wf_failed(solver->a.context)) {
        s->verdict = WEFT_GO_ON;
    } else if (!solver->watchers.test) {
        s->verdict = s->norm <= s->goal ? WEFT_ACCEPT : WEFT_GO_ON;
    } else if (!s->is_judged) {
        wf_problem_copy(&solver->a, s->x, values_of(s, solver->watchers.x));
        wf_problem_copy(&solver->a, solver->residual, values_of(s, solver->watchers.residual));
        apply_test(s, s->result->iterations, s->norm);
    }
}
