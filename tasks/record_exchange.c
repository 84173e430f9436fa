/* Recording what crosses lanes: copies within the rank, and host steps between ranks. */
#include "crew.h"
#include "node.h"
#include "ranks.h"

static wf_operation *add_copies(wf_graph *graph, wf_operation_kind kind, wf_exchange *exchange)
{
    wf_operation *operation =
        exchange ? wf_operation_begin(graph, kind, kind == WF_JOIN_COPIES ? "join" : "exchange")
                 : NULL;
    if (operation) {
        operation->exchange = exchange;
        wf_operation_use(operation, exchange->target, true);
        wf_operation_end(graph, operation);
    }
    return operation;
}

void wf_add_own_copies(wf_graph *graph, wf_exchange *exchange)
{
    wf_operation *operation = add_copies(graph, WF_COPIES, exchange);
    if (operation)
        operation->owns_exchange = true;
    else
        wf_exchange_destroy(exchange);
}

wf_operation *wf_add_host_step(wf_graph *graph, wf_host_step step, const wf_array *reads,
                               const wf_array *writes)
{
    if (!graph->guard) {
        wf_crew_wait(graph->context);
        if (wf_agree(graph->context))
            wf_host_step_run(graph->context, step);
        return NULL;
    }
    wf_operation *operation = wf_operation_begin(graph, WF_HOST_STEP, step.name);
    if (operation) {
        operation->step = step;
        wf_operation_use(operation, reads, false);
        wf_operation_use(operation, writes, true);
    }
    return operation;
}

static bool copies_aside(const wf_graph *graph)
{
    return graph->guard && graph->executor == WF_FUSED && graph->context->on_gpu;
}

void wf_graph_begin_exchange(wf_graph *graph, wf_exchange *exchange)
{
    if (!graph || !exchange)
        return;
    if (graph->context->ranks > 1)
        wf_add_host_step(graph, (wf_host_step){"post messages", wf_exchange_post, exchange},
                         exchange->source, exchange->target);
    if (graph->context->lanes > 1 && copies_aside(graph))
        add_copies(graph, WF_START_COPIES, exchange);
}

void wf_graph_end_exchange(wf_graph *graph, wf_exchange *exchange)
{
    if (!graph || !exchange)
        return;
    const wf_host_step complete = {"complete messages", wf_exchange_complete, exchange};
    if (graph->guard && graph->context->ranks > 1)
        wf_add_host_step(graph, complete, NULL, exchange->target);
    else if (exchange->is_posted)
        wf_host_step_run(graph->context, complete); /* even after a failure: others are waiting */
    if (graph->context->lanes > 1)
        add_copies(graph, copies_aside(graph) ? WF_JOIN_COPIES : WF_COPIES, exchange);
}

void wf_graph_exchange(wf_graph *graph, const wf_array *from, wf_array *to,
                       const wf_transfer *transfers, int64_t count)
{
    if (graph)
        wf_add_own_copies(graph, wf_exchange_create(graph->context, from, to, transfers, count));
}
