/* The colours of a matrix whose rows are red or black, and coupled only to the other colour. */
#pragma once

#include "matrix.h"

/* Collective. For each row and one more, the black rows before it on its lane, as int64_t, with
 * their totals in `blacks`. NULL if there are no such colours. The matrix must be analysed. */
wf_array *wf_find_two_colours(const weft_matrix *matrix, wf_extent *blacks);
