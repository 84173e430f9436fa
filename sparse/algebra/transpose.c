#include "transpose.h"

#include "move.h"

weft_matrix *wf_matrix_transpose(weft_matrix *a, weft_transposition how)
{
    if (!a)
        return NULL;
    const wf_move move = {"weft_matrix_transpose", a, .transposes = how != WEFT_AS_IS};
    wf_drawing drawing = wf_move_entries(&move);
    drawing.conjugates = how == WEFT_CONJUGATE_TRANSPOSE;
    return wf_matrix_draw(a, &drawing, move.name);
}
