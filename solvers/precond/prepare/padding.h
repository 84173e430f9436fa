/* A draft's rows, padded with zeros: for its diagonal, its fill and its blocks. */
#pragma once

#include "draft.h"

/* Sorted CSR with global columns. An entry's `source` is its global index in A's values, or -1. */
typedef struct {
    int64_t *start, *column, *source;
} wf_padded_rows;

/* `lanes` are B's, and `first_entry` is the global index of the rank's first in A. Threshold fill
 * with a matching may still exchange the draft's rows. */
wf_padded_rows wf_pad(wf_draft *draft, const wf_layout *lanes, int64_t first_entry);
void wf_padded_rows_destroy(wf_padded_rows *rows);
