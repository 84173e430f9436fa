/* Which rank owns which rows, and records on the host sent to ranks. Both calls are collective, and
 * return memory for free(), or NULL on failure. */
#pragma once

#include "layout.h"

/* Where each rank's rows start, and where the last one's end. */
int64_t *wf_directory_create(weft_context *context, int64_t own_rows);

/* Sends record i, of `size` bytes, to rank[i]. They arrive in the order of their senders, and each
 * sender's in the order given. After a failure it reads neither array. */
void *wf_dispatch(weft_context *context, const void *records, const int32_t *rank, int64_t count,
                  int64_t size, int64_t *received);
