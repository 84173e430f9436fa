/* The fused executor where a body cannot be captured: on CPU lanes, on GPUs that meet by events,
 * and between ranks. One task per lane steps through that lane's nodes.
 *
 * Lanes publish how many operations they have passed, and wait for each other only at the edges
 * that cross lanes. On a GPU, passed means queued: the wait ensures that the event has been
 * recorded, and the stream then waits for the event. */
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "queue.h"
#include "ranks.h"

#include <sched.h>
#include <stdatomic.h>

enum { SPINS_PER_YIELD = 256 };

typedef struct {
    _Alignas(128) _Atomic int64_t passed;
} lane_counter;

typedef struct {
    const wf_graph *graph;
    const wf_operation *first;
    int passes;
    lane_counter lanes[WF_MAX_LANES];
} gang;

/* After a failure a lane may never arrive, and the results no longer matter. */
static void wait_for_lanes(const gang *all, int64_t passed)
{
    const weft_context *context = all->graph->context;
    FOR_LANES (lane, context)
        for (int64_t spins = 1;
             atomic_load_explicit(&all->lanes[lane].passed, memory_order_acquire) < passed; spins++)
            if (spins % SPINS_PER_YIELD == 0) {
                if (wf_failed(context))
                    return;
                sched_yield();
            }
}

static void queue_on_gpu(const wf_operation *operation, int lane)
{
    const weft_context *context = operation->context;
    if (!WF_HAS_GPU(context))
        return;
    wf_gpu *gpu = context->gpu[lane];
    if (operation->kind == WF_START_COPIES)
        wf_gpu_step_aside(gpu);
    FOR_LANES (other, context)
        if (operation->awaits && other != lane)
            wf_gpu_await(gpu, context->gpu[other]);
    if (operation->kind == WF_JOIN_COPIES)
        wf_gpu_join(gpu);
    else
        wf_node_run(&operation->nodes[lane]);
    if (operation->kind == WF_START_COPIES)
        wf_gpu_step_back(gpu);
    if (operation->signals)
        wf_gpu_signal(gpu);
}

/* All CPU lanes see their guard set by the same operation, so all leave at the same place. */
static void run_lane(void *argument, int lane)
{
    gang *all = argument;
    const wf_graph *graph = all->graph;
    const bool on_gpu = graph->context->on_gpu;
    int64_t passed = 0;
    for (int pass = 0; pass < all->passes; pass++)
        for (const wf_operation *operation = all->first; wf_is_in_segment(operation);
             operation = operation->next) {
            if (operation->lag)
                wait_for_lanes(all, passed + 1 - operation->lag);
            if (operation->kind == WF_HOST_STEP) {
                if (lane == 0)
                    wf_host_step_run(graph->context, operation->step);
            } else if (on_gpu) {
                queue_on_gpu(operation, lane);
            } else {
                wf_node_run(&operation->nodes[lane]);
            }
            atomic_store_explicit(&all->lanes[lane].passed, ++passed, memory_order_release);
            if (!on_gpu && operation->kind == WF_KERNEL && *wf_guard_of(graph, lane))
                return;
        }
}

/* A GPU's guard is out of sight until the pass is over, and other systems get their turn then. */
static int passes_per_task(weft_context *context)
{
    return context->on_gpu || wf_ranks_max(context, wf_shares_workers(context))
               ? 1
               : WF_PASSES_PER_TASK;
}

void wf_stepping_run(const wf_graph *graph, const wf_operation *first, int passes)
{
    weft_context *context = graph->context;
    gang all;
    all.graph = graph;
    all.first = first;
    all.passes = passes;
    FOR_LANES (lane, context)
        atomic_init(&all.lanes[lane].passed, 0);
    (context->ranks > 1 ? wf_run_with_caller : wf_run_on_lanes)(context, run_lane, &all);
}

void wf_stepping_repeat(wf_graph *graph, int passes)
{
    weft_context *context = graph->context;
    const int batch = passes == 1 ? 1 : passes_per_task(context);
    /* Once the ranks agree, none may need a worker that another gang holds. */
    wf_crew_wait(context);
    for (int stop = 0; !stop && passes > 0 && wf_agree(context); passes -= batch) {
        wf_stepping_run(graph, graph->first, passes < batch ? passes : batch);
        wf_array_peek(context, graph->guard, sizeof stop, &stop);
    }
}
