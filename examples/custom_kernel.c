/* Solves (A + R) x = b, where the reaction R is no matrix but a kernel of this program's own. The
 * operator is a graph of two calls, and the preconditioner is built from A alone. */
#include "custom_kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(weft_status status)
{
    if (status != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        exit(EXIT_FAILURE);
    }
}

/* y += R x */
static int react_on_cpu(const weft_piece *piece)
{
    const reaction *of = piece->argument;
    const double *x = piece->values[0];
    double *y = piece->values[1];
    for (int64_t i = 0; i < piece->count; i++)
        y[i] += rate_at(*of, piece->first + i) * x[i];
    return 0;
}

static const weft_codelet react = {.name = "react",
                                   .cpu = react_on_cpu,
#ifdef WF_GPU
                                   .gpu = react_on_gpu,
#endif
                                   .access = {WEFT_READ, WEFT_READ_WRITE},
                                   .argument_size = sizeof(reaction)};

int main(void)
{
    weft_context *context;
    weft_source *source;
    weft_matrix *a;
    weft_vector *b, *x;
    int64_t rows, cols;
    check(weft_context_create(NULL, &context));
    check(weft_source_open(context, "gallery:poisson:20", &source));
    check(weft_source_get_matrix(source, WEFT_DOUBLE, &a));
    check(weft_matrix_get_local_size(a, &rows, &cols));
    check(weft_vector_create(context, WEFT_DOUBLE, rows, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, cols, &x));

    /* b = (A + R) x, for a solution of ones. */
    weft_graph *graph;
    check(weft_vector_fill(x, 1));
    check(weft_graph_begin(context, &graph));
    check(weft_matrix_multiply(a, 1, x, 0, b));
    check(weft_codelet_run(&react, (weft_vector *[]){x, b}, &(reaction){.rate = 0.5, .period = 7}));
    check(weft_graph_end(graph));

    weft_solver *solver;
    weft_result result;
    const weft_operator sum = {.graph = graph, .input = x, .output = b};
    check(weft_solver_create_operator(&sum, a, "pc=ic", &solver));
    check(weft_vector_fill(x, 0));
    check(weft_solver_solve(solver, b, x, &result));
    printf("%s after %" PRId64 " iterations of %s\n", weft_reason_name(result.reason),
           result.iterations, result.ksp);

    weft_solver_destroy(solver);
    weft_graph_destroy(graph);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    weft_source_close(source);
    weft_context_destroy(context);
    return result.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
