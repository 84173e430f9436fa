/* Sets up one solver for a real matrix, then solves for several right-hand sides.
 *
 *     many_right_hand_sides [FILE or gallery:KIND:SIZE] ['key=value ...']
 */
#include <weft/weft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOADS = 4 };

static void stop(const char *why)
{
    (void)fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static void check(weft_status status)
{
    if (status != WEFT_OK)
        stop(weft_error_message());
}

/* Sets b to 1 in every `stride`-th row, and to 0 elsewhere. */
static void set_load(weft_vector *b, int64_t rows, int stride)
{
    double *values = calloc((size_t)rows + 1, sizeof *values);
    if (!values)
        stop("out of memory");
    for (int64_t row = 0; row < rows; row += stride)
        values[row] = 1;
    check(weft_vector_set(b, values, WEFT_HOST));
    free(values);
}

int main(int argc, char **argv)
{
    weft_context *context = NULL;
    check(weft_context_create(argc > 2 ? argv[2] : NULL, &context));

    weft_source *source = NULL;
    weft_source_info info;
    weft_matrix *a = NULL;
    check(weft_source_open(context, argc > 1 ? argv[1] : "gallery:poisson:16", &source));
    check(weft_source_get_info(source, &info));
    check(weft_source_get_matrix(source, WEFT_DOUBLE, &a));
    weft_source_close(source);

    /* The set-up is paid once, however many solves follow. */
    weft_solver *solver = NULL;
    weft_vector *b = NULL, *x = NULL;
    check(weft_solver_create(a, NULL, &solver));
    check(weft_vector_create(context, WEFT_DOUBLE, info.rows, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, info.rows, &x));

    for (int load = 1; load <= LOADS; load++) {
        weft_result result;
        set_load(b, info.rows, load);
        check(weft_vector_fill(x, 0)); /* x is the first guess as well as the answer */
        check(weft_solver_solve(solver, b, x, &result));
        if (!result.converged)
            stop(weft_reason_advice(result.reason));
        printf("load %d: %s with %s, %" PRId64 " iterations, residual %.1e\n", load, result.ksp,
               result.pc, result.iterations, result.residual);
    }

    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_solver_destroy(solver);
    weft_matrix_destroy(a);
    weft_context_destroy(context);
    return EXIT_SUCCESS;
}
