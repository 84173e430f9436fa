/* weft bench: times the product and the preconditioner, through the public calls. */
#include "commands.h"
#include "describe.h"
#include "status.h"

#include <math.h>
#include <time.h>

enum { TIMED_CALLS = 50 };

typedef struct {
    weft_matrix *matrix;
    weft_solver *solver;
    weft_vector *b, *product, *preconditioned;
} bench_objects;

typedef weft_status operation(const bench_objects *objects);

static weft_status multiply(const bench_objects *objects)
{
    return weft_matrix_multiply(objects->matrix, 1, objects->b, 0, objects->product);
}

static weft_status precondition(const bench_objects *objects)
{
    return weft_solver_precondition(objects->solver, objects->b, objects->preconditioned);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool run_and_wait(const cli_problem *problem, operation *call, const bench_objects *objects,
                         int count)
{
    weft_status status = WEFT_OK;
    for (int i = 0; i < count && status == WEFT_OK; i++)
        status = call(objects);
    if (status == WEFT_OK)
        status = weft_context_wait(problem->context);
    return succeeded(status, problem->matrix.name);
}

/* The mean wall time of a call, after one that warms up. */
static bool measure(const cli_problem *problem, operation *call, const bench_objects *objects,
                    double *seconds)
{
    if (!run_and_wait(problem, call, objects, 1))
        return false;
    const double start = now();
    const bool ok = run_and_wait(problem, call, objects, TIMED_CALLS);
    *seconds = (now() - start) / TIMED_CALLS;
    return ok;
}

static bool measure_product(const cli_problem *problem, bench_objects *objects, double *seconds)
{
    return problem_make_zeros(problem, problem->matrix.info.rows, &objects->product) &&
           measure(problem, multiply, objects, seconds);
}

static bool measure_preconditioner(const cli_problem *problem, bench_objects *objects,
                                   double *seconds)
{
    return succeeded(weft_solver_create(objects->matrix, NULL, &objects->solver),
                     problem->matrix.name) &&
           problem_make_zeros(problem, problem->matrix.info.rows, &objects->preconditioned) &&
           measure(problem, precondition, objects, seconds);
}

bool bench_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    const char *out = problem->request->out;
    bench_objects objects = {0};
    double product_seconds = NAN;
    double preconditioner_seconds = NAN;
    weft_matrix_info info;

    bool ok = problem_make_matrix(problem, &objects.matrix) &&
              problem_make_rhs(problem, objects.matrix, &objects.b, report) &&
              measure_product(problem, &objects, &product_seconds);
    if (ok && problem_is_square(problem))
        ok = measure_preconditioner(problem, &objects, &preconditioner_seconds);
    if (ok && is_last) {
        report_real(report, "spmv_seconds", product_seconds);
        report_real(report, "pc_seconds", preconditioner_seconds);
        ok = describe_context(problem, report) &&
             describe_matrix(problem, objects.matrix, &info, report) &&
             (!out || succeeded(weft_vector_write(objects.product, out), out));
    }

    weft_vector_destroy(objects.preconditioned);
    weft_vector_destroy(objects.product);
    weft_vector_destroy(objects.b);
    weft_solver_destroy(objects.solver);
    weft_matrix_destroy(objects.matrix);
    return ok;
}
