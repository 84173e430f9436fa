/* A rank's rows of a square matrix, on the host and without their values, as they are renumbered.
 * Global numbers have 32 bits. The calls that make or move rows are collective. */
#pragma once

#include "matrix.h"
#include "notes.h"
#include "pattern.h"

/* Where a row was in the matrix. */
typedef struct {
    int64_t first_entry; /* counted over all ranks */
    int32_t row, length;
} wf_origin;

typedef struct {
    int64_t *directory;
    wf_pattern pattern; /* with global columns; a row's entries keep the order that they had */
    wf_origin *origin;
} wf_host_rows;

wf_host_rows wf_host_rows_of(const weft_matrix *matrix);
void wf_host_rows_destroy(wf_host_rows *rows);

/* Sends row i to rank[i], and renumbers the columns to match. The rows have not moved before. */
void wf_host_rows_move(weft_context *context, wf_host_rows *rows, const int32_t *rank);

/* Whether a row of a matrix is so long that it says nothing of which others are neighbours. */
bool wf_is_dense(const weft_matrix *matrix, int64_t length);
