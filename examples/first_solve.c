/* Solves a 3 x 3 system given as CSR arrays, on a GPU if there is one. The answer is 1 2 3. */
#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

static void check(weft_status status)
{
    if (status != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const int32_t row_start[] = {0, 2, 5, 7}, column[] = {0, 1, 0, 1, 2, 1, 2};
    const double value[] = {2, -1, -1, 2, -1, -1, 2}, rhs[] = {0, 0, 4};
    const weft_arrays csr = {
        .rows = 3, .cols = 3, .entries = 7, .row = row_start, .column = column, .value = value};
    weft_context *context;
    weft_matrix *a;
    weft_vector *b, *x;
    weft_solver *solver;
    weft_result result;
    double answer[3];

    check(weft_context_create(NULL, &context));
    check(weft_matrix_create_csr(context, &csr, &a));
    check(weft_vector_create(context, WEFT_DOUBLE, 3, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, 3, &x));
    check(weft_vector_set(b, rhs, WEFT_HOST));
    check(weft_solver_create(a, "ksp=cg pc=jacobi rtol=1e-10", &solver));
    check(weft_solver_solve(solver, b, x, &result));
    check(weft_vector_get(x, answer, WEFT_HOST));
    printf("%s: x = %g %g %g\n", weft_reason_name(result.reason), answer[0], answer[1], answer[2]);

    weft_solver_destroy(solver);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    weft_context_destroy(context);
    return result.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
