/* Preconditioners seen from outside, as dense matrices by rows. They last as long as the case. */
#pragma once

#include "reference.h"

number *dense_matrix(const reference *a);
number *dense_inverse(int64_t order, const number *dense);
number *dense_product(int64_t order, const number *left, const number *right);

/* The textbook's L U for the pattern of `a` and its diagonal, in the given order. */
number *textbook_ilu(const reference *a);

/* Fails unless `m` is `a`, with its diagonal times 1 + shift, wherever `a` has an entry. */
void expect_equal_on_pattern(const reference *a, double shift, const number *m);
void expect_close_matrices(const reference *a, const number *got, const number *wanted);

/* The same for a matrix of any scaling: each entry is judged beside its two diagonal ones. */
void expect_close_entries(const reference *a, const number *got, const number *wanted);

/* Full blocks of this size on the pattern of `nodes`. It is diagonally dominant, and Hermitian
 * if asked for, which needs a symmetric pattern. */
reference *block_matrix(const reference *nodes, int block, bool is_hermitian);
