/* Products and sums of reference matrices. */
#pragma once

#include "reference.h"

/* The pattern of `a`, sorted, with small random integers. Sums of their products are exact in every
 * type, so results can be compared bit for bit. */
reference *with_small_integers(const reference *a);

/* alpha A X + beta Y, with an entry wherever a term has one. With no A the first term is alpha X.
 * X or Y may be NULL. */
reference *reference_combination(number alpha, const reference *a, const reference *x, number beta,
                                 const reference *y);

/* The values of `a` in the order of its entries, for weft_matrix_set_values. */
void *packed_entries(const reference *a);
