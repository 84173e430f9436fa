/* A halo that is planned by those who send, where halo.c starts from those who receive. */
#include "halo.h"

#include <stdlib.h>

/* What one lane sends to another. */
typedef struct {
    int64_t first, count; /* among those that the sender packs */
    int32_t from_rank, from_lane, to_rank, to_lane;
} parcel;

/* Lists them in the order of the ranks that get them; returns how many. */
static int64_t list_parcels(wf_halo *halo, const int64_t *count, int per_rank, parcel *parcels,
                            int64_t *count_to)
{
    const weft_context *context = halo->context;
    const int64_t owners = (int64_t)context->ranks * per_rank;
    int64_t listed = 0;
    for (int64_t owner = 0; owner < owners; owner++)
        FOR_LANES (lane, context) {
            const int64_t elements = count[lane * owners + owner];
            if (elements == 0)
                continue;
            parcels[listed++] = (parcel){.first = halo->sent.of[lane],
                                         .count = elements,
                                         .from_rank = context->rank,
                                         .from_lane = lane,
                                         .to_rank = (int32_t)(owner / per_rank),
                                         .to_lane = (int32_t)(owner % per_rank)};
            halo->sent.of[lane] += elements;
            count_to[owner / per_rank]++;
        }
    return listed;
}

static void list_departures(wf_halo *halo, const parcel *parcels, int64_t count)
{
    for (const parcel *p = parcels; p < parcels + count; p++)
        if (p->to_rank != p->from_rank)
            halo->transfers[halo->transfer_count++] =
                (wf_transfer){p->from_lane, WF_REMOTE, p->first, 0, p->count, p->to_rank};
}

static void list_arrivals(wf_halo *halo, const parcel *parcels, int64_t count)
{
    for (const parcel *p = parcels; p < parcels + count; p++) {
        const int from = p->to_rank == p->from_rank ? p->from_lane : WF_REMOTE;
        halo->transfers[halo->transfer_count++] = (wf_transfer){
            from, p->to_lane, p->first, halo->ghosts.of[p->to_lane], p->count, p->from_rank};
        halo->ghosts.of[p->to_lane] += p->count;
    }
}

wf_halo wf_halo_plan_by_senders(weft_context *context, const int64_t *count, int per_rank)
{
    wf_failure *failure = &context->failure;
    wf_halo halo = {.context = context};
    parcel *sent =
        wf_allocate(failure, (int64_t)context->lanes * context->ranks * per_rank, sizeof *sent);
    int64_t *count_to = wf_allocate(failure, context->ranks, sizeof *count_to);
    const int64_t departures =
        wf_failed(context) ? 0 : list_parcels(&halo, count, per_rank, sent, count_to);

    int64_t arrivals = 0;
    parcel *received = wf_ranks_route(context, sent, count_to, sizeof *sent, &arrivals);
    halo.transfers = wf_allocate(failure, departures + arrivals, sizeof *halo.transfers);
    if (received && halo.transfers) {
        list_departures(&halo, sent, departures);
        list_arrivals(&halo, received, arrivals);
    }
    if (wf_ranks_max(context, departures) > 0)
        halo.index = wf_array_create(context, &halo.sent, sizeof(int32_t));
    free(received);
    free(count_to);
    free(sent);
    return halo;
}
