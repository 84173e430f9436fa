/* The two levels of a partition: rows go to ranks, and each rank then splits its own among its
 * lanes, which so hold neighbouring parts. */
#pragma once

#include "rows.h"

/* Collective, on several ranks. Moves the rows, which have not moved before, to their parts. */
void wf_deal_to_ranks(weft_context *context, wf_host_rows *rows);

/* The new order of this rank's rows of `matrix` (order[new] = old), for free(): lane after lane,
 * with each lane's in reverse Cuthill-McKee order. `first` gets where the lanes start. */
int32_t *wf_deal_to_lanes(const weft_matrix *matrix, const wf_host_rows *rows, wf_extent *first);
