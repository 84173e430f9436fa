/* What the ranks of a context do together on the host. With one rank, none of it needs MPI.
 *
 * Every collective first agrees on whether any rank has failed, and does nothing if one has. A
 * rank that fails may therefore skip ahead: the next agreement that it enters, at the latest in
 * wf_finish_together, meets the one that the others wait in. */
#pragma once

#include "context.h"

/* Returns true if no rank has failed. Otherwise all get the failure of the lowest one that has. */
bool wf_agree(weft_context *context);

/* The same for `failure`, on the callers' threads, whatever the root's queue is doing. */
bool wf_callers_agree(const weft_context *root, wf_failure *failure);

/* `all` gets each rank's `bytes`, in rank order. */
bool wf_ranks_gather(weft_context *context, const void *mine, int bytes, void *all);

/* Over all ranks, and over those before this one. After a failure the result means nothing. */
int64_t wf_ranks_sum(weft_context *context, int64_t value);
int64_t wf_ranks_max(weft_context *context, int64_t value);
int64_t wf_ranks_sum_before(weft_context *context, int64_t value);
bool wf_ranks_same(weft_context *context, int64_t value);

/* How many lanes the ranks have together. */
int64_t wf_all_lanes(weft_context *context);

/* The least of the ranks' indices, where -1 stands for none. */
int64_t wf_ranks_first(weft_context *context, int64_t index);

/* The largest of the ranks' magnitudes, which have no sign. */
double wf_ranks_largest(weft_context *context, double magnitude);

/* Sends `count_to[r]` records of `size` bytes to each rank r; `records` holds them in rank order.
 * Returns those received, in rank order and for free(), with their number in `received`;
 * or NULL. */
void *wf_ranks_route(weft_context *context, const void *records, const int64_t *count_to, int size,
                     int64_t *received);
