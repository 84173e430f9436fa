/* Solves -laplace(u) = f on the unit square, with u = 0 on its edge. Each rank assembles its own
 * rows of the five-point stencil, and none ever holds the whole system.
 *
 *     mpirun -n 3 distributed ['key=value ...']
 */
#include <weft/weft_mpi.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 100, POINTS = SIDE * SIDE, STENCIL_SIZE = 5 };
static const double h = 1.0 / (SIDE + 1);

/* Ranks hold consecutive rows in rank order; how many each takes is the caller's choice. */
typedef struct {
    int64_t first, count;
} row_range;

_Noreturn static void stop(const char *why)
{
    (void)fprintf(stderr, "%s\n", why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(weft_status status)
{
    if (status != WEFT_OK)
        stop(weft_error_message());
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        stop("out of memory");
    return memory;
}

static double parabola(int64_t index)
{
    const double t = h * (double)(index + 1);
    return t * (1 - t);
}

/* The stencil is exact for this u, so x differs from it only by the solver's tolerance. */
static double u(int64_t point)
{
    return parabola(point % SIDE) * parabola(point / SIDE);
}

static double f(int64_t point)
{
    return 2 * (parabola(point % SIDE) + parabola(point / SIDE));
}

static weft_matrix *assemble_matrix(weft_context *context, row_range rows)
{
    static const int64_t step_i[STENCIL_SIZE] = {0, -1, 0, 1, 0};
    static const int64_t step_j[STENCIL_SIZE] = {-1, 0, 0, 0, 1};
    static const double weight[STENCIL_SIZE] = {-1, -1, 4, -1, -1};
    int64_t *start = allocate(rows.count + 1, sizeof *start);
    int64_t *column = allocate(STENCIL_SIZE * rows.count, sizeof *column);
    double *value = allocate(STENCIL_SIZE * rows.count, sizeof *value);

    int64_t entries = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        const int64_t point = rows.first + row;
        for (int k = 0; k < STENCIL_SIZE; k++) {
            const int64_t i = point % SIDE + step_i[k], j = point / SIDE + step_j[k];
            if (i < 0 || i >= SIDE || j < 0 || j >= SIDE)
                continue;
            column[entries] = j * SIDE + i; /* numbered over all ranks: Weft finds the halo */
            value[entries++] = weight[k] / (h * h);
        }
        start[row + 1] = entries;
    }

    const weft_arrays csr = {.rows = rows.count,
                             .cols = POINTS,
                             .entries = entries,
                             .row = start,
                             .column = column,
                             .value = value,
                             .index_type = WEFT_INT64};
    weft_matrix *a = NULL;
    check(weft_matrix_create_csr(context, &csr, &a));
    free(value);
    free(column);
    free(start);
    return a;
}

static void set_load(weft_vector *b, row_range rows)
{
    double *values = allocate(rows.count, sizeof *values);
    for (int64_t row = 0; row < rows.count; row++)
        values[row] = f(rows.first + row);
    check(weft_vector_set(b, values, WEFT_HOST));
    free(values);
}

static double largest_error(weft_vector *x, row_range rows)
{
    double *values = allocate(rows.count, sizeof *values);
    check(weft_vector_get(x, values, WEFT_HOST));
    double error = 0;
    for (int64_t row = 0; row < rows.count; row++)
        error = fmax(error, fabs(values[row] - u(rows.first + row)));
    free(values);
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return error;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    weft_context *context = NULL;
    weft_context_info info;
    check(weft_context_create_mpi(MPI_COMM_WORLD, argc > 1 ? argv[1] : NULL, &context));
    check(weft_context_get_info(context, &info));

    const int64_t first = (int64_t)POINTS * info.rank / info.ranks;
    const row_range rows = {first, (int64_t)POINTS * (info.rank + 1) / info.ranks - first};
    weft_matrix *a = assemble_matrix(context, rows);
    weft_vector *b = NULL, *x = NULL;
    check(weft_vector_create(context, WEFT_DOUBLE, rows.count, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, rows.count, &x));
    set_load(b, rows);

    weft_solver *solver = NULL;
    weft_result result;
    check(weft_solver_create(a, NULL, &solver));
    check(weft_solver_solve(solver, b, x, &result));
    const double error = largest_error(x, rows);
    if (info.rank == 0)
        printf("%s on %d ranks: %s after %" PRId64 " iterations, largest error %.1e\n", result.ksp,
               info.ranks, weft_reason_name(result.reason), result.iterations, error);

    weft_solver_destroy(solver);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    weft_context_destroy(context);
    MPI_Finalize();
    return result.converged && error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
