/* The rows of an operand that each lane needs, as one CSR whose columns are global. */
#pragma once

#include "ghost_rows.h"

/* It must not move. */
typedef struct {
    weft_matrix *matrix; /* retained; NULL for an operand that is absent */

    /* Arrays that need no change are the matrix's own. */
    wf_node_rows pattern;
    wf_array *value;

    wf_array *origin; /* see kernels/ops/products/lane_rows.h; NULL if no row moves */
    wf_halo entry_halo;
    wf_halo_buffers fetched;
} wf_lane_rows;

/* Whether one lane holds everything, so that its columns are global. */
static inline bool wf_is_lone_lane(const weft_context *context)
{
    return context->ranks == 1 && context->lanes == 1;
}

/* Collective. Each lane gets its rows of `wanted`, and then its `ghosts`, whose numbers are in
 * `ghost`, in order. The matrix's columns must fit 32 bits. */
void wf_lane_rows_plan(wf_lane_rows *rows, weft_context *context, weft_matrix *matrix,
                       const wf_layout *wanted, const wf_extent *ghosts, const wf_array *ghost);

/* Collective. Brings `value` up to date. */
void wf_lane_rows_fetch(const wf_lane_rows *rows);

void wf_lane_rows_destroy(wf_lane_rows *rows);
