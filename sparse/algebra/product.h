/* Products and sums of matrices. Both calls are collective, take operands whose lanes are split in
 * any way, and give a derived matrix with the rows of the first operand, or NULL after a failure.
 * The operands must have one type, and shapes that fit. */
#pragma once

#include "matrix.h"

/* alpha A B + beta D. A and B may both be NULL, or D may be. */
weft_matrix *wf_matrix_product(weft_context *context, wf_number alpha, weft_matrix *a,
                               weft_matrix *b, wf_number beta, weft_matrix *d);

/* alpha A + beta B. Either may be NULL. */
weft_matrix *wf_matrix_sum(weft_context *context, wf_number alpha, weft_matrix *a, wf_number beta,
                           weft_matrix *b);
