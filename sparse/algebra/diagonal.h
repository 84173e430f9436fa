/* Diagonals, and diagonal matrices. */
#pragma once

#include "matrix.h"

/* d_i = a_ii, or 0 where there is no such entry. */
void wf_record_diagonal(wf_graph *graph, const weft_matrix *a, wf_array *d);

/* Collective. A derived matrix with these splits, and on its diagonal the values of `d`, which
 * needs a square one, or else ones. NULL on failure. */
weft_matrix *wf_matrix_diagonal(weft_context *context, weft_type type, const wf_layout *rows,
                                const wf_layout *cols, weft_vector *d);
