/* Each lane asks the owner of each of its ghosts for it, on whichever rank that is. A lane's ghosts
 * of one owner are adjacent, and travel as one transfer. */
#include "halo.h"

#include <stdlib.h>
#include <string.h>

/* Adjacent ghosts of one lane, with one owner. */
typedef struct {
    int64_t first, count; /* among the asking lane's ghosts */
    int32_t rank, lane;   /* that ask */
    int32_t owner_rank, owner_lane;
} request;

typedef struct {
    wf_halo *halo;
    int64_t *first; /* element of every lane of every rank */
    int per_rank;
    const int64_t *ghost; /* of all lanes, end to end */
} planner;

/* Lists the requests in the order of the ghosts, if there is room for them; returns how many. */
static int64_t list_requests(const planner *plan, request *requests)
{
    const weft_context *context = plan->halo->context;
    const int64_t owners = (int64_t)context->ranks * plan->per_rank, *ghost = plan->ghost;
    int64_t count = 0;
    FOR_LANES (lane, context) {
        const int64_t ghosts = plan->halo->ghosts.of[lane];
        for (int64_t first = 0, end = 0; first < ghosts; first = end, count++) {
            const int64_t owner = wf_owner_of(plan->first, owners, ghost[first]);
            const int64_t limit = owner + 1 < owners ? plan->first[owner + 1] : INT64_MAX;
            while (end < ghosts && ghost[end] >= plan->first[owner] && ghost[end] < limit)
                end++;
            if (requests)
                requests[count] = (request){first,
                                            end - first,
                                            context->rank,
                                            lane,
                                            (int32_t)(owner / plan->per_rank),
                                            (int32_t)(owner % plan->per_rank)};
        }
        ghost += ghosts;
    }
    return count;
}

static int by_owner_rank(const void *left, const void *right)
{
    const request *a = left, *b = right;
    if (a->owner_rank != b->owner_rank)
        return a->owner_rank - b->owner_rank;
    return a->lane != b->lane ? a->lane - b->lane : (a->first > b->first) - (a->first < b->first);
}

/* Sorts the requests by the rank that they go to, and writes which of its elements each owner is
 * asked for. `count_to` gets each rank's requests, and then each rank's elements. */
static void ask(const planner *plan, request *requests, int64_t count, int32_t *wanted,
                int64_t *count_to)
{
    const weft_context *context = plan->halo->context;
    const wf_extent before = wf_end_to_end(context, &plan->halo->ghosts);
    list_requests(plan, requests);
    qsort(requests, (size_t)count, sizeof *requests, by_owner_rank);
    for (const request *r = requests; r < requests + count; r++) {
        const int64_t *ghost = plan->ghost + before.of[r->lane] + r->first;
        const int64_t origin = plan->first[(int64_t)r->owner_rank * plan->per_rank + r->owner_lane];
        for (int64_t i = 0; i < r->count; i++)
            *wanted++ = (int32_t)(ghost[i] - origin);
        count_to[r->owner_rank]++;
        count_to[context->ranks + r->owner_rank] += r->count;
    }
}

static void list_arrivals(wf_halo *halo, const request *requests, int64_t count)
{
    for (const request *r = requests; r < requests + count; r++)
        if (r->owner_rank != r->rank)
            halo->transfers[halo->transfer_count++] =
                (wf_transfer){WF_REMOTE, r->lane, 0, r->first, r->count, r->owner_rank};
}

/* Lists what this rank's lanes send, and puts what they pack in `index`, lane after lane. */
static void answer(wf_halo *halo, const request *asked, int64_t count, const int32_t *wanted,
                   int32_t *index)
{
    for (const request *r = asked; r < asked + count; r++) {
        const int to = r->rank == r->owner_rank ? r->lane : WF_REMOTE;
        halo->transfers[halo->transfer_count++] = (wf_transfer){
            r->owner_lane, to, halo->sent.of[r->owner_lane], r->first, r->count, r->rank};
        halo->sent.of[r->owner_lane] += r->count;
    }
    wf_extent next = wf_end_to_end(halo->context, &halo->sent);
    for (const request *r = asked; r < asked + count; wanted += r++->count) {
        memcpy(index + next.of[r->owner_lane], wanted, (size_t)r->count * sizeof *index);
        next.of[r->owner_lane] += r->count;
    }
}

static void exchange_requests(const planner *plan, int64_t ghosts)
{
    wf_halo *halo = plan->halo;
    weft_context *context = halo->context;
    wf_failure *failure = &context->failure;
    const int64_t count = wf_failed(context) ? 0 : list_requests(plan, NULL);
    request *requests = wf_allocate(failure, count, sizeof *requests);
    int32_t *wanted = wf_allocate(failure, ghosts, sizeof *wanted);
    int64_t *count_to = wf_allocate(failure, 2 * (int64_t)context->ranks, sizeof *count_to);
    if (!wf_failed(context))
        ask(plan, requests, count, wanted, count_to);

    int64_t asked_count = 0, elements = 0;
    request *asked = wf_ranks_route(context, requests, count_to, sizeof *requests, &asked_count);
    int32_t *asked_for = asked ? wf_ranks_route(context, wanted, count_to + context->ranks,
                                                sizeof *wanted, &elements)
                               : NULL;
    int32_t *index = wf_allocate(failure, elements, sizeof *index);
    halo->transfers = wf_allocate(failure, count + asked_count, sizeof *halo->transfers);
    if (asked_for && !wf_failed(context)) {
        list_arrivals(halo, requests, count);
        answer(halo, asked, asked_count, asked_for, index);
    }
    halo->index = wf_array_of(context, &halo->sent, sizeof *index, index);
    void *const buffers[] = {requests, wanted, count_to, asked, asked_for, index};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        free(buffers[i]);
}

wf_halo wf_halo_plan(weft_context *context, const wf_layout *owners, const wf_extent *ghosts,
                     const wf_array *ghost)
{
    wf_halo halo = {.context = context, .ghosts = *ghosts};
    const int64_t total = wf_total(context, ghosts);
    if (wf_ranks_max(context, total) == 0)
        return halo;
    int64_t *on_host = wf_allocate(&context->failure, total, sizeof *on_host);
    planner plan = {.halo = &halo, .ghost = on_host};
    plan.first = wf_layout_gather(context, owners, &plan.per_rank);
    if (total > 0)
        wf_array_read_all(context, ghost, ghosts, on_host);
    exchange_requests(&plan, total);
    free(on_host);
    free(plan.first);
    return halo;
}

void wf_halo_destroy(wf_halo *halo)
{
    wf_array_destroy(halo->index);
    free(halo->transfers);
}

wf_halo_buffers wf_halo_buffers_create(const wf_halo *halo, int64_t size)
{
    wf_halo_buffers buffers = {.halo = halo};
    if (halo->index) {
        buffers.sent = wf_array_create(halo->context, &halo->sent, size);
        buffers.ghost = wf_array_create(halo->context, &halo->ghosts, size);
        buffers.exchange = wf_exchange_create(halo->context, buffers.sent, buffers.ghost,
                                              halo->transfers, halo->transfer_count);
    }
    return buffers;
}

void wf_halo_buffers_destroy(wf_halo_buffers *buffers)
{
    wf_exchange_destroy(buffers->exchange);
    WF_DESTROY(buffers->sent, buffers->ghost);
}

void wf_halo_pack(wf_graph *graph, const wf_halo_buffers *buffers, const wf_array *x)
{
    if (buffers->exchange)
        WF_RECORD(graph, gather_words, WF_INDEX, &buffers->halo->sent,
                  .words = (int)(wf_array_element_size(buffers->sent) / sizeof(uint32_t)),
                  .index = buffers->halo->index, .x = x, .y = buffers->sent);
}

void wf_halo_fetch(wf_graph *graph, const wf_halo_buffers *buffers, const wf_array *x)
{
    if (x)
        wf_halo_pack(graph, buffers, x);
    wf_graph_begin_exchange(graph, buffers->exchange);
    wf_graph_end_exchange(graph, buffers->exchange);
}
