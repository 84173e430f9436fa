/* Matrices that rearrange, select or scale the entries of another; diagonals; and export.
 * docs/algebra.md is the manual for this header, and the rules at the top of weft_algebra.h hold
 * here too. */
#ifndef WEFT_WEFT_STRUCTURE_H
#define WEFT_WEFT_STRUCTURE_H

#include <weft/weft_algebra.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- New matrices, each of which weft_matrix_recompute accepts ---- */

/* Each rank holds the rows of a transpose that are its columns of A. WEFT_AS_IS makes a copy. */
WEFT_API weft_status weft_matrix_transpose(weft_matrix *a, weft_transposition how,
                                           weft_matrix **result);

/* The entries of A in a triangle or on the diagonal. */
WEFT_API weft_status weft_matrix_part(weft_matrix *a, weft_part part, weft_matrix **result);

/* Ones on the diagonal of a matrix with the shape, the type and the split of A. */
WEFT_API weft_status weft_matrix_identity(weft_matrix *a, weft_matrix **result);

/* diag(d), with an entry in every row. */
WEFT_API weft_status weft_matrix_from_diagonal(weft_vector *d, weft_matrix **result);

/* diag(left) A diag(right). Either vector may be NULL, for ones. */
WEFT_API weft_status weft_matrix_scale(weft_vector *left, weft_matrix *a, weft_vector *right,
                                       weft_matrix **result);

/* Each rank gives an index for each of its `local_rows` and `local_cols`, numbered over all ranks.
 * NULL leaves them in their places. */
typedef struct {
    const void *row, *column;
    weft_index_type index_type;
    int index_base; /* 0 or 1 */
    weft_memory memory;
} weft_permutation;

/* result(i, j) = A(row[i], column[j]). The arrays are the caller's again on return. */
WEFT_API weft_status weft_matrix_permute(weft_matrix *a, const weft_permutation *permutation,
                                         weft_matrix **result);

typedef enum {
    WEFT_ABSOLUTE = 0,        /* keeps |a_ij| > threshold */
    WEFT_RELATIVE_TO_DIAGONAL /* keeps |a_ij| > threshold sqrt(|a_ii a_jj|), and the diagonal */
} weft_pruning;

/* These two choose entries by the values that A has now. A recomputation keeps that choice. */
WEFT_API weft_status weft_matrix_prune(weft_matrix *a, weft_pruning rule, double threshold,
                                       weft_matrix **result);
/* The k entries of each row with the largest moduli; of equal ones, the leftmost. */
WEFT_API weft_status weft_matrix_keep_largest(weft_matrix *a, int64_t k, weft_matrix **result);

/* ---- Diagonals, as vectors with a value for each row ---- */

/* d_i = a_ii, or 0 where there is no such entry. Returns once the work is submitted. */
WEFT_API weft_status weft_matrix_get_diagonal(weft_matrix *a, weft_vector *d);

/* a_ii = d_i. If one of these entries is not stored or not finite, A is unchanged. */
WEFT_API weft_status weft_matrix_set_diagonal(weft_matrix *a, weft_vector *d);

/* y_i = 1 / x_i; they may be one vector. A zero is refused with its row, and y is then unchanged.
 * The replay of a graph does not wait to look for zeros, whose inverses are not finite. */
WEFT_API weft_status weft_vector_invert(weft_vector *x, weft_vector *y);

/* ---- Export ---- */

/* What a rank gets. Indices are numbered over all ranks and sorted; starts count its own entries.
 */
typedef enum {
    WEFT_CSR = 0,         /* its rows: `row` has local_rows + 1 starts */
    WEFT_CSC,             /* its columns: `column` has local_cols + 1 starts */
    WEFT_COO,             /* its rows: `row` has the row of each entry */
    WEFT_BLOCK_CSR,       /* as CSR, whose entries are square blocks, each stored row by row */
    WEFT_DENSE_BY_ROWS,   /* its row i and column j at value[i * leading + j] */
    WEFT_DENSE_BY_COLUMNS /* the same at value[i + j * leading] */
} weft_format;

/* The caller's arrays; any that is NULL is left out. Fields left at zero mean CSR with 0-based
 * 32-bit indices in host memory. */
typedef struct {
    weft_format format;
    int64_t room; /* how many entries or blocks the arrays of a sparse format can hold */
    void *row, *column;
    void *value; /* of the matrix's type */
    weft_index_type index_type;
    int index_base;     /* 0 or 1 */
    weft_memory memory; /* of all three arrays */
    int block_size;     /* divides the columns, and each rank's rows */
    int64_t leading;    /* dimension of a dense format; 0 leaves no gaps */
} weft_export;

/* Complete on return. `entries`, unless NULL, gets this rank's count of entries or blocks, so a
 * call with no arrays tells how much room they need. */
WEFT_API weft_status weft_matrix_export(weft_matrix *matrix, const weft_export *to,
                                        int64_t *entries);

#ifdef __cplusplus
}
#endif

#endif
