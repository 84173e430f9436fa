/* What the calls of weft_structure.h should make of a reference. */
#pragma once

#include "reference.h"

#include <weft/weft_structure.h>

reference *reference_transposed(const reference *a, weft_transposition how);
reference *reference_part(const reference *a, weft_part part);

/* Each of the arrays may be NULL. */
reference *reference_permuted(const reference *a, const int64_t *row, const int64_t *column);
reference *reference_scaled_by(const number *left, const reference *a, const number *right);

reference *reference_pruned(const reference *a, weft_pruning rule, double threshold);
reference *reference_largest(const reference *a, int64_t k);
number *reference_diagonal(const reference *a);

/* Sorted, with a few entries in most rows, and a full row and a full column. The values are small
 * integers, so that products of them are exact and their moduli often tie. */
reference *integer_matrix(const scalar_type *type, int64_t rows, int64_t cols);
number *random_integers(const scalar_type *type, int64_t count); /* none is 0 */
int64_t *random_permutation(int64_t count);
