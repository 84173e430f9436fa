/* What overhead.py compares with: the same solves, made and timed in C. */
#include "support.h"
#include "timing.h"

#include <weft/weft_loop.h>

#include <string.h>

WEFT_API double time_solve(weft_solver *solver, int64_t rows, const double *b, double *x)
{
    const double began = seconds_now();
    weft_result result;
    memset(x, 0, (size_t)rows * sizeof *x);
    require(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, &result));
    if (!result.converged)
        fail("the solve did not converge");
    return seconds_now() - began;
}

WEFT_API double time_set_up_and_solve(weft_context *context, const weft_arrays *csr,
                                      const double *b, double *x)
{
    const double began = seconds_now();
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    require(weft_matrix_create_csr(context, csr, &matrix));
    require(weft_solver_create(matrix, NULL, &solver));
    time_solve(solver, csr->rows, b, x);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    return seconds_now() - began;
}
