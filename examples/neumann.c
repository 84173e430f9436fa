/* A preconditioner written with the sparse algebra, and kept up to date through time steps by
 * replaying its graph. Nothing is allocated in the loop, and no values leave the device.
 *
 * A = L + D + L^T is near (I + L D^-1) D (I + L D^-1)^T. The first two terms of the Neumann series
 * for the inverse of that factor are K = I - L D^-1, and so A^-1 is near P = K^T D^-1 K. */
#include <weft/weft_graph.h>
#include <weft/weft_structure.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 5 };

static void check(weft_status status)
{
    if (status != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        exit(EXIT_FAILURE);
    }
}

/* Returns P, which keeps the matrices that it is made from. `d` gets D^-1. */
static weft_matrix *approximate_inverse(weft_matrix *a, weft_vector *d)
{
    weft_matrix *identity, *l, *ld, *k, *kt, *dk, *full, *p;
    check(weft_matrix_get_diagonal(a, d));
    check(weft_vector_invert(d, d));
    check(weft_matrix_identity(a, &identity));
    check(weft_matrix_part(a, WEFT_STRICT_LOWER, &l));
    check(weft_matrix_scale(NULL, l, d, &ld));
    check(weft_matrix_sum(1, identity, -1, ld, &k));
    check(weft_matrix_transpose(k, WEFT_TRANSPOSE, &kt));
    check(weft_matrix_scale(d, k, NULL, &dk));
    check(weft_matrix_product(1, kt, dk, 0, NULL, &full));
    check(weft_matrix_prune(full, WEFT_RELATIVE_TO_DIAGONAL, 0.05, &p));

    weft_matrix *const parts[] = {identity, l, ld, k, kt, dk, full, NULL};
    for (weft_matrix *const *part = parts; *part; part++)
        weft_matrix_destroy(*part);
    return p;
}

int main(void)
{
    weft_context *context;
    weft_source *source;
    weft_matrix *a;
    weft_vector *diagonal, *d, *b, *x;
    int64_t rows, cols;
    check(weft_context_create(NULL, &context));
    check(weft_source_open(context, "gallery:poisson:20", &source));
    check(weft_source_get_matrix(source, WEFT_DOUBLE, &a));
    check(weft_matrix_get_local_size(a, &rows, &cols));
    check(weft_vector_create(context, WEFT_DOUBLE, rows, &diagonal));
    check(weft_vector_create(context, WEFT_DOUBLE, rows, &d));
    check(weft_vector_create(context, WEFT_DOUBLE, rows, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, cols, &x));
    check(weft_matrix_get_diagonal(a, diagonal));
    check(weft_vector_fill(b, 1));

    weft_graph *update;
    check(weft_graph_begin(context, &update));
    weft_matrix *p = approximate_inverse(a, d);
    check(weft_graph_end(update));

    weft_solver *solver;
    weft_result result = {.converged = true};
    check(weft_solver_create(a, "ksp=cg", &solver));
    check(weft_solver_set_preconditioner(solver, &(weft_operator){.matrix = p}));
    for (int step = 0; step < STEPS && result.converged; step++) {
        /* An application would assemble here, and call weft_matrix_set_values. */
        check(weft_vector_combine(1.01, diagonal, 0, diagonal));
        check(weft_matrix_set_diagonal(a, diagonal));
        check(weft_graph_replay(update));
        check(weft_solver_solve(solver, b, x, &result));
        printf("step %d: %s after %" PRId64 " iterations\n", step, weft_reason_name(result.reason),
               result.iterations);
    }

    weft_solver_destroy(solver);
    weft_graph_destroy(update);
    weft_matrix_destroy(p);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_vector_destroy(d);
    weft_vector_destroy(diagonal);
    weft_matrix_destroy(a);
    weft_source_close(source);
    weft_context_destroy(context);
    return result.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
