/* The fused executor on the GPUs of one rank: each lane's task replays its nodes as a captured
 * graph. Several lanes meet by flags, in kernels, so the host takes no part in an iteration. */
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "queue.h"

bool wf_can_replay(const weft_context *context)
{
    return WF_HAS_GPU(context) && context->ranks == 1 && !context->trace &&
           (context->meets_by_flags ||
            (context->lanes == 1 && !wf_chose(context->options.meeting, "events")));
}

#ifdef WF_GPU

_Static_assert((int)WF_MAX_GPUS <= (int)WF_MOST_MEETING, "a meeting must hold every lane");

/* Waits until every lane is here, then makes this lane's copies, if there is an exchange. */
static void meet(const wf_graph *graph, int lane, const wf_exchange *exchange)
{
    const weft_context *context = graph->context;
    wf_meeting meeting = {.lane = lane, .lanes = context->lanes};
    FOR_LANES (other, context)
        meeting.mailbox[other] = (wf_mailbox *)wf_array_memory(graph->mailbox, other);
    /* In a loop, a lane fetches at most one piece from each lane. */
    for (int64_t i = exchange ? exchange->first_copy[lane] : 0;
         exchange && i < exchange->first_copy[lane + 1]; i++) {
        const wf_copy *copy = &exchange->copies[i];
        meeting.fetch[copy->from_lane] = (wf_fetch_piece){copy->from, copy->to, copy->bytes};
    }
    wf_launch launch = {0};
    wf_gpu_aim(context->gpu[lane], &launch);
    wf_gpu_check(context->gpu[lane], wf_gpu_meet(&launch, &meeting), "meeting");
}

void wf_replay_capture(wf_graph *graph)
{
    weft_context *context = graph->context;
    if (context->lanes > 1)
        graph->mailbox = wf_array_record(context, sizeof(wf_mailbox));
    wf_crew_wait(context); /* no task may add to a stream while it is captured */
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        wf_gpu_begin_graph(context->gpu[lane]);
        for (const wf_operation *operation = graph->first; operation; operation = operation->next) {
            if (operation->awaits)
                meet(graph, lane, operation->exchange);
            if (operation->kind == WF_KERNEL || !operation->awaits)
                wf_node_run(&operation->nodes[lane]);
        }
        graph->captured[lane] = wf_gpu_end_graph(context->gpu[lane], wf_guard_of(graph, lane));
    }
}

typedef struct {
    const wf_graph *graph;
    bool has_stopped;
} gang;

static void run_lane(void *argument, int lane)
{
    gang *all = argument;
    const weft_context *context = all->graph->context;
    bool has_stopped = false;
    for (int pass = 0; pass < WF_PASSES_PER_TASK && !has_stopped; pass++)
        has_stopped =
            wf_gpu_replay(context->gpu[lane], all->graph->captured[lane]) || wf_failed(context);
    if (lane == 0)
        all->has_stopped = has_stopped;
}

static void check_meetings(const wf_graph *graph)
{
    wf_mailbox mailbox[WF_MAX_GPUS];
    if (wf_array_read_each(graph->context, graph->mailbox, NULL, mailbox))
        FOR_LANES (lane, graph->context)
            if (mailbox[lane].gave_up)
                wf_fail(&graph->context->failure, WEFT_SYSTEM_FAILURE,
                        "GPU %d waited in vain for another: try meeting=events",
                        wf_gpu_device(graph->context->gpu[lane]));
}

/* A lone GPU needs no worker for a replay, and so leaves it to the other systems. */
static void replay_here(gang *all)
{
    weft_context *context = all->graph->context;
    wf_crew_wait(context);
    wf_gpu_select(context->gpu[0]);
    while (!all->has_stopped)
        run_lane(all, 0);
}

/* A kernel that polls flags must not meet another thread's call that waits for the whole device,
 * as freeing pinned memory and loading a kernel do. Events are safe from that. */
void wf_replay_repeat(wf_graph *graph)
{
    gang all = {graph, false};
    if (wf_shares_workers(graph->context)) {
        if (graph->mailbox)
            wf_stepping_repeat(graph);
        else
            replay_here(&all);
        return;
    }
    while (!all.has_stopped && !wf_failed(graph->context)) {
        wf_run_on_lanes(graph->context, run_lane, &all);
        if (graph->mailbox)
            check_meetings(graph);
    }
}

#endif
