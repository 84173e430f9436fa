/* The one driver, which owns the verdict. Methods only propose: after each of their runs it
 * recomputes b - A x with the user's A, in the user's precision, and decides what follows. */
#include "solver.h"

#include <float.h>
#include <math.h>

enum {
    DEFAULT_ITERATIONS = 10000, /* of each recipe */
    MOST_FRUITLESS_RUNS = 4,
    MOST_FRUITLESS_MIXED_RUNS = 2
};

/* A recurrence has drifted if the true residual is this much larger. */
static const double most_drift = 2;
/* A residual is trusted if rounding can have changed it by no more than this part. */
static const double most_rounding = 0.05;
/* Float that has drifted is kept only if the run still left no more than this of the residual. */
static const double least_mixed_gain = 0.02;
/* A run bears fruit if it leaves this much of the best residual: after trouble, and in a cycle. */
static const double least_gain_after_trouble = 0.9, least_gain_of_cycle = 1 - 1e-6;

typedef struct {
    weft_solver *solver;
    const wf_array *b;
    wf_array *x;
    double b_norm, goal;
    double norm;          /* of the solver's `residual`, b - A x; infinite unless both are finite */
    double best_norm;     /* of the residual of the solver's `best` */
    bool is_last_nearest; /* to the solution, though its residual may not be the best */
    weft_result *result;
} solve;

static weft_context *context_of(const solve *s)
{
    return s->solver->a.context;
}

static void copy(const solve *s, const wf_array *from, wf_array *to)
{
    const wf_problem *a = &s->solver->a;
    WF_RECORD(context_of(s)->now, copy, wf_variant_of(a->type), &a->rows->count, .x = from,
              .y = to);
}

static wf_measure measure(const solve *s, const wf_array *vector, const wf_array *other,
                          double factor)
{
    const wf_problem *a = &s->solver->a;
    return wf_measure_of(context_of(s), a->type, &a->rows->count, vector, other, factor,
                         s->solver->measure);
}

static bool is_trusted(const solve *s, wf_measure found)
{
    const weft_matrix *matrix = s->solver->a.matrix;
    const double epsilon = wf_is_single(matrix->type) ? FLT_EPSILON : DBL_EPSILON;
    const double rounding = epsilon * sqrt((double)matrix->longest_row) * found.other_size;
    return rounding <= most_rounding * fmax(found.norm, s->goal) / s->b_norm;
}

/* With a huge x, as on a singular system, b - A x can round to anything, even to 0. A matrix then
 * has a more exact product; a user's operator is what it computes. */
static void find_residual(solve *s)
{
    const weft_matrix *matrix = s->solver->a.matrix;
    wf_array *residual = s->solver->residual;
    copy(s, s->b, residual);
    wf_problem_multiply(&s->solver->a, context_of(s)->now,
                        (wf_product){.alpha = {-1, 0}, .x = s->x, .beta = {1, 0}, .y = residual});
    wf_measure found = measure(s, residual, s->x, matrix ? matrix->largest_value / s->b_norm : 0);
    if (matrix && found.other_is_finite && !is_trusted(s, found)) {
        wf_record_exact_residual(matrix, s->b, s->x, residual);
        found.norm = measure(s, residual, NULL, 0).norm;
    }
    s->norm = found.other_is_finite && isfinite(found.norm) ? found.norm : INFINITY;
}

static bool has_converged(const solve *s)
{
    return s->norm <= s->goal && isfinite(s->norm) && !wf_failed(context_of(s));
}

static void keep_if_best(solve *s)
{
    if (s->norm < s->best_norm) {
        copy(s, s->x, s->solver->best);
        s->best_norm = s->norm;
    }
}

static void return_to_best(solve *s)
{
    if (s->norm > s->best_norm) {
        copy(s, s->solver->best, s->x);
        find_residual(s);
    }
}

static weft_reason reason_for(wf_stop stop)
{
    switch (stop) {
    case WF_BROKE_DOWN:
        return WEFT_BREAKDOWN;
    case WF_MET_INDEFINITE:
        return WEFT_INDEFINITE;
    case WF_BLEW_UP:
        return WEFT_DIVERGED;
    default:
        return WEFT_STAGNATED;
    }
}

static wf_run_outcome run(solve *s, wf_recipe recipe, bool resume, int64_t limit)
{
    const wf_run_request request = {resume, s->norm, s->goal, limit - s->result->iterations};
    wf_run_outcome outcome = wf_solver_run(s->solver, request, s->x);
    s->result->iterations += outcome.iterations;
    s->result->float_iterations += recipe.is_mixed ? outcome.iterations : 0;
    find_residual(s);
    if (!isfinite(s->norm))
        outcome.stop = WF_BLEW_UP;
    return outcome;
}

/* The iteration by which float must have gained another digit. Healthy methods take about as many
 * iterations for one as a mesh of this size is across, or a few times more at first. */
static int64_t deadline_for(const solve *s, wf_recipe recipe)
{
    const double patience = 100 + 12 * cbrt((double)s->solver->a.rows->size);
    return recipe.is_mixed && (recipe.method->resumes || recipe.method == &wf_minres)
               ? s->result->iterations + (int64_t)patience
               : INT64_MAX;
}

/* Runs a recipe until x is a solution, the iterations reach `limit`, or there is no hope in it. */
static weft_reason follow(solve *s, wf_recipe recipe, int64_t limit)
{
    const bool resumes = recipe.method->resumes;
    int64_t deadline = deadline_for(s, recipe);
    double next_digit = s->norm / 10;
    int fruitless = 0;
    for (bool resume = false; !wf_failed(context_of(s));) {
        const double before = s->norm;
        const wf_run_outcome outcome = run(s, recipe, resume, limit < deadline ? limit : deadline);
        if (has_converged(s))
            return WEFT_CONVERGED;

        const bool is_sound = outcome.stop == WF_CHECK && s->norm <= most_drift * outcome.estimate;
        const bool had_trouble = !is_sound || outcome.estimate <= s->goal;
        const double least_gain = had_trouble ? least_gain_after_trouble : least_gain_of_cycle;
        if (s->norm < least_gain * s->best_norm)
            fruitless = 0;
        else if (had_trouble || !resumes)
            fruitless++;
        keep_if_best(s);
        s->is_last_nearest = is_sound && recipe.method->lowers_error;
        if (s->norm <= most_drift * next_digit) {
            next_digit = s->norm / 10;
            deadline = deadline_for(s, recipe);
        }

        if (outcome.stop == WF_MET_INDEFINITE || outcome.stop == WF_BLEW_UP)
            return reason_for(outcome.stop);
        if (s->result->iterations >= limit)
            return WEFT_ITERATION_LIMIT;
        if (s->result->iterations >= deadline ||
            fruitless >= (recipe.is_mixed ? MOST_FRUITLESS_MIXED_RUNS : MOST_FRUITLESS_RUNS) ||
            (recipe.is_mixed && !is_sound && s->norm > least_mixed_gain * before))
            return reason_for(outcome.stop);
        resume = resumes && is_sound;
    }
    return WEFT_STAGNATED;
}

/* A large max-it is shared, so that raising it never keeps a later method from its turn. */
static int64_t allowance(const weft_solver *solver, const wf_method *method, int64_t left)
{
    const int last = (solver->first_recipe + solver->recipe_count - 1) % solver->recipe_count;
    if (!solver->options.max_it)
        return DEFAULT_ITERATIONS;
    if (left <= DEFAULT_ITERATIONS || method == solver->recipes[last].method)
        return left;
    return left / 2 > DEFAULT_ITERATIONS ? left / 2 : DEFAULT_ITERATIONS;
}

static void describe_recipe(const weft_solver *solver, weft_result *result)
{
    const wf_preconditioner *pc = solver->pc;
    result->ksp = solver->recipes[solver->attempt_recipe].method->name;
    result->pc = pc->name;
    result->ordering = pc->ordering;
    result->block_size = pc->block_size;
    result->shift = pc->shift;
    result->repartitioned = solver->partition.matrix;
}

/* Each recipe starts from the best x so far. */
static weft_reason try_recipes(solve *s)
{
    weft_solver *solver = s->solver;
    int64_t left = solver->options.max_it ? solver->options.max_it : INT64_MAX;
    weft_reason reason = WEFT_STAGNATED;
    keep_if_best(s);
    for (int tried = 0; tried < solver->recipe_count && left > 0 && !wf_failed(context_of(s));
         tried++) {
        const int index = (solver->first_recipe + tried) % solver->recipe_count;
        const wf_recipe recipe = solver->recipes[index];
        const int64_t before = s->result->iterations,
                      allowed = allowance(solver, recipe.method, left);
        return_to_best(s);
        if (!wf_solver_prepare(solver, index))
            continue;
        describe_recipe(solver, s->result);
        reason = follow(s, recipe, allowed > INT64_MAX - before ? INT64_MAX : before + allowed);
        if (reason == WEFT_CONVERGED) {
            solver->first_recipe = index;
            return reason;
        }
        /* Float that was not asked for must not cost an answer that double would reach. */
        if (!recipe.is_mixed || wf_chose(solver->options.precision, "mixed"))
            left -= s->result->iterations - before;
    }
    if (reason != WEFT_ITERATION_LIMIT || !s->is_last_nearest)
        return_to_best(s);
    return reason;
}

static void solve_system(solve *s)
{
    const wf_problem *a = &s->solver->a;
    const wf_options *options = &s->solver->options;
    wf_failure *failure = &a->context->failure;
    s->b_norm = measure(s, s->b, NULL, 0).norm;
    if (!isfinite(s->b_norm)) {
        wf_fail(failure, WEFT_BAD_ARGUMENT, "the right-hand side b, or its norm, is not finite");
        return;
    }
    if (s->b_norm == 0) {
        WF_RECORD(a->context->now, fill, wf_variant_of(a->type), &a->rows->count, .y = s->x);
        return;
    }

    s->goal = fmax(options->rtol * s->b_norm, options->atol);
    find_residual(s);
    if (!isfinite(s->norm))
        wf_fail(failure, WEFT_BAD_ARGUMENT, "the first guess x, or A x, is not finite");
    else if (!has_converged(s))
        s->result->reason = try_recipes(s);
    s->result->residual = s->norm / s->b_norm;
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x,
                              weft_result *result)
{
    if (!solver || !result)
        return wf_refuse("weft_solver_solve: %s is NULL", solver ? "result" : "solver");
    weft_context *context = solver->a.context;
    /* A failed call must never look converged. */
    *result = (weft_result){.reason = WEFT_BREAKDOWN, .ksp = "none", .pc = "none"};
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    if (b && b == x)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "b and x are the same vector");
    solve s = {.solver = solver, .best_norm = INFINITY, .result = result};
    s.b = wf_solver_adopt(solver, 0, b, "b");
    s.x = wf_solver_adopt(solver, 1, x, "x");
    wf_wait(context);
    wf_solver_update(solver);
    if (solver->attempt)
        describe_recipe(solver, result);
    result->setup_seconds = solver->setup_seconds;
    const double began = wf_seconds();
    result->reason = WEFT_CONVERGED;
    if (!wf_failed(context))
        solve_system(&s);
    wf_wait(context);
    const weft_status status = wf_solver_finish(solver);
    if (status != WEFT_OK)
        result->reason = WEFT_BREAKDOWN;
    result->converged = result->reason == WEFT_CONVERGED;
    result->solve_seconds = wf_seconds() - began;
    return status;
}
