/* What Fortran's calls are compared with, where the module does not offer C's own. */
#include <weft/weft_loop.h>

weft_status create_bsr_in_c(weft_context *context, const weft_arrays *bsr, weft_matrix **matrix)
{
    return weft_matrix_create_bsr(context, bsr, 1, true, matrix);
}

weft_status get_csr_in_c(weft_matrix *matrix, int64_t *row_start, int64_t *column, void *value)
{
    return weft_matrix_get_csr(matrix, row_start, column, value);
}
