/* Which values of x each lane needs from the others. */
#pragma once

#include "matrix.h"

typedef struct {
    wf_extent sent;  /* values that each lane packs, for one receiver after another */
    wf_array *index; /* where they are in its piece of x */
    wf_transfer *transfers;
    int64_t transfer_count;
} wf_halo;

void wf_halo_plan(wf_halo *halo, const weft_matrix *matrix);
void wf_halo_destroy(wf_halo *halo);
