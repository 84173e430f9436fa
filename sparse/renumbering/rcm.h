/* The reverse Cuthill-McKee order, which gathers a matrix's entries near its diagonal. */
#pragma once

#include "pattern.h"

/* order[new] = old, for a host CSR pattern that need not be symmetric or connected. Columns from
 * `n` on are ignored. Returns false on failure. */
bool wf_reverse_cuthill_mckee(int64_t n, const int64_t *start, const int32_t *column,
                              int32_t *order, wf_failure *failure);

/* The same, for a pattern such as wf_symmetrise makes. */
bool wf_order_symmetric(const wf_pattern *graph, int32_t *order, wf_failure *failure);
