/* Turns a list of entries into sorted CSR on the host's threads. */
#pragma once

#include "context.h"

/* `coo` must be valid, with 32-bit indices that count from 0. Repeated entries are summed in their
 * order, in double. Free `csr` with wf_arrays_free, after a failure too. */
bool wf_group_by_row(weft_context *context, const weft_arrays *coo, weft_arrays *csr);
