/* What overhead.py compares with, where that is more than one call. */
#include "support.h"

#include <weft/weft_loop.h>

typedef weft_status creator(weft_context *, const weft_arrays *, weft_matrix **);

/* Also solves, unless b is NULL. */
WEFT_API void set_up(creator *create, weft_context *context, const weft_arrays *arrays,
                     const char *options, const void *b, void *x)
{
    weft_matrix *matrix;
    weft_solver *solver;
    weft_result result;
    require(create(context, arrays, &matrix));
    require(weft_solver_create(matrix, options, &solver));
    if (b)
        require(weft_solver_solve_arrays(solver, 1, b, x, 0, arrays->memory, &result));
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

WEFT_API void read_matrix(weft_context *context, const char *name)
{
    weft_source *source;
    weft_matrix *matrix;
    require(weft_source_open(context, name, &source));
    require(weft_source_get_matrix(source, WEFT_DOUBLE, &matrix));
    weft_matrix_destroy(matrix);
    weft_source_close(source);
}
