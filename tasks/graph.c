/* A graph's life: its list of operations, and the executor that gets them. */
#include "crew.h"
#include "gpu.h"
#include "node.h"

#include <stdlib.h>

enum {
    SHORTEST_BODY = 32,  /* conclusions, which all ranks count alike */
    MOST_IN_FLIGHT = 256 /* eager operations */
};

wf_graph *wf_graph_create_loop(weft_context *context, const wf_array *guard, int most_groups,
                               wf_executor executor)
{
    wf_graph *graph = wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, sizeof *graph);
    if (!graph)
        return NULL;
    *graph = (wf_graph){.context = context,
                        .guard = guard,
                        .executor = guard && context->avoids_gangs ? WF_DATAFLOW : executor,
                        .end = &graph->first};
    wf_sums_create(&graph->sums, context, most_groups);
    /* Once the guard is set, GPUs skip their kernels, but still exchange what those would sum. */
    for (int turn = 0; guard && context->on_gpu && graph->sums.fetched && turn < 2; turn++)
        wf_array_clear(context, graph->sums.of_lane[turn]);
    return graph;
}

/* A task costs more than a small product, and the GPUs' streams keep the order without one. */
void wf_graphs_open(weft_context *context)
{
    context->now = context->direct = wf_graph_create_loop(context, NULL, 1, WF_DATAFLOW);
    if (context->on_gpu && !wf_chose(context->options.executor, "dataflow"))
        context->direct = wf_graph_create_loop(context, NULL, 1, WF_FUSED);
}

bool wf_without_tasks(weft_context *context, bool (*work)(void *argument), void *argument)
{
    wf_graph *now = context->now;
    context->now = context->direct;
    const bool has_succeeded = work(argument);
    context->now = now;
    return has_succeeded;
}

void wf_graphs_close(weft_context *context)
{
    if (context->direct != context->now)
        wf_graph_destroy(context->direct);
    wf_graph_destroy(context->now);
}

static void forget_operations(wf_graph *graph)
{
    wf_crew_wait(graph->context);
    while (graph->first) {
        wf_operation *operation = graph->first;
        graph->first = operation->next;
        if (operation->owns_exchange)
            wf_exchange_destroy(operation->exchange);
        free(operation);
    }
    graph->end = &graph->first;
    graph->length = 0;
}

void wf_graph_destroy(wf_graph *graph)
{
    if (!graph)
        return;
    weft_context *context = graph->context;
    forget_operations(graph);
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        if (graph->captured[lane])
            wf_gpu_destroy_graph(context->gpu[lane], graph->captured[lane]);
    WF_DESTROY(graph->mailbox, graph->board);
    wf_sums_destroy(&graph->sums);
    free(graph);
}

wf_operation *wf_operation_begin(wf_graph *graph, wf_operation_kind kind, const char *name)
{
    weft_context *context = graph->context;
    if (wf_failed(context))
        return NULL;
    if (!graph->guard && graph->length == MOST_IN_FLIGHT)
        forget_operations(graph);
    const size_t bytes = sizeof(wf_operation) + (size_t)context->lanes * sizeof(wf_node);
    wf_operation *operation = wf_allocate(&context->failure, 1, (int64_t)bytes);
    if (!operation)
        return NULL;
    operation->context = context;
    operation->kind = kind;
    operation->name = name;
    FOR_LANES (lane, context) {
        operation->nodes[lane].operation = operation;
        operation->nodes[lane].lane = lane;
    }
    *graph->end = operation;
    graph->end = &operation->next;
    graph->length++;
    return operation;
}

void wf_operation_end(const wf_graph *graph, wf_operation *operation)
{
    weft_context *context = graph->context;
    if (graph->guard || wf_failed(context))
        return;
    if (graph->executor == WF_FUSED)
        wf_launch_directly(operation);
    else
        wf_dataflow_submit(operation);
}

void wf_operation_use(wf_operation *operation, const wf_array *array, bool writes)
{
    if (!array)
        return;
    wf_use *found = operation->uses, *end = found + operation->use_count;
    while (found < end && wf_array_handle(found->array, 0) != wf_array_handle(array, 0))
        found++;
    if (found == end)
        operation->uses[operation->use_count++].array = array;
    found->writes |= writes;
    if (writes)
        wf_array_note_write(array);
}

void wf_graph_count_work(wf_graph *graph, int kernels)
{
    if (graph)
        graph->conclusions += kernels;
}

bool wf_graph_end_iteration(wf_graph *graph)
{
    if (!graph || wf_failed(graph->context))
        return true;
    if (graph->iteration_length == 0)
        graph->iteration_length = graph->length;
    return graph->conclusions >= SHORTEST_BODY;
}

void wf_graph_close(wf_graph *graph)
{
    if (!graph || wf_failed(graph->context))
        return;
    if (*graph->context->options.graph && graph->context->rank == 0)
        wf_write_dot(graph, graph->context->options.graph);
    if (graph->executor == WF_DATAFLOW)
        return;
    if (graph->context->lanes > 1)
        wf_find_edges(graph);
    if (WF_HAS_GPU(graph->context) && wf_can_replay(graph->context) && !graph->has_callbacks)
        wf_replay_capture(graph);
}

void wf_graph_repeat(wf_graph *graph, int passes)
{
    if (!graph || wf_failed(graph->context))
        return;
    if (graph->has_callbacks)
        wf_callbacks_repeat(graph, passes);
    else if (graph->executor == WF_DATAFLOW)
        wf_dataflow_repeat(graph, passes);
    else if (WF_HAS_GPU(graph->context) && graph->captured[0] && !graph->context->profile)
        wf_replay_repeat(graph, passes);
    else
        wf_stepping_repeat(graph, passes);
}
