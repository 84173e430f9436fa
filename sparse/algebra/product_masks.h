/* New values of A B with no search; see kernels/ops/products/masks.h. Nothing here is collective:
 * a rank gets the same bits with masks as without. */
#pragma once

#include "product_sort.h"

typedef struct {
    enum { WF_NO_MASKS = 0, WF_SHORT_ROWS, WF_ANY_ROWS } kind;
    wf_array *rows, *runs;       /* of short rows */
    wf_array *mask_start, *mask; /* of any */
} wf_product_masks;

/* `column` has the result's as global numbers. It makes none where they would be slower than a
 * search, far larger than the result or too large for the option `memory`, or on failure. */
void wf_product_masks_create(wf_product_masks *masks, const wf_multiplicands *in,
                             const weft_matrix *result, const wf_array *column);
void wf_product_masks_destroy(wf_product_masks *masks);

/* Writes all the target's values. */
void wf_product_masks_values(const wf_product_masks *masks, const wf_multiplicands *in,
                             const wf_product_target *to);
