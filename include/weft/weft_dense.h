/* Dense operands, and what works on them. docs/dense.md is the manual for this header, and the
 * rules at the top of weft.h hold here too.
 *
 * Rows are counted on the calling rank. The operands of a call have one context and one type, and
 * the one that it writes overlaps no other. A call that computes returns once its work is
 * submitted. With beta = 0, the output is not read. */
#ifndef WEFT_WEFT_DENSE_H
#define WEFT_WEFT_DENSE_H

#include <weft/weft_algebra.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_dense weft_dense;
typedef struct weft_triangular weft_triangular;
typedef struct weft_indices weft_indices;

/* ---- Views. All these calls are local. ---- */

typedef enum { WEFT_COLUMN_MAJOR = 0, WEFT_ROW_MAJOR } weft_order;

/* The caller's memory. Element (i, j) is values[offset + i stride + j leading] if it is
 * column-major, and values[offset + i leading + j stride] if it is row-major. */
typedef struct {
    int64_t rows, cols;
    void *values;
    weft_type type;
    weft_memory memory;
    weft_order order;
    int64_t leading; /* 0 means no gap between columns, or rows */
    int64_t stride;  /* 0 means 1 */
    int64_t offset;
} weft_dense_array;

/* Zeros, in Weft's memory. */
WEFT_API weft_status weft_dense_create(weft_context *context, weft_type type, int64_t rows,
                                       int64_t cols, weft_order order, weft_dense **dense);

/* After a call that uses it, the memory is the caller's again once weft_context_wait returns. */
WEFT_API weft_status weft_dense_borrow(weft_context *context, const weft_dense_array *array,
                                       weft_dense **dense);

/* These two share the values of what they view, and keep them alive. A vector is one column. */
WEFT_API weft_status weft_dense_view(weft_dense *whole, int64_t first_row, int64_t first_col,
                                     int64_t rows, int64_t cols, weft_dense **view);
WEFT_API weft_status weft_dense_of_vector(weft_vector *vector, weft_dense **view);
WEFT_API void weft_dense_destroy(weft_dense *dense);

/* ---- Scalars ---- */

/* `value`, times the element of a 1 x 1 operand if one is given. That is read when the work runs,
 * so it may be the result of an earlier call. */
typedef struct {
    weft_complex value;
    weft_dense *times;
} weft_scalar;

static inline weft_scalar weft_real(double value)
{
    const weft_scalar scalar = {{value, 0}, 0};
    return scalar;
}

/* ---- Sums and products ---- */

/* Local. Y = alpha X + beta Y, which also copies between any two layouts and memories. */
WEFT_API weft_status weft_dense_add(weft_scalar alpha, weft_dense *x, weft_scalar beta,
                                    weft_dense *y);

/* Y = alpha op(A) X + beta Y */
WEFT_API weft_status weft_matrix_multiply_dense(weft_scalar alpha, weft_transposition op,
                                                weft_matrix *a, weft_dense *x, weft_scalar beta,
                                                weft_dense *y);

/* C = alpha op(A) op(B) + beta C, with each rank's own operands. If A is transposed, the ranks'
 * products are added up, and each gets the sum. */
WEFT_API weft_status weft_dense_multiply(weft_scalar alpha, weft_transposition op_a, weft_dense *a,
                                         weft_transposition op_b, weft_dense *b, weft_scalar beta,
                                         weft_dense *c);

/* Local. y = alpha op(A) x + beta y for each i, where x and y are row i of X and Y, and row i of
 * `a` holds A in this order and with this leading dimension; 0 means no gaps. */
WEFT_API weft_status weft_dense_multiply_batch(weft_scalar alpha, weft_transposition op,
                                               weft_dense *a, weft_order order, int64_t leading,
                                               weft_dense *x, weft_scalar beta, weft_dense *y);

/* ---- Triangular solves ---- */

/* T is the part WEFT_LOWER or WEFT_UPPER of a square matrix, and follows its values. A zero pivot
 * is a bad argument, here or in a later solve, and the message names its row. */
WEFT_API weft_status weft_triangular_create(weft_matrix *matrix, weft_part part,
                                            bool has_unit_diagonal, weft_triangular **t);
WEFT_API void weft_triangular_destroy(weft_triangular *t);

/* X = alpha op(T)^-1 B */
WEFT_API weft_status weft_triangular_solve(weft_scalar alpha, weft_transposition op,
                                           weft_triangular *t, weft_dense *b, weft_dense *x);

/* ---- Sparse vectors: row i of X stands for row index[i] of Y ---- */

typedef struct {
    int64_t size; /* the rows of Y on this rank, among which the indices count */
    int64_t count;
    const void *index; /* distinct, in any order */
    weft_index_type index_type;
    int index_base;
    weft_memory memory;
} weft_index_array;

/* Local. The array is copied. */
WEFT_API weft_status weft_indices_create(weft_context *context, const weft_index_array *array,
                                         weft_indices **indices);
WEFT_API void weft_indices_destroy(weft_indices *indices);

/* Local. X = Y[index], Y[index] = X, and Y[index] += alpha X. */
WEFT_API weft_status weft_gather(weft_indices *indices, weft_dense *y, weft_dense *x);
WEFT_API weft_status weft_scatter(weft_indices *indices, weft_dense *x, weft_dense *y);
WEFT_API weft_status weft_sparse_axpy(weft_scalar alpha, weft_indices *indices, weft_dense *x,
                                      weft_dense *y);

/* The 1 x 1 result = op(x) y[index], summed over the ranks, for one column and a transposing op. */
WEFT_API weft_status weft_sparse_dot(weft_transposition op, weft_indices *indices, weft_dense *x,
                                     weft_dense *y, weft_dense *result);

#ifdef __cplusplus
}
#endif

#endif
