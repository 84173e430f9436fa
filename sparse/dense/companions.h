/* What a matrix keeps for its products with dense operands, from the first that needs it. */
#pragma once

#include "halo.h"
#include "matrix.h"

#include <weft/weft_algebra.h>

typedef struct wf_companions wf_companions;

/* Collective. op(A), with A's present values. It lives as long as A, and must not be retained.
 * NULL on failure. */
weft_matrix *wf_kept_transpose(weft_matrix *a, weft_transposition op);

/* Collective. For ghosts of WF_COLUMNS_AT_ONCE elements each. NULL on failure. */
const wf_halo_buffers *wf_kept_wide_halo(weft_matrix *a);

/* See kernels/ops/dense/long_rows.h. */
typedef struct {
    wf_extent count, cuts;
    wf_array *rows, *cut_start, *cut_stop;
    wf_array *sums; /* room for WF_COLUMNS_AT_ONCE of each cut */
} wf_long_rows;

/* NULL on failure. */
const wf_long_rows *wf_kept_long_rows(weft_matrix *a);

/* For a matrix that has lost its last reference. */
void wf_companions_destroy(weft_matrix *a);
