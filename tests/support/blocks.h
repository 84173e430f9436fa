/* Dense operands in random forms, with the values that they must hold. They last as long as the
 * case. */
#pragma once

#include "reference.h"

#include <weft/weft_dense.h>

/* A view, within a margin that no call may change. Numbers are listed column by column. */
typedef struct {
    weft_context *context;
    const scalar_type *type;
    int64_t rows, cols;
    const number *values; /* as it was made */
    weft_dense *view;

    weft_dense *whole;
    int64_t first_row, first_col, whole_rows, whole_cols;
    const number *of_whole;
} block;

weft_dense *adopt_dense(weft_dense *dense);
weft_dense *borrow_dense(weft_context *context, weft_dense_array array);

/* Local. Owned, borrowed or (on a lone rank) a vector; in either order; whole or a part. */
block *make_block(weft_context *context, const scalar_type *type, int64_t rows, int64_t cols,
                  const number *values);
block *random_block(weft_context *context, const scalar_type *type, int64_t rows, int64_t cols);

/* Fails if its margin has changed. */
number *read_block(const block *b);

/* Fails unless it holds `wanted`, within the rounding of `terms` terms of size 1. */
void expect_block(const block *b, const number *wanted, int64_t terms);

/* 0, 1 or any value, on the host or in an operand. */
typedef struct {
    number value;
    weft_scalar given;
} factor;

factor random_factor(weft_context *context, const scalar_type *type);

/* Values for an output: NaN if beta is 0, as they must then not be read. */
number *output_numbers(const scalar_type *type, int64_t count, factor beta);

/* alpha x + beta y */
number *combined(int64_t count, factor alpha, const number *x, factor beta, const number *y);

number conjugate_for(weft_transposition op, number z);
reference *reference_of_op(const reference *a, weft_transposition op);

/* A x, for several columns. */
number *reference_multiply_columns(const reference *a, const number *x, int64_t cols);

reference *reference_triangle(const reference *a, weft_part part, bool is_unit);
weft_triangular *make_triangular(weft_matrix *matrix, weft_part part, bool is_unit);

/* Distinct, below `size`, and in no order. */
int64_t *random_indices(int64_t size, int64_t count);
weft_indices *make_indices(weft_context *context, int64_t size, int64_t count,
                           const int64_t *index);
