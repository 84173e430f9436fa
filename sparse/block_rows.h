/* Block CSR as COO, with an entry for each of the caller's values, in their order. */
#pragma once

#include "array.h"

typedef struct {
    int size;
    bool is_column_major;
} wf_block_form;

typedef struct {
    weft_arrays coo; /* with this rank's rows counted from 0, and the caller's own values */
    int64_t *on_host[2];
    wf_array *on_device[2];
} wf_block_entries;

/* Checks the indices, and fails if they are invalid. */
wf_block_entries wf_block_entries_create(weft_context *context, const weft_arrays *bsr,
                                         wf_block_form form);
void wf_block_entries_destroy(wf_block_entries *entries);
