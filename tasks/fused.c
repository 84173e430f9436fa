/* The fused executor: one task per lane runs that lane's nodes, for many passes over the body.
 *
 * A GPU lane replays them as a captured graph. CPU lanes publish how many operations they have
 * finished, and wait for each other only where an edge crosses lanes. */
#include "crew.h"
#include "gpu.h"
#include "node.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    PASSES_PER_TASK = 64, /* after which other work may have the worker */
    SPINS_PER_YIELD = 256
};

typedef struct {
    _Alignas(128) _Atomic int64_t finished;
} lane_counter;

typedef struct {
    const wf_graph *graph;
    bool has_stopped;
    lane_counter lanes[WF_MAX_LANES];
} gang;

static bool writes_source(const wf_operation *writer, const wf_operation *exchange)
{
    for (int i = 0; exchange->source && i < writer->use_count; i++)
        if (writer->uses[i].writes &&
            wf_array_handle(writer->uses[i].array, 0) == wf_array_handle(exchange->source, 0))
            return true;
    return false;
}

/* An exchange follows the last write of its source, and a write follows the last exchange that
 * read what it overwrites, which may lie in the previous pass. */
static void find_edges_between_lanes(wf_graph *graph)
{
    const int length = (int)graph->length;
    wf_operation **body = wf_allocate(&graph->context->failure, length, sizeof(wf_operation *));
    if (!body)
        return;
    int count = 0;
    for (wf_operation *operation = graph->first; operation; operation = operation->next)
        body[count++] = operation;
    for (int i = 0; i < count; i++)
        for (int lag = 1; lag <= count && !body[i]->lag; lag++) {
            const wf_operation *earlier = body[(i + count - lag) % count];
            if (writes_source(earlier, body[i]) || writes_source(body[i], earlier))
                body[i]->lag = lag;
        }
    free(body);
}

static const int *guard_of(const wf_graph *graph, int lane)
{
    return (const int *)wf_array_memory(graph->guard, lane);
}

void wf_fused_prepare(wf_graph *graph)
{
    weft_context *context = graph->context;
    if (WF_HAS_GPU(context)) {
        wf_crew_wait(context); /* no task may add to the stream while it is captured */
        wf_gpu_begin_graph(context->gpu);
        for (const wf_operation *operation = graph->first; operation; operation = operation->next)
            wf_node_run(&operation->nodes[0]);
        graph->captured = wf_gpu_end_graph(context->gpu, guard_of(graph, 0));
    } else if (context->lanes > 1) {
        find_edges_between_lanes(graph);
    }
}

/* Returns false if the context fails, as a lane may then never arrive. */
static bool wait_for_lanes(const gang *all, int64_t finished)
{
    const weft_context *context = all->graph->context;
    FOR_LANES (lane, context)
        for (int64_t spins = 1;
             atomic_load_explicit(&all->lanes[lane].finished, memory_order_acquire) < finished;
             spins++)
            if (spins % SPINS_PER_YIELD == 0) {
                if (wf_failed(context))
                    return false;
                sched_yield();
            }
    return true;
}

/* All lanes set their guard in the same operation, so all leave at the same place. */
static bool run_on_cpu(gang *all, int lane)
{
    const wf_graph *graph = all->graph;
    int64_t finished = 0;
    for (int pass = 0; pass < PASSES_PER_TASK; pass++)
        for (const wf_operation *operation = graph->first; operation; operation = operation->next) {
            if (operation->lag && !wait_for_lanes(all, finished + 1 - operation->lag))
                return true;
            wf_node_run(&operation->nodes[lane]);
            atomic_store_explicit(&all->lanes[lane].finished, ++finished, memory_order_release);
            if (*guard_of(graph, lane))
                return true;
        }
    return false;
}

static void run_lane(void *argument, int lane)
{
    gang *all = argument;
    const weft_context *context = all->graph->context;
    bool has_stopped = false;
    if (WF_HAS_GPU(context))
        for (int pass = 0; pass < PASSES_PER_TASK && !has_stopped; pass++)
            has_stopped = wf_gpu_replay(context->gpu, all->graph->captured) || wf_failed(context);
    else
        has_stopped = run_on_cpu(all, lane);
    if (lane == 0)
        all->has_stopped = has_stopped;
}

void wf_fused_repeat(wf_graph *graph)
{
    gang all;
    all.graph = graph;
    all.has_stopped = false;
    while (!all.has_stopped && !wf_failed(graph->context)) {
        FOR_LANES (lane, graph->context)
            atomic_init(&all.lanes[lane].finished, 0);
        wf_run_on_lanes(graph->context, run_lane, &all);
    }
}
