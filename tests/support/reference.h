/* The matrix that Weft's results are held to: a list of triplets, in long double. It shares no
 * code with the library. Whatever is returned lasts as long as the case. */
#pragma once

#include "numbers.h"

typedef struct {
    int64_t row, column;
    number value;
} triplet;

typedef struct {
    const scalar_type *type;
    int64_t rows, cols;
    int64_t count, capacity;
    triplet *entries; /* in any order; duplicates add up */
} reference;

reference *reference_create(const scalar_type *type, int64_t rows, int64_t cols);

/* Rounds `value` to the matrix's type, so that Weft is given exactly this matrix. */
void reference_add(reference *a, int64_t row, int64_t column, number value);

reference *reference_scaled(const reference *a, number factor);

/* Rows `first` to `first + count - 1`, numbered from 0. */
reference *reference_rows(const reference *a, int64_t first, int64_t count);

/* The same matrix, sorted by row and column, with its duplicates summed. */
reference *reference_sorted(const reference *a);

/* The same matrix in a random order, with some entries given as two halves. */
reference *reference_shuffled(const reference *a);

number *reference_multiply(const reference *a, const number *x);

/* ||b - A x|| / ||b|| */
double reference_residual(const reference *a, const number *b, const number *x);

/* Fails unless `got` is alpha A x + beta y, each row within its own rounding error. Rows that are
 * not finite must be so in both. */
void expect_product(const reference *a, number alpha, const number *x, number beta, const number *y,
                    const number *got);
