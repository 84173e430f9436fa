/* Dense products by CBLAS, cuBLAS or rocBLAS, as operations of a graph. The library is loaded when
 * it is first needed, as a GPU's costs a process hundreds of milliseconds and megabytes. */
#pragma once

#include "graph.h"

typedef struct wf_blas wf_blas;

/* NULL on failure. */
wf_blas *wf_blas_open(weft_context *context);
void wf_blas_close(wf_blas *blas);

/* A matrix on each lane, as it enters the product. It may be conjugated only if its order is not
 * that of C. */
typedef struct {
    wf_array *values;
    wf_extent offset;
    int64_t leading, batch_stride;
    bool is_row_major, is_conjugated;
} wf_blas_matrix;

/* C = alpha A B + beta C, `batch` times on each lane, where A is m x k and B is k x n. Sizes and
 * leading dimensions fit an int. A lane with a size of 0 does nothing. */
typedef struct {
    weft_type type;
    wf_extent m, n, k, batch;
    wf_number alpha, beta;
    wf_blas_matrix a, b, c;
} wf_gemm;

void wf_record_gemm(wf_graph *graph, const wf_blas *blas, const wf_gemm *gemm);
