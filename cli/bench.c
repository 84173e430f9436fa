/* weft bench: times the product, the preconditioner and its refresh, through the public calls. */
#include "commands.h"
#include "describe.h"
#include "output_file.h"
#include "progress.h"
#include "status.h"
#include "timing.h"

#include <math.h>
#include <stddef.h>

/* `operands` is a copy, so that the caller's `out` goes on holding A b. */
static bool measure_preconditioner(const cli_problem *problem, timed_operands operands,
                                   double *refresh_seconds, double *seconds)
{
    operands.out = NULL;
    const bool ok =
        succeeded(weft_solver_create(operands.matrix, NULL, &operands.solver), operands.name) &&
        problem_make_zeros(problem, operands.matrix, PER_ROW, &operands.out) &&
        time_refresh(&operands, refresh_seconds) && time_preconditioner(&operands, seconds);
    weft_vector_destroy(operands.out);
    weft_solver_destroy(operands.solver);
    return ok;
}

bool bench_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    const char *out = problem->request->out;
    timed_operands product = {.context = problem->context, .name = problem->matrix.name};
    double product_seconds = NAN;
    double preconditioner_seconds = NAN;
    double refresh_seconds = NAN;
    weft_matrix_info info;

    bool ok = problem_make_matrix(problem, &product.matrix);
    progress_begin(PHASE_MEASURING, product.name);
    ok = ok && problem_make_rhs(problem, product.matrix, &product.in, report) &&
         problem_make_zeros(problem, product.matrix, PER_ROW, &product.out) &&
         time_product(&product, &product_seconds);
    if (ok && problem_is_square(problem))
        ok = measure_preconditioner(problem, product, &refresh_seconds, &preconditioner_seconds);
    if (ok && is_last) {
        report_real(report, "spmv_seconds", product_seconds);
        report_real(report, "pc_seconds", preconditioner_seconds);
        report_real(report, "refresh_seconds", refresh_seconds);
        ok = describe_context(problem, report) &&
             describe_matrix(problem, product.matrix, &info, report) &&
             (!out || output_write_vector(product.out, out));
    }

    weft_vector_destroy(product.out);
    weft_vector_destroy(product.in);
    weft_matrix_destroy(product.matrix);
    return ok;
}
