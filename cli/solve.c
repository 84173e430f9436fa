/* weft solve: solves A x = b. */
#include "advice.h"
#include "commands.h"
#include "describe.h"
#include "interrupt.h"
#include "output_file.h"
#include "page/page.h"
#include "progress.h"
#include "ranks.h"
#include "status.h"

#include <weft/weft_inspect.h>

#include <stdlib.h>
#include <string.h>

static void describe_result(const weft_result *result, cli_report *report)
{
    report_text(report, "ksp", result->ksp);
    report_text(report, "pc", result->pc);
    if (result->ordering) {
        report_text(report, "ordering", result->ordering);
        report_count(report, "block_size", result->block_size);
        report_real(report, "shift", result->shift);
    }
    report_flag(report, "repartitioned", result->repartitioned);
    report_flag(report, "converged", result->converged);
    report_text(report, "reason", weft_reason_name(result->reason));
    report_count(report, "iterations", result->iterations);
    report_count(report, "float_iterations", result->float_iterations);
    report_real(report, "residual", result->residual);
    report_real(report, "setup_seconds", ranks_max(result->setup_seconds));
    report_real(report, "solve_seconds", ranks_max(result->solve_seconds));
}

/* An iterate may replace the guess that it came from, but no other answer. One that can be resumed
 * then goes beside that. */
static bool save(const cli_outcome *outcome)
{
    const cli_request *request = outcome->problem->request;
    const weft_reason reason = outcome->result.reason;
    const bool can_resume = reason == WEFT_INTERRUPTED || reason == WEFT_ITERATION_LIMIT;
    const char *path = request->out;
    static char partial[PATH_MAX]; /* which the progress line may still show */
    if (!path && reason == WEFT_INTERRUPTED)
        complain(STATUS_NOT_CONVERGED, "there is no --out, so the iterate is lost");
    if (!path || outcome->result.converged)
        return !path || output_write_vector(outcome->x, path);
    if (output_exists(path) && !(can_resume && output_is_same(path, request->x0))) {
        complain(STATUS_NOT_CONVERGED, "%s exists, and is left untouched", path);
        if (!can_resume)
            return true;
        output_name_partial(path, partial);
        path = partial;
    }
    if (!output_write_vector(outcome->x, path))
        return false;
    complain(STATUS_NOT_CONVERGED, "%s holds the best iterate so far%s%s", path,
             can_resume ? "; resume with --x0 " : "", can_resume ? path : "");
    return true;
}

static void announce_failure(const cli_outcome *outcome)
{
    const weft_result *result = &outcome->result;
    const bool is_interrupted = result->reason == WEFT_INTERRUPTED;
    complain(STATUS_NOT_CONVERGED,
             "%s: %s (%s) after %lld iterations: the residual is %.2e, and the goal %.2e",
             outcome->problem->matrix.name, is_interrupted ? "interrupted" : "not converged",
             is_interrupted ? interrupt_name() : weft_reason_name(result->reason),
             (long long)result->iterations, result->residual,
             outcome_goal(outcome, result->b_norm));
}

static void give_advice(const char *advice)
{
    for (const char *line = advice; *line; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n");
        complain(STATUS_NOT_CONVERGED, "%.*s", (int)length, line);
        line += length;
    }
}

/* x is saved before anything that takes time, as a batch system will not wait for long. */
static bool deliver(const cli_outcome *outcome, const cli_history *history, cli_report *report)
{
    const cli_problem *problem = outcome->problem;
    const bool has_failed =
        !outcome->result.converged && outcome->result.reason != WEFT_INTERRUPTED;
    weft_matrix_info info;
    if (!outcome->result.converged)
        announce_failure(outcome);
    if (outcome->result.b_norm == 0 && !problem->rhs.source && !problem->matrix.info.has_rhs &&
        problem->matrix.info.rows > 0)
        complain(STATUS_DONE,
                 "%s is singular: A times ones, the default b, is zero, and so is x. Give a b with "
                 "--rhs",
                 problem->matrix.name);
    describe_result(&outcome->result, report);
    const char *choices = "";
    weft_solver_get_choices(outcome->solver, &choices);
    report_text(report, "choices", choices);
    if (!describe_context(problem, report) || !save(outcome))
        return false;
    progress_begin(PHASE_MEASURING, problem->matrix.name);
    if (!describe_matrix(problem, outcome->matrix, &info, report))
        return false;
    if (!has_failed && !history)
        return true;

    cli_survey *survey = survey_matrix(outcome->matrix, problem->matrix.name, history != NULL);
    char advice[ADVICE_SIZE] = "";
    if (has_failed) {
        advise(outcome, survey, advice);
        give_advice(advice);
    }
    const bool ok = !history || (survey && page_write(outcome, history, survey, advice, report));
    free(survey);
    return ok;
}

static bool take_pulse(void *outcome, const weft_progress *now)
{
    progress_iterate(now->iteration, now->residual_norm / now->b_norm,
                     outcome_goal(outcome, now->b_norm));
    return interrupt_has_come();
}

static bool read_tolerance(weft_solver *solver, const char *key, double *tolerance)
{
    char value[WEFT_WORD_SIZE] = "";
    const bool ok = succeeded(weft_solver_get_option(solver, key, value), NULL);
    *tolerance = strtod(value, NULL);
    return ok;
}

/* The solver comes before b = A 1, which would take the matrix's analysis out of the set-up. */
static bool set_up(cli_outcome *outcome, cli_history *history, cli_report *report)
{
    const cli_problem *problem = outcome->problem;
    const char *name = problem->matrix.name;
    if (!problem_make_matrix(problem, &outcome->matrix))
        return false;
    progress_begin(PHASE_SET_UP, name);
    return succeeded(weft_solver_create(outcome->matrix, NULL, &outcome->solver), name) &&
           read_tolerance(outcome->solver, "rtol", &outcome->rtol) &&
           read_tolerance(outcome->solver, "atol", &outcome->atol) &&
           succeeded(weft_solver_set_pulse(outcome->solver, take_pulse, outcome), name) &&
           (!history ||
            succeeded(weft_solver_set_monitor(outcome->solver, history_note, history), name)) &&
           problem_make_rhs(problem, outcome->matrix, &outcome->b, report) &&
           problem_make_guess(problem, outcome->matrix, &outcome->x);
}

static bool solve(cli_outcome *outcome)
{
    const char *name = outcome->problem->matrix.name;
    interrupt_defer();
    progress_begin(PHASE_SOLVE, name);
    return succeeded(weft_solver_solve(outcome->solver, outcome->b, outcome->x, &outcome->result),
                     name);
}

bool solve_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    cli_outcome outcome = {.problem = problem};
    cli_history kept = {0}, *history = problem->request->page ? &kept : NULL;
    bool ok = set_up(&outcome, history, report) && solve(&outcome);
    if (ok && (is_last || outcome.result.reason == WEFT_INTERRUPTED))
        ok = deliver(&outcome, history, report);

    weft_vector_destroy(outcome.x);
    weft_vector_destroy(outcome.b);
    weft_solver_destroy(outcome.solver);
    weft_matrix_destroy(outcome.matrix);
    return ok;
}
