/* The two phases of A B on each lane. Neither is collective.
 *
 * Each has tiers of teams, from small and quick to large. The tier that suits the average row gets
 * all rows, and leaves those that it cannot hold to the next; the last leaves them to a sort. */
#pragma once

#include "product_sort.h"

/* The pattern of A B, with global columns. Its arrays are the caller's. */
wf_node_rows wf_product_pattern(const wf_multiplicands *in);

enum { WF_SUMMING_TIERS = 3 };

/* Who sums which rows. It must not move. */
typedef struct {
    wf_row_list rows[WF_SUMMING_TIERS + 1];
    wf_product_sort *sort;
} wf_product_plan;

/* `result` has a pattern that holds that of A B. */
void wf_product_plan_rows(wf_product_plan *plan, const wf_multiplicands *in,
                          const weft_matrix *result);
void wf_product_plan_destroy(wf_product_plan *plan);

/* Writes all the target's values, and allocates nothing. */
void wf_product_values(const wf_product_plan *plan, const wf_multiplicands *in,
                       const wf_product_target *to);
