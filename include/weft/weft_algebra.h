/* Sparse algebra on the device, across lanes and ranks. docs/algebra.md is the manual for this
 * header, and the rules at the top of weft.h hold here too.
 *
 * A call that ends in a `weft_matrix **` makes a new matrix, which keeps its operands and the
 * symbolic part of its work. The operands of a call have one context and one type. */
#ifndef WEFT_WEFT_ALGEBRA_H
#define WEFT_WEFT_ALGEBRA_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { WEFT_AS_IS = 0, WEFT_TRANSPOSE, WEFT_CONJUGATE_TRANSPOSE } weft_transposition;

typedef enum {
    WEFT_LOWER = 0,
    WEFT_STRICT_LOWER,
    WEFT_UPPER,
    WEFT_STRICT_UPPER,
    WEFT_DIAGONAL
} weft_part;

/* Computes the values of a result again, from those that its operands have now. Its pattern stays,
 * and only the first such call on a product allocates. */
WEFT_API weft_status weft_matrix_recompute(weft_matrix *result);

/* C = alpha A B + beta D. A and B may both be NULL, or D may be. C has the rows of the first
 * operand and up to 2^31 - 1 columns. Its pattern follows from the operands' alone, so it keeps
 * zeros. */
WEFT_API weft_status weft_matrix_product(double alpha, weft_matrix *a, weft_matrix *b, double beta,
                                         weft_matrix *d, weft_matrix **c);
WEFT_API weft_status weft_matrix_product_complex(weft_complex alpha, weft_matrix *a, weft_matrix *b,
                                                 weft_complex beta, weft_matrix *d,
                                                 weft_matrix **c);

/* C = alpha A + beta B, likewise. Either operand may be NULL. */
WEFT_API weft_status weft_matrix_sum(double alpha, weft_matrix *a, double beta, weft_matrix *b,
                                     weft_matrix **c);
WEFT_API weft_status weft_matrix_sum_complex(weft_complex alpha, weft_matrix *a, weft_complex beta,
                                             weft_matrix *b, weft_matrix **c);

#ifdef __cplusplus
}
#endif

#endif
