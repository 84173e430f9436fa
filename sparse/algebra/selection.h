/* Some of a matrix's entries, as a derived matrix. Each is collective, and NULL on failure. */
#pragma once

#include "matrix.h"

#include <weft/weft_structure.h>

weft_matrix *wf_matrix_part(weft_matrix *a, weft_part part);

/* The relative rule needs a square matrix. */
weft_matrix *wf_matrix_prune(weft_matrix *a, weft_pruning rule, double threshold);
weft_matrix *wf_matrix_keep_largest(weft_matrix *a, int64_t k);
