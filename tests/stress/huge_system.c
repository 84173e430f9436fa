/* huge_system SIZE OPTIONS...
 *
 * Checks gallery:elasticity:SIZE and its product against what is known of them, and solves once
 * with each OPTIONS. From a SIZE of 207 it has over 2^31 entries, and needs 61 GB. */
#include "harness.h"
#include "objects.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void tell(const weft_context *context, const char *news)
{
    static double start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    start = start > 0 ? start : seconds;
    printf("%5.1f s, peak %4.1f GB: %s\n", seconds - start,
           1e-9 * (double)context_info(context).peak_bytes, news);
    (void)fflush(stdout);
}

static double largest_error(weft_vector *vector, int64_t first, int64_t rows, double wanted)
{
    double *values = scratch(rows, sizeof *values), largest = 0;
    expect_ok(weft_vector_get(vector, values, WEFT_HOST));
    for (int64_t i = first; i < rows; i++)
        largest = isnan(values[i]) ? INFINITY : fmax(largest, fabs(values[i] - wanted));
    return largest;
}

static void solve_for_ones(weft_context *context, weft_matrix *a, const char *options,
                           weft_vector *b, int64_t rows)
{
    case_begin("%s", options);
    weft_solver *solver = make_solver(a, options);
    weft_vector *x = make_vector(context, real, rows, NULL);
    weft_result result;
    const char *choices = NULL;
    expect_ok(weft_solver_solve(solver, b, x, &result));
    expect_ok(weft_solver_get_choices(solver, &choices));
    const double error = largest_error(x, 0, rows, 1);
    tell(context,
         text("%s: set-up %.2f s, solve %.2f s, residual %.1e, largest error %.1e (%s)", options,
              result.setup_seconds, result.solve_seconds, result.residual, error, choices));
    expect_true(result.converged && error < 1e-2);
    case_end();
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_error("usage: %s SIZE OPTIONS...\n", argv[0]);
        return EXIT_FAILURE;
    }
    const int64_t n = strtoll(argv[1], NULL, 10);
    case_begin("size %s", argv[1]);
    weft_context *context = make_context(NULL);
    tell(context, context_info(context).device_name);
    weft_matrix *a = NULL;
    expect_ok(weft_source_get_matrix(open_source(context, text("gallery:elasticity:%s", argv[1])),
                                     WEFT_DOUBLE, &a));
    const weft_matrix_info info = matrix_info(adopt_matrix(a));
    tell(context, text("%lld rows, %lld entries", (long long)info.rows, (long long)info.entries));
    expect_true(info.entries == 9 * (3 * n + 1) * (3 * n + 1) * (3 * n - 2) && info.symmetric);

    /* A translation strains only the layer of nodes next to the clamped face. */
    weft_vector *ones = make_vector(context, real, info.rows, NULL);
    weft_vector *b = make_vector(context, real, info.rows, NULL);
    expect_ok(weft_vector_fill(ones, 1));
    expect_ok(weft_matrix_multiply(a, 1, ones, 0, b));
    const double force = largest_error(b, 3 * (n + 1) * (n + 1), info.rows, 0);
    tell(context, text("a translation leaves forces of %.1e", force));
    expect_true(force < 1e-10 && largest_error(b, 0, info.rows, 0) > 1e-2);

    for (int k = 2; k < argc; k++)
        solve_for_ones(context, a, argv[k], b, info.rows);
    case_end();
    return EXIT_SUCCESS;
}
