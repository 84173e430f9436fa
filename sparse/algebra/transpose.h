/* The transpose, as a matrix of its own. */
#pragma once

#include "matrix.h"

#include <weft/weft_algebra.h>

/* Collective. A derived matrix whose rows are split as the columns of `a`, and the reverse; with
 * WEFT_AS_IS, a copy. NULL on failure, or if `a` is. wf_recompute costs one gather. */
weft_matrix *wf_matrix_transpose(weft_matrix *a, weft_transposition how);
