#include "transpose.h"

#include "move.h"

weft_matrix *wf_matrix_transpose(weft_matrix *a, weft_transposition how)
{
    if (!a)
        return NULL;
    const bool swaps = how != WEFT_AS_IS;
    return wf_matrix_move(&(wf_move){"weft_matrix_transpose", a, how,
                                     .rows = swaps ? &a->cols : &a->rows,
                                     .cols = swaps ? &a->rows : &a->cols});
}
