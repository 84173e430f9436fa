/* The one driver, which owns the verdict. Methods only propose: after each of their runs it
 * recomputes b - A x with the user's A, in the user's precision, and decides what follows. */
#include "solve.h"

#include <math.h>

enum {
    DEFAULT_ITERATIONS = 10000, /* of each recipe */
    MOST_FRUITLESS_RUNS = 4,
    MOST_FRUITLESS_MIXED_RUNS = 2,
    MOST_CYCLES_FOR_A_DIGIT = 60,
    INDEFINITE_SLOWDOWN = 16
};

/* A recurrence has drifted if the true residual is this much larger. */
static const double most_drift = 2;
/* Float that has drifted is kept only if the run still left no more than this of the residual. */
static const double least_mixed_gain = 0.02;
/* A run bears fruit if it leaves this much of the best residual: after trouble, and in a cycle. */
static const double least_gain_after_trouble = 0.9, least_gain_of_cycle = 1 - 1e-6;

static weft_context *context_of(const wf_solve *s)
{
    return s->solver->a.context;
}

static void find_residual(wf_solve *s)
{
    s->norm = wf_find_residual(s, s->x, s->solver->residual);
}

/* Nothing can improve on a residual of 0, whatever min-it or the caller's test would want. */
static bool has_ended(const wf_solve *s)
{
    return !wf_failed(context_of(s)) &&
           (wf_verdict_is_final(s, s->result->iterations) || s->norm == 0);
}

static weft_reason ending_of(const wf_solve *s)
{
    if (!s->solver->watchers.test || s->verdict == WEFT_GO_ON)
        return WEFT_CONVERGED;
    return s->verdict == WEFT_ACCEPT ? WEFT_ACCEPTED : WEFT_STOPPED;
}

static bool is_success(weft_reason reason)
{
    return reason == WEFT_CONVERGED || reason == WEFT_ACCEPTED;
}

static void keep_if_best(wf_solve *s)
{
    if (s->norm < s->best_norm) {
        wf_problem_copy(&s->solver->a, s->x, s->solver->best);
        s->best_norm = s->norm;
    }
}

static void return_to_best(wf_solve *s)
{
    if (s->norm > s->best_norm) {
        wf_problem_copy(&s->solver->a, s->solver->best, s->x);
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

static bool iterates_in_float(const weft_solver *solver)
{
    return solver->pc->vector_type != solver->a.type;
}

static wf_run_outcome run(wf_solve *s, bool resume, int64_t limit)
{
    const int64_t done = s->result->iterations;
    const wf_run_request request = {resume,       s->norm,
                                    s->goal,      s->solver->options.min_it - done,
                                    limit - done, wf_observer_of(s)};
    wf_run_outcome outcome = wf_solver_run(s->solver, request, s->x);
    s->result->iterations += outcome.iterations;
    s->result->float_iterations += iterates_in_float(s->solver) ? outcome.iterations : 0;
    wf_null_space_remove(&s->solver->null_space, s->x);
    find_residual(s);
    wf_judge(s);
    if (!isfinite(s->norm))
        outcome.stop = WF_BLEW_UP;
    return outcome;
}

/* The iterations in which a method should gain a digit. Healthy ones take about as many as a mesh
 * of this size is across, or a few times more at first. A cycle of multigrid costs as much as
 * several. */
static double usual_patience(const weft_solver *solver)
{
    return (100 + 12 * cbrt((double)solver->a.rows->size)) / (solver->pc->levels > 1 ? 4 : 1);
}

/* Where multigrid works, its rate does not depend on the size, and only CG gains unseen. On an
 * indefinite system MINRES gains in bursts, and it loses its Krylov space whenever it is stopped.
 */
static double patience_with_tentative(const wf_solve *s, wf_recipe recipe)
{
    double patience = usual_patience(s->solver);
    if (recipe.method->lowers_error)
        return patience;
    if (s->solver->pc->levels > 1)
        patience = fmin(patience, MOST_CYCLES_FOR_A_DIGIT);
    const bool expects_indefinite =
        s->solver->seems_indefinite || !wf_chose(s->solver->options.ksp, "auto");
    const bool is_slow = expects_indefinite && recipe.method->needs_hermitian && !recipe.is_mixed;
    return is_slow ? INDEFINITE_SLOWDOWN * patience : patience;
}

/* The iteration by which a tentative choice, or float, must have gained another digit. */
static int64_t deadline_for(const wf_solve *s, wf_recipe recipe)
{
    const int64_t done = s->result->iterations;
    if (s->solver->ladder.rungs[recipe.rung].is_tentative)
        return done + (int64_t)patience_with_tentative(s, recipe);
    if (recipe.is_mixed && !recipe.method->has_cycles)
        return done + (int64_t)usual_patience(s->solver);
    return INT64_MAX;
}

/* Runs a recipe until x is a solution, the iterations reach `limit`, or there is no hope in it. */
static weft_reason follow(wf_solve *s, wf_recipe recipe, int64_t limit)
{
    const bool resumes = recipe.method->resumes;
    int64_t deadline = deadline_for(s, recipe);
    double next_digit = s->norm / 10;
    int fruitless = 0;
    for (bool resume = false; !wf_failed(context_of(s));) {
        const double before = s->norm;
        const wf_run_outcome outcome = run(s, resume, limit < deadline ? limit : deadline);
        if (has_ended(s))
            return ending_of(s);

        const bool is_sound = outcome.stop == WF_CHECK && s->norm <= most_drift * outcome.estimate;
        const bool had_trouble = !is_sound || outcome.estimate <= s->goal;
        const double least_gain = had_trouble ? least_gain_after_trouble : least_gain_of_cycle;
        /* Eliminating rows can raise the residual at first, so cycles may gain and not beat the
         * best. */
        if (s->norm < least_gain * s->best_norm)
            fruitless = 0;
        else if (had_trouble || (!resumes && s->norm >= least_gain * before))
            fruitless++;
        keep_if_best(s);
        s->is_last_nearest = is_sound && recipe.method->lowers_error;
        if (s->norm <= most_drift * next_digit) {
            next_digit = s->norm / 10;
            deadline = deadline_for(s, recipe);
        }

        wf_take_pulse(s);
        if (s->is_interrupted || outcome.stop == WF_MET_INDEFINITE || outcome.stop == WF_BLEW_UP)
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
static int64_t allowance(const weft_solver *solver, wf_recipe recipe, int64_t left)
{
    const int last = (solver->first_recipe + solver->recipe_count - 1) % solver->recipe_count;
    if (!solver->options.max_it)
        return DEFAULT_ITERATIONS;
    if (left <= DEFAULT_ITERATIONS || (recipe.method == solver->recipes[last].method &&
                                       recipe.rung == solver->recipes[last].rung))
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

/* An x that only min-it held back is a solution once the method can do no more. */
static weft_reason follow_prepared(wf_solve *s, int64_t limit)
{
    weft_solver *solver = s->solver;
    const wf_recipe recipe = solver->recipes[solver->attempt_recipe];
    const int64_t before = s->result->iterations;
    describe_recipe(solver, s->result);
    weft_reason reason = follow(s, recipe, limit);
    if (s->verdict == WEFT_ACCEPT)
        reason = ending_of(s);
    else if (s->is_interrupted && !has_ended(s))
        reason = WEFT_INTERRUPTED;
    wf_account_add(&solver->account, "%s+%s%s: %s after %lld", s->result->ksp, s->result->pc,
                   recipe.is_mixed ? " (mixed)" : "", weft_reason_name(reason),
                   (long long)(s->result->iterations - before));
    return reason;
}

/* A preconditioner that was kept past new values gets half of the iterations, and is refreshed if
 * those do not suffice. */
static weft_reason try_recipe(wf_solve *s, int index, int64_t allowed)
{
    weft_solver *solver = s->solver;
    const int64_t before = s->result->iterations;
    const int64_t limit = allowed > INT64_MAX - before ? INT64_MAX : before + allowed;
    if (wf_solver_is_stale(solver)) {
        const weft_reason reason = follow_prepared(s, limit - (limit - before) / 2);
        if (is_success(reason) || reason == WEFT_STOPPED || s->is_interrupted ||
            wf_failed(context_of(s)))
            return reason;
        wf_solver_refresh_preconditioner(solver);
        if (s->result->iterations >= limit || !wf_solver_prepare(solver, index))
            return reason;
        if (!s->is_last_nearest || !isfinite(s->norm))
            return_to_best(s);
    }
    return follow_prepared(s, limit);
}

/* Threshold factors may take seconds to make, and cannot help with a tolerance that is finer than
 * the precision. */
static bool is_worth_making(wf_solve *s, wf_recipe recipe)
{
    weft_solver *solver = s->solver;
    if (solver->ladder.rungs[recipe.rung].fill == 0 || recipe.rung == solver->pc_rung)
        return true;
    if (!s->is_down_to_rounding && wf_is_down_to_rounding(s)) {
        s->is_down_to_rounding = true;
        wf_account_add(&solver->account, "rounding in A x could account for the residual");
    }
    return !s->is_down_to_rounding;
}

/* Each recipe starts from the best x so far. */
static weft_reason try_recipes(wf_solve *s)
{
    weft_solver *solver = s->solver;
    int64_t left = solver->options.max_it ? solver->options.max_it : INT64_MAX;
    keep_if_best(s);
    wf_take_pulse(s);
    weft_reason reason = s->is_interrupted ? WEFT_INTERRUPTED : WEFT_STAGNATED;
    for (int tried = 0; tried < solver->recipe_count && left > 0 && !s->is_interrupted &&
                        !wf_failed(context_of(s));
         tried++) {
        const int index = (solver->first_recipe + tried) % solver->recipe_count;
        const wf_recipe recipe = solver->recipes[index];
        const int64_t before = s->result->iterations;
        return_to_best(s);
        if (!is_worth_making(s, recipe) || !wf_solver_prepare(solver, index))
            continue;
        reason = try_recipe(s, index, allowance(solver, recipe, left));
        solver->seems_indefinite |= reason == WEFT_INDEFINITE;
        if (is_success(reason))
            solver->first_recipe = index;
        if (is_success(reason) || reason == WEFT_STOPPED)
            return reason;
        if (!recipe.is_mixed || wf_counts_float(&solver->options))
            left -= s->result->iterations - before;
    }
    if ((reason != WEFT_ITERATION_LIMIT && !s->is_interrupted) || !s->is_last_nearest)
        return_to_best(s);
    return reason;
}

/* All ranks find such a fault at once, so it costs the solver nothing that it has set up. */
static void refuse_vector(const wf_solve *s, const char *what)
{
    s->solver->is_untouched = wf_agree(context_of(s));
    wf_fail(&context_of(s)->failure, WEFT_BAD_ARGUMENT, "%s is not finite", what);
}

/* Leaves x where the iterations start, with its residual. */
static void make_first_guess(wf_solve *s)
{
    weft_solver *solver = s->solver;
    const wf_problem *a = &solver->a;
    if (s->b_norm == 0 || wf_chose(solver->options.guess, "zero")) {
        wf_problem_fill(a, 0, s->x);
        wf_problem_copy(a, s->b_norm == 0 ? s->x : s->b, solver->residual);
        s->norm = s->b_norm;
        return;
    }
    find_residual(s);
    if (!isfinite(s->norm)) {
        refuse_vector(s, "the first guess x, or A x,");
        return;
    }
    wf_project_guess(s);
    if (solver->null_space.count > 0) {
        wf_null_space_remove(&solver->null_space, s->x);
        find_residual(s);
    }
}

static double relative_residual(const wf_solve *s)
{
    return s->b_norm > 0 ? s->norm / s->b_norm : 0;
}

static void solve_system(wf_solve *s)
{
    const wf_options *options = &s->solver->options;
    weft_result *result = s->result;
    s->b_norm = wf_solver_norm(s->solver, s->b);
    if (!isfinite(s->b_norm)) {
        refuse_vector(s, "the right-hand side b, or its norm,");
        return;
    }
    if (s->b_norm > 0)
        wf_make_consistent(s);
    if (!s->solver->watchers.test)
        s->goal = fmax(options->rtol * s->b_norm, options->atol);
    make_first_guess(s);
    if (wf_failed(context_of(s)))
        return;

    result->b_norm = s->b_norm;
    result->initial_residual = relative_residual(s);
    wf_announce_start(s);
    wf_judge(s);
    result->reason = has_ended(s) ? ending_of(s) : try_recipes(s);
    result->residual = relative_residual(s);
    result->converged = is_success(result->reason);
    if (result->converged && s->b_norm > 0)
        wf_remember_solution(s);
}

void wf_drive(weft_solver *solver, const wf_array *b, wf_array *x, weft_result *result)
{
    if (solver->attempt)
        describe_recipe(solver, result);
    result->setup_seconds = solver->setup_seconds;
    solver->account.text[solver->account.lasting] = 0;
    const int first_rung = solver->pc_rung;
    const double began = wf_seconds();
    solve_system(
        &(wf_solve){.solver = solver, .b = b, .x = x, .best_norm = INFINITY, .result = result});
    if (wf_wait(solver->a.context))
        wf_solver_note_solve(solver, first_rung, result);
    result->solve_seconds = wf_seconds() - began;
}
