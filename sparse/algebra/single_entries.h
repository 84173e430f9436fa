/* Patterns with at most one entry in a row: those of diagonal and of permutation matrices. */
#pragma once

#include "matrix.h"

/* How many of each lane's rows the diagonal crosses. */
wf_extent wf_diagonal_length(const weft_matrix *matrix);

/* Collective. Gives those rows of `matrix`, which may be NULL, an entry each: in the `given` column
 * or, with none given, on the diagonal. A failure calls the columns by their `name`. */
void wf_assemble_single_entries(weft_matrix *matrix, wf_index_form form, const wf_array *given,
                                const char *name);
