/* diag(left) A diag(right) */
#pragma once

#include "matrix.h"

/* Collective. A derived matrix that shares the pattern of `a`, or NULL. Either vector may be NULL,
 * on all ranks alike. */
weft_matrix *wf_matrix_scale(weft_vector *left, weft_matrix *a, weft_vector *right);
