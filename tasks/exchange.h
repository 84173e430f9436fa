/* Copies between lanes, of this rank or of others, planned once and made many times. */
#pragma once

#include "array.h"

enum { WF_REMOTE = -1 };

/* `count` elements, from one lane's piece of an array to another lane's piece of another. One end
 * may be WF_REMOTE, on rank `peer`; two ranks must list the transfers between them in one order. */
typedef struct {
    int from_lane, to_lane;
    int64_t from, to, count;
    int peer;
} wf_transfer;

typedef struct wf_exchange wf_exchange;

/* The arrays must outlive it. NULL on failure. */
wf_exchange *wf_exchange_create(weft_context *context, const wf_array *from, wf_array *to,
                                const wf_transfer *transfers, int64_t count);
void wf_exchange_destroy(wf_exchange *exchange);
