/* weft solve: solves A x = b. */
#include "commands.h"
#include "describe.h"
#include "output_file.h"
#include "ranks.h"
#include "status.h"

#include <stddef.h>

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

/* Says why a solve failed, and writes x unless a failure would replace an earlier answer. */
static bool deliver(const cli_problem *problem, const weft_result *result, weft_vector *x)
{
    const char *out = problem->request->out;
    if (!result->converged)
        complain(STATUS_NOT_CONVERGED, "%s: not converged (%s). %s", problem->matrix.name,
                 weft_reason_name(result->reason), weft_reason_advice(result->reason));
    if (!out)
        return true;
    if (!result->converged && output_exists(out)) {
        complain(STATUS_NOT_CONVERGED, "%s exists, and is left untouched", out);
        return true;
    }
    if (!succeeded(weft_vector_write(x, out), out))
        return false;
    if (!result->converged)
        complain(STATUS_NOT_CONVERGED, "%s holds the last iterate", out);
    return true;
}

bool solve_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    weft_vector *b = NULL;
    weft_vector *x = NULL;
    weft_result result;
    weft_matrix_info info;

    /* The solver comes before b = A 1, which would take the matrix's analysis out of the set-up. */
    bool ok = problem_make_matrix(problem, &matrix) &&
              succeeded(weft_solver_create(matrix, NULL, &solver), problem->matrix.name) &&
              problem_make_rhs(problem, matrix, &b, report) &&
              problem_make_guess(problem, matrix, &x) &&
              succeeded(weft_solver_solve(solver, b, x, &result), problem->matrix.name);
    if (ok && is_last) {
        describe_result(&result, report);
        const char *choices = "";
        weft_solver_get_choices(solver, &choices);
        report_text(report, "choices", choices);
        ok = describe_context(problem, report) && describe_matrix(problem, matrix, &info, report) &&
             deliver(problem, &result, x);
    }

    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return ok;
}
