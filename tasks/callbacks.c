/* Loops with callbacks. These cut the body into segments, and the executor gets one at a time, so
 * that a callback finds the workers free and nothing in flight. */
#include "node.h"
#include "ranks.h"

#include <string.h>

/* The sums that wait may hold the stopping test, or be on their way to other ranks. */
void wf_graph_call_back(wf_graph *graph, void (*run)(void *argument), void *argument, size_t bytes)
{
    if (!graph)
        return;
    wf_graph_conclude_sums(graph);
    if (!graph->guard) {
        if (wf_agree(graph->context))
            run(argument);
        return;
    }
    wf_operation *operation = wf_operation_begin(graph, WF_CALLBACK, "callback");
    if (!operation)
        return;
    operation->step =
        (wf_host_step){operation->name, run, memcpy(operation->nodes[0].operands, argument, bytes)};
    graph->has_callbacks = true;
}

/* Waits for the lanes. */
static bool goes_on(const wf_graph *graph)
{
    int stop = 0;
    wf_array_peek(graph->context, graph->guard, sizeof stop, &stop);
    return wf_agree(graph->context) && !stop;
}

void wf_callbacks_repeat(wf_graph *graph, int passes)
{
    for (wf_operation *at = graph->first; at && goes_on(graph);
         at = at || --passes == 0 ? at : graph->first) {
        if (at->kind == WF_CALLBACK) {
            at->step.run(at->step.argument);
            at = at->next;
            continue;
        }
        if (graph->executor == WF_DATAFLOW)
            wf_dataflow_submit_segment(graph->context, at);
        else
            wf_stepping_run(graph, at, 1);
        while (wf_is_in_segment(at))
            at = at->next;
    }
}
