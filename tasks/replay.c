/* The fused executor on the GPUs of one rank: each lane's task replays its nodes as a captured
 * graph. Several lanes meet by flags, in kernels, so the host takes no part in an iteration. */
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "queue.h"

bool wf_can_replay(const weft_context *context)
{
    return WF_HAS_GPU(context) && context->ranks == 1 && !context->trace && context->meets_by_flags;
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

static void open_mailboxes(wf_graph *graph)
{
    weft_context *context = graph->context;
    const int64_t words = graph->sums.most * (int64_t)(sizeof(wf_number) / sizeof(uint32_t));
    const wf_extent one = wf_each(context, 1), all = wf_each(context, 2 * words * context->lanes);
    graph->board = wf_array_zeros(context, &all, sizeof(uint64_t));
    wf_mailbox mailbox[WF_MAX_GPUS];
    for (int lane = 0; graph->board && lane < context->lanes; lane++) {
        mailbox[lane] = (wf_mailbox){.lane = lane, .lanes = context->lanes, .words = words};
        FOR_LANES (other, context)
            mailbox[lane].board[other] = (uint64_t *)wf_array_memory(graph->board, other);
    }
    graph->mailbox = wf_array_of(context, &one, sizeof *mailbox, mailbox);
}

/* A kernel that completes its lane's sums also meets the others over them, and concludes. That
 * spares the operations that were recorded for it. */
static void capture_kernel(const wf_graph *graph, const wf_operation *operation, int lane)
{
    if (graph->mailbox && wf_writes(operation, graph->sums.totals))
        return;
    wf_node node = operation->nodes[lane];
    if (operation->awaits && !node.launch.totals) /* no lane fetches those here */
        meet(graph, lane, NULL);
    if (operation->completes_sums) {
        node.launch.mailbox = (wf_mailbox *)wf_array_memory(graph->mailbox, lane);
        node.launch.conclude = true;
    }
    wf_node_run(&node);
}

/* A halo is fetched on the second stream, if there is work for the first meanwhile. */
static void capture_lane(const wf_graph *graph, int lane)
{
    wf_gpu *gpu = graph->context->gpu[lane];
    bool is_aside = false;
    for (const wf_operation *operation = graph->first; operation; operation = operation->next) {
        if (operation->kind == WF_KERNEL) {
            capture_kernel(graph, operation, lane);
        } else if (!graph->mailbox) { /* a lone lane copies from itself */
            wf_node_run(&operation->nodes[lane]);
        } else if (operation->kind == WF_JOIN_COPIES) {
            if (is_aside)
                wf_gpu_join(gpu);
        } else if (operation->exchange->target != graph->sums.fetched) {
            is_aside = operation->kind == WF_START_COPIES && operation->next->kind == WF_KERNEL;
            if (is_aside)
                wf_gpu_step_aside(gpu);
            meet(graph, lane, operation->exchange);
            if (is_aside)
                wf_gpu_step_back(gpu);
        }
    }
}

void wf_replay_capture(wf_graph *graph)
{
    weft_context *context = graph->context;
    if (context->lanes > 1)
        open_mailboxes(graph);
    wf_crew_wait(context); /* no task may add to a stream while it is captured */
    struct wf_trace *profile = context->profile; /* nor may its marks */
    context->profile = NULL;
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        wf_gpu_begin_graph(context->gpu[lane]);
        capture_lane(graph, lane);
        graph->captured[lane] = wf_gpu_end_graph(context->gpu[lane], wf_guard_of(graph, lane));
    }
    context->profile = profile;
}

typedef struct {
    const wf_graph *graph;
    int passes; /* of the next task */
    bool has_stopped;
} gang;

static void run_lane(void *argument, int lane)
{
    gang *all = argument;
    const weft_context *context = all->graph->context;
    bool has_stopped = false;
    for (int pass = 0; pass < all->passes && !has_stopped; pass++)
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
    run_lane(all, 0);
}

/* A kernel that polls flags must not meet another thread's call that waits for the whole device,
 * as freeing pinned memory and loading a kernel do. Events are safe from that. */
void wf_replay_repeat(wf_graph *graph, int passes)
{
    gang all = {graph, passes, false};
    if (wf_shares_workers(graph->context)) {
        if (graph->mailbox)
            wf_stepping_repeat(graph, passes);
        else
            replay_here(&all);
        return;
    }
    for (; passes > 0 && !all.has_stopped && !wf_failed(graph->context); passes -= all.passes) {
        all.passes = passes < WF_PASSES_PER_TASK ? passes : WF_PASSES_PER_TASK;
        wf_run_on_lanes(graph->context, run_lane, &all);
        if (graph->mailbox)
            check_meetings(graph);
    }
}

#endif
