/* The pattern of a sum on each lane, and its values. Nothing here is collective. */
#pragma once

#include "ghost_rows.h"

/* How two patterns interleave; see kernels/ops/products/unions.h. */
typedef struct {
    wf_extent items;           /* of a pass over it */
    wf_array *pieces, *before; /* NULL if the patterns are alike */
} wf_union;

/* Fills in `plan`, and returns the pattern of X + Y, whose arrays are the caller's. */
wf_node_rows wf_unite(weft_context *context, const wf_node_rows *x, const wf_node_rows *y,
                      wf_union *plan);
void wf_union_destroy(wf_union *plan);

/* The result's values become alpha X + beta Y. With no `x`, they hold the first term already, on
 * their own pattern. `y` may be NULL. */
void wf_union_add(const wf_union *plan, wf_number alpha, const wf_array *x, wf_number beta,
                  const wf_array *y, weft_matrix *result);
