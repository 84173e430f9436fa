/* Each entry of a matrix, taken to a new row and column. */
#pragma once

#include "drawing.h"

typedef struct {
    const char *name; /* of the public call */
    const weft_matrix *a;
    bool transposes;

    /* The new global number (int64_t) of each of a lane's rows, and of each of its columns, ghosts
     * included. NULL keeps the old ones. No two entries may meet. */
    const wf_array *new_row, *new_column;
} wf_move;

/* Collective. The new rows are split as the operand's, or for a transpose as its columns. */
wf_drawing wf_move_entries(const wf_move *move);
