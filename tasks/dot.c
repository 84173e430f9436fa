/* One iteration of a loop, on the lanes of the first rank, as a Graphviz file. An edge leads from
 * the last writer of an array to each node that uses it. */
#include "node.h"

#include "output.h"

/* The last operation before `reader` that writes `array`, or -1. The guard would
 * link everything. */
static int find_writer(const wf_graph *graph, const wf_operation *reader, const wf_array *array)
{
    int found = -1, index = 0;
    for (const wf_operation *earlier = graph->first; earlier != reader;
         earlier = earlier->next, index++)
        if (array != graph->guard && wf_writes(earlier, array))
            found = index;
    return found;
}

static void write_edge(FILE *file, int from, int from_lane, int to, int to_lane)
{
    if (from >= 0)
        (void)fprintf(file, "  n%d_%d -> n%d_%d%s\n", from, from_lane, to, to_lane,
                      from_lane == to_lane ? "" : " [color=firebrick]");
}

static void write_node(FILE *file, const wf_graph *graph, const wf_operation *operation, int index,
                       int lane)
{
    const bool only_concludes = operation->nodes[lane].launch.conclude && graph->sums.fetched;
    (void)fprintf(file,
                  "  subgraph cluster_%d { label=\"lane %d\" n%d_%d [label=\"%s%s\" shape=%s] }\n",
                  lane, lane, index, lane, only_concludes ? "conclude " : "", operation->name,
                  operation->kind == WF_KERNEL ? "box" : "ellipse");
    for (int i = 0; i < operation->use_count; i++)
        write_edge(file, find_writer(graph, operation, operation->uses[i].array), lane, index,
                   lane);
    const wf_exchange *exchange = operation->kind == WF_JOIN_COPIES ? NULL : operation->exchange;
    for (int64_t i = 0; exchange && i < exchange->first_copy[lane + 1]; i++)
        if (i >= exchange->first_copy[lane])
            write_edge(file, find_writer(graph, operation, exchange->source),
                       exchange->copies[i].from_lane, index, lane);
}

static void write_iteration(FILE *file, const void *argument)
{
    const wf_graph *graph = argument;
    (void)fputs("strict digraph iteration {\n  node [fontname=sans]\n", file);
    const wf_operation *operation = graph->first;
    for (int index = 0; index < graph->iteration_length; index++, operation = operation->next)
        FOR_LANES (lane, graph->context)
            write_node(file, graph, operation, index, lane);
    (void)fputs("}\n", file);
}

void wf_write_dot(const wf_graph *graph, const char *path)
{
    wf_output_print(path, &graph->context->failure, write_iteration, graph);
}
