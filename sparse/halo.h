/* Which elements of a distributed array each lane needs from the others: its ghosts. */
#pragma once

#include "graph.h"
#include "layout.h"

typedef struct {
    weft_context *context;
    wf_extent ghosts;
    wf_extent sent;  /* elements that each lane packs, for one receiver after another */
    wf_array *index; /* where they are in its piece; NULL if no lane of any rank has a ghost */
    wf_transfer *transfers;
    int64_t transfer_count;
} wf_halo;

/* Collective. `ghost` has the global numbers (int64_t) in `owners` of each lane's `ghosts`, with
 * those of one owner adjacent. None is the lane's own. */
wf_halo wf_halo_plan(weft_context *context, const wf_layout *owners, const wf_extent *ghosts,
                     const wf_array *ghost);

/* Collective. `count` has, for each of this rank's lanes, how many elements it sends to each of the
 * `per_rank` lanes of each rank; it packs them in that order. The caller fills in `index`. */
wf_halo wf_halo_plan_by_senders(weft_context *context, const int64_t *count, int per_rank);

void wf_halo_destroy(wf_halo *halo);

/* The buffers of a halo's exchange, for elements of one size. All are NULL if it has no ghosts. */
typedef struct {
    const wf_halo *halo;
    wf_array *sent, *ghost;
    wf_exchange *exchange; /* from `sent` to `ghost` */
} wf_halo_buffers;

/* `size` is a multiple of 4. The halo must outlive them. */
wf_halo_buffers wf_halo_buffers_create(const wf_halo *halo, int64_t size);
void wf_halo_buffers_destroy(wf_halo_buffers *buffers);

/* Fills `sent` from the lanes' pieces of `x`. */
void wf_halo_pack(wf_graph *graph, const wf_halo_buffers *buffers, const wf_array *x);

/* Fills `ghost` from `sent` or, if `x` is given, from that. */
void wf_halo_fetch(wf_graph *graph, const wf_halo_buffers *buffers, const wf_array *x);
