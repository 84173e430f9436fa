/* The solve that Fortran's is compared with. */
#include "support.h"

#include <weft/weft_loop.h>

void solve_in_c(weft_solver *solver, const double *b, double *x, weft_result *result)
{
    require(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, result));
}
