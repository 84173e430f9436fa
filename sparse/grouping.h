/* Turns a list of entries into CSR on the host, by counting. */
#pragma once

#include "failure.h"

/* `coo` must be valid and 0-based, with no more columns than 32 bits can number. A row's entries
 * keep their order, and repeated ones stay. Free `csr` with wf_arrays_free, after a failure too. */
bool wf_group_by_row(const weft_arrays *coo, weft_arrays *csr, wf_failure *failure);
