/* Each lane asks the owner of each of its ghosts for it, on whichever rank that is. A lane's ghosts
 * of one owner are adjacent, and travel as one transfer. */
#include "halo.h"

#include <stdlib.h>

typedef struct {
    int64_t column, ghost; /* global, and the asking lane's number for it */
    int32_t rank, lane;    /* that ask */
} request;

typedef struct {
    const wf_layout *owners;
    wf_halo *halo;
    int64_t *first; /* column of every lane of every rank */
    int per_rank;
    int64_t room; /* for transfers */
} planner;

static int64_t owner_of(const planner *plan, int64_t column)
{
    return wf_owner_of(plan->first, (int64_t)plan->halo->context->ranks * plan->per_rank, column);
}

/* Adds one value to the last transfer if it `continues` it, else as a new one. */
static void add_value(planner *plan, wf_transfer value, bool continues)
{
    wf_halo *halo = plan->halo;
    if (continues) {
        halo->transfers[halo->transfer_count - 1].count++;
        return;
    }
    if (halo->transfer_count == plan->room) {
        wf_transfer *more = realloc(halo->transfers, (size_t)(2 * plan->room + 1) * sizeof *more);
        if (!more) {
            wf_fail(&plan->halo->context->failure, WEFT_OUT_OF_MEMORY,
                    "out of host memory for a halo");
            return;
        }
        halo->transfers = more;
        plan->room = 2 * plan->room + 1;
    }
    halo->transfers[halo->transfer_count++] = value;
}

/* Writes the requests in the order of the ranks that they go to, and lists what will come back. */
static void ask(planner *plan, const int64_t *ghost, request *requests, int64_t *count_to,
                int64_t *next)
{
    weft_context *context = plan->halo->context;
    const wf_extent *ghosts = &plan->halo->ghosts;
    const int64_t total = wf_total(context, ghosts);
    for (int64_t i = 0; i < total; i++)
        count_to[owner_of(plan, ghost[i]) / plan->per_rank]++;
    for (int rank = 1; rank < context->ranks; rank++)
        next[rank] = next[rank - 1] + count_to[rank - 1];

    FOR_LANES (lane, context)
        for (int64_t i = 0, last_owner = -1; i < ghosts->of[lane] && !wf_failed(context);
             i++, ghost++) {
            const int64_t owner = owner_of(plan, *ghost);
            const int rank = (int)(owner / plan->per_rank);
            requests[next[rank]++] = (request){*ghost, i, context->rank, lane};
            if (rank != context->rank)
                add_value(plan, (wf_transfer){WF_REMOTE, lane, 0, i, 1, rank}, owner == last_owner);
            last_owner = owner;
        }
}

static int lane_of(const planner *plan, const request *asked)
{
    return (int)(owner_of(plan, asked->column) % plan->per_rank);
}

/* Lists what this rank's lanes pack and send. */
static void answer(planner *plan, const request *asked, int64_t count, int32_t *index)
{
    weft_context *context = plan->halo->context;
    wf_extent *sent = &plan->halo->sent, next = {{0}};
    for (int64_t i = 0; i < count && !wf_failed(context); i++) {
        const request *now = &asked[i];
        const int from = lane_of(plan, now),
                  to = now->rank == context->rank ? now->lane : WF_REMOTE;
        const bool continues = i > 0 && now[-1].rank == now->rank && now[-1].lane == now->lane &&
                               lane_of(plan, now - 1) == from;
        add_value(plan, (wf_transfer){from, to, sent->of[from]++, now->ghost, 1, now->rank},
                  continues);
    }
    for (int lane = 1; lane < context->lanes; lane++)
        next.of[lane] = next.of[lane - 1] + sent->of[lane - 1];
    for (int64_t i = 0; i < count && !wf_failed(context); i++) {
        const int from = lane_of(plan, &asked[i]);
        index[next.of[from]++] = (int32_t)(asked[i].column - plan->owners->first.of[from]);
    }
}

wf_halo wf_halo_plan(weft_context *context, const wf_layout *owners, const wf_extent *ghosts,
                     const wf_array *ghost)
{
    wf_failure *failure = &context->failure;
    wf_halo halo = {.context = context, .ghosts = *ghosts};
    const int64_t total = wf_total(context, ghosts);
    if (wf_ranks_max(context, total) == 0)
        return halo;
    planner plan = {.owners = owners, .halo = &halo};
    plan.first = wf_layout_gather(context, owners, &plan.per_rank);
    int64_t *wanted = wf_allocate(failure, total, sizeof *wanted);
    int64_t *count_to = wf_allocate(failure, 2 * (int64_t)context->ranks, sizeof *count_to);
    request *requests = wf_allocate(failure, total, sizeof *requests);
    if (total > 0 && wf_array_read_all(context, ghost, ghosts, wanted))
        ask(&plan, wanted, requests, count_to, count_to + context->ranks);
    free(wanted);

    int64_t count = 0;
    request *asked = wf_ranks_route(context, requests, count_to, sizeof *requests, &count);
    free(requests);
    int32_t *index = wf_allocate(failure, count, sizeof *index);
    if (asked && index)
        answer(&plan, asked, count, index);
    halo.index = wf_array_of(context, &halo.sent, sizeof *index, index);
    free(index);
    free(asked);
    free(count_to);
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
    wf_array_destroy(buffers->sent);
    wf_array_destroy(buffers->ghost);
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
