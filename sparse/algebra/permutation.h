/* A matrix with its rows and columns in another order. */
#pragma once

#include "matrix.h"

#include <weft/weft_structure.h>

/* Collective. A derived matrix, or NULL. It checks the indices, but not how they are given. */
weft_matrix *wf_matrix_permute(weft_matrix *a, const weft_permutation *permutation);
