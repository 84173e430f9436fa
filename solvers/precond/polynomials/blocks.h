/* The inverses of a matrix's diagonal blocks; see kernels/ops/polynomials/blocks.h. */
#pragma once

#include "matrix.h"

typedef struct {
    const weft_matrix *matrix;
    weft_type type;
    int size;
    wf_array *inverse; /* with a size of 1, a plain vector */
    wf_array *bad;
} wf_block_inverses;

/* No lane may cut a block, and the matrix must outlive them. */
wf_block_inverses wf_block_inverses_create(const weft_matrix *matrix, weft_type type, int size);
void wf_block_inverses_destroy(wf_block_inverses *blocks);

/* Collective. For `factor` times the matrix. Returns the first row with no good pivot, or -1. */
int64_t wf_invert_blocks(const wf_block_inverses *blocks, double factor);

/* y = factor inverse x */
void wf_apply_blocks(wf_graph *graph, const wf_block_inverses *blocks, double factor,
                     const wf_array *x, wf_array *y);
