/* A halo that is planned by those who send, where wf_halo_plan starts from those who receive. */
#pragma once

#include "halo.h"

/* Collective. `count` has, for each of this rank's lanes, how many elements it sends to each of the
 * `per_rank` lanes of each rank; it packs them in that order. The caller fills in `index`. */
wf_halo wf_dispatch_plan(weft_context *context, const int64_t *count, int per_rank);
