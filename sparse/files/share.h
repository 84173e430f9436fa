/* The share of a matrix that each rank takes. */
#pragma once

#include "layout.h"

/* The row near `wanted` at which a share of `rows` may begin without cutting a block. */
int64_t wf_share_boundary(const weft_context *context, int64_t wanted, int64_t rows);

/* This rank's rows, when all get about as many. */
wf_range wf_share_evenly(const weft_context *context, int64_t rows);

/* Collective. This rank's rows, when all get about as many entries plus rows. Each rank gives the
 * `row` of some `entries`, which may be anyone's. */
wf_range wf_share_by_entries(weft_context *context, int64_t rows, const int32_t *row,
                             int64_t entries);

/* Collective. Fails unless all ranks have found the same `facts` under `name`, which may mean
 * another file on another node. Ranks that took different paths would wait for each other for
 * ever. */
bool wf_check_ranks_alike(weft_context *context, const char *name, const void *facts, int bytes);
