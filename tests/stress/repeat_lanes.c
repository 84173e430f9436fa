/* repeat_lanes ROUNDS OPTIONS
 *
 * Does the work of the lanes again and again, in a context with these options, and fails if a round
 * hangs or gives other bits than the first of its kind. The executors take turns. */
#include "harness.h"
#include "models.h"
#include "objects.h"

#include <weft/weft_async.h>
#include <weft/weft_structure.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_OF_PATIENCE = 120, SYSTEMS = 2, CALLS = 3 };

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

typedef enum { PLAIN, SQUARED, SIDE_BY_SIDE } manner;

static const struct {
    const char *options;
    manner manner;
} kinds[] = {{"ksp=cg pc=jacobi", PLAIN},
             {"ksp=cg-pipelined pc=chebyshev degree=2", PLAIN},
             {"ksp=cg-single pc=fsai precision=mixed", PLAIN},
             {"ksp=minres pc=ic", PLAIN},
             {"ksp=gmres restart=4 pc=ilu ordering=natural", PLAIN},
             {"ksp=bicgstab pc=ilut", PLAIN},
             {"ksp=cg pc=amg", PLAIN},
             {"ksp=fcg pc=block-jacobi block-size=2", SQUARED},
             {"ksp=cg pc=jacobi", SIDE_BY_SIDE}};

static weft_matrix *square(weft_matrix *a)
{
    weft_matrix *transpose = NULL, *product = NULL;
    expect_ok(weft_matrix_transpose(a, WEFT_TRANSPOSE, &transpose));
    expect_ok(weft_matrix_product(1, adopt_matrix(transpose), a, 1, a, &product));
    return adopt_matrix(product);
}

/* The second system is set up and solved on the same workers meanwhile. */
static void solve_side_by_side(weft_context *context, const reference *a, const char *options,
                               weft_vector *b, weft_vector *x)
{
    const weft_arrays csr = make_arrays(a, (array_form){0});
    const number *load = read_vector(b, real, a->rows);
    weft_vector *bs[SYSTEMS] = {b, make_vector(context, real, a->rows, load)};
    weft_vector *xs[SYSTEMS] = {x, make_vector(context, real, a->rows, NULL)};
    weft_matrix *matrix[SYSTEMS];
    weft_solver *solver[SYSTEMS];
    weft_result result[SYSTEMS];
    weft_request *request[SYSTEMS][CALLS];
    for (int k = 0; k < SYSTEMS; k++) {
        expect_ok(weft_matrix_create_csr_async(context, &csr, &matrix[k], &request[k][0]));
        expect_ok(
            weft_solver_create_async(context, &matrix[k], options, &solver[k], &request[k][1]));
        expect_ok(
            weft_solver_solve_async(context, &solver[k], bs[k], xs[k], &result[k], &request[k][2]));
    }
    for (int k = 0; k < SYSTEMS; k++) {
        for (int call = 0; call < CALLS; call++)
            expect_ok(weft_request_wait(&request[k][call]));
        expect_true(result[k].converged);
        weft_solver_destroy(solver[k]);
        weft_matrix_destroy(matrix[k]);
    }
    expect_same(a->rows, read_vector(xs[1], real, a->rows), read_vector(x, real, a->rows));
}

static void run_round(weft_context *context, const reference *a, int kind, const char *executor,
                      double *solution)
{
    const char *options = text("rtol=1e-4 executor=%s %s", executor, kinds[kind].options);
    weft_vector *b = make_vector(context, real, a->rows, constant_numbers(a->rows, 1));
    weft_vector *x = make_vector(context, real, a->rows, NULL);
    if (kinds[kind].manner == SIDE_BY_SIDE) {
        solve_side_by_side(context, a, options, b, x);
    } else {
        weft_matrix *matrix = make_matrix(context, a);
        weft_result result;
        matrix = kinds[kind].manner == SQUARED ? square(matrix) : matrix;
        expect_ok(weft_solver_solve(make_solver(matrix, options), b, x, &result));
        expect_true(result.converged && result.iterations > 0);
    }
    expect_ok(weft_vector_get(x, solution, WEFT_HOST));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        print_error("usage: %s ROUNDS OPTIONS\n", argv[0]);
        return EXIT_FAILURE;
    }
    const long rounds = strtol(argv[1], NULL, 10);
    case_begin("%s", argv[2]);
    weft_context *context = make_context(argv[2]);
    const reference *a = stencil_matrix(real, (stencil){6, 5, 8, HERMITIAN, true, true});
    double *first = scratch(COUNT(kinds) * a->rows, sizeof *first);
    double *latest = scratch(a->rows, sizeof *latest);
    for (long round = 0; round < rounds; round++) {
        const int kind = (int)(round % COUNT(kinds));
        const char *executor = round / COUNT(kinds) % 4 == 1 ? "dataflow" : "fused";
        double *wanted = first + kind * a->rows, *got = round == kind ? wanted : latest;
        case_begin("round %ld, %s, %s", round, kinds[kind].options, executor);
        alarm(SECONDS_OF_PATIENCE);
        run_round(context, a, kind, executor, got);
        expect(memcmp((char *)got, (char *)wanted, (size_t)a->rows * sizeof *got) == 0,
               "the bits differ");
        case_end();
    }
    print_message("%ld rounds on %d lanes gave the same bits\n", rounds,
                  context_info(context).lanes);
    case_end();
    return EXIT_SUCCESS;
}
