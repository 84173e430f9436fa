/* Each entry of a matrix, taken to a new row and column. */
#pragma once

#include "drawing.h"

#include <weft/weft_algebra.h>

typedef struct {
    const char *name; /* of the public call */
    weft_matrix *a;
    weft_transposition how;
    const wf_layout *rows, *cols; /* of the result */

    /* The new global numbers (int64_t) of a lane's rows, and of its own columns and its ghosts.
     * NULL keeps the old ones. No two entries may meet. */
    const wf_array *new_row, *new_column, *new_ghost;
} wf_move;

/* Collective. */
wf_drawing wf_move_entries(const wf_move *move);

/* Collective. The same as a derived matrix, or NULL. */
weft_matrix *wf_matrix_move(const wf_move *move);
