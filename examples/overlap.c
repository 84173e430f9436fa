/* Solves a series of systems. Each is uploaded and set up while the one before it is solved.
 *
 *     overlap ['key=value ...']
 */
#include <weft/weft_async.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SYSTEMS = 4, ROWS = 2000, ENTRIES = 3 * ROWS - 2 };

typedef struct {
    int32_t start[ROWS + 1], column[ENTRIES];
    double value[ENTRIES];
    weft_matrix *matrix;
    weft_solver *solver;
    weft_request *uploading, *setting_up;
} linear_system;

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

/* One implicit step of heat flow along a rod. */
static weft_arrays assemble(linear_system *s, double step)
{
    int32_t entry = 0;
    for (int32_t row = 0; row < ROWS; row++) {
        for (int32_t column = row > 0 ? row - 1 : 0; column <= row + 1 && column < ROWS; column++) {
            s->column[entry] = column;
            s->value[entry++] = column == row ? 1 + 2 * step : -step;
        }
        s->start[row + 1] = entry;
    }
    return (weft_arrays){.rows = ROWS,
                         .cols = ROWS,
                         .entries = ENTRIES,
                         .row = s->start,
                         .column = s->column,
                         .value = s->value};
}

/* Neither call waits. The second takes the address at which the first is to store the matrix. */
static void prepare(weft_context *context, linear_system *s, double step)
{
    const weft_arrays csr = assemble(s, step);
    check(weft_matrix_create_csr_async(context, &csr, &s->matrix, &s->uploading));
    check(weft_solver_create_async(context, &s->matrix, NULL, &s->solver, &s->setting_up));
}

int main(int argc, char **argv)
{
    static linear_system systems[SYSTEMS];
    weft_context *context = NULL;
    weft_vector *b = NULL, *x = NULL;
    check(weft_context_create(argc > 1 ? argv[1] : NULL, &context));
    check(weft_vector_create(context, WEFT_DOUBLE, ROWS, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, ROWS, &x));
    check(weft_vector_fill(b, 1));

    prepare(context, &systems[0], 10);
    for (int i = 0; i < SYSTEMS; i++) {
        linear_system *s = &systems[i];
        weft_result result;
        weft_request *solving = NULL;
        check(weft_solver_solve_async(context, &s->solver, b, x, &result, &solving));
        if (i + 1 < SYSTEMS)
            prepare(context, &systems[i + 1], 10.0 * (i + 2));

        check(weft_request_wait(&s->uploading));
        check(weft_request_wait(&s->setting_up));
        check(weft_request_wait(&solving));
        if (!result.converged)
            stop(weft_reason_advice(result.reason));
        printf("system %d: %" PRId64 " iterations, residual %.1e\n", i + 1, result.iterations,
               result.residual);
        weft_solver_destroy(s->solver);
        weft_matrix_destroy(s->matrix);
    }

    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_context_destroy(context);
    return EXIT_SUCCESS;
}
