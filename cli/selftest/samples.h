/* The self-test's matrices and vectors. Each matrix is Hermitian and diagonally dominant, so every
 * method solves it in a few steps. All values are small integers, so sums and products are exact
 * in any order and any type. */
#pragma once

#include <weft/weft.h>

typedef enum { STENCIL, UNSTRUCTURED, WIDE_GAPS, LONG_ROW, SAMPLE_COUNT } sample_kind;
typedef enum { AS_COO, AS_CSR } sample_form;

const char *sample_name(sample_kind kind);
int64_t sample_rows(sample_kind kind);

/* In either form, the entries are given out of order and with duplicates. */
weft_status sample_create_matrix(weft_context *context, sample_kind kind, weft_type type,
                                 sample_form form, weft_matrix **matrix);

/* A vector that suits the matrix. Destroy it after a failure too. */
weft_status sample_create_vector(weft_context *context, sample_kind kind, weft_type type,
                                 weft_vector **vector);
