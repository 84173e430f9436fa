/* Recording: each operation becomes one node per lane. */
#include "crew.h"
#include "gpu.h"
#include "node.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_BODY = 48,  /* kernels */
    MOST_IN_FLIGHT = 256 /* eager operations */
};

static wf_graph *create(weft_context *context, int most_groups)
{
    wf_graph *graph = wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, sizeof *graph);
    if (!graph)
        return NULL;
    graph->context = context;
    graph->end = &graph->first;

    const int64_t sums = (int64_t)most_groups * WF_MOST_SUMS;
    const wf_extent of_lane = wf_each(context, sums),
                    of_all = wf_each(context, sums * context->lanes);
    graph->lane_sums = wf_array_create(context, &of_lane, sizeof(wf_number));
    if (context->lanes > 1) {
        graph->all_sums = wf_array_create(context, &of_all, sizeof(wf_number));
        graph->totals = wf_array_create(context, &of_lane, sizeof(wf_number));
    }
    if (WF_HAS_GPU(context)) {
        const wf_extent of_blocks = wf_each(context, (int64_t)WF_MOST_BLOCKS * WF_MOST_SUMS);
        const wf_extent one = wf_each(context, 1);
        graph->block_sums = wf_array_create(context, &of_blocks, sizeof(wf_number));
        graph->arrivals = wf_array_of(context, &one, sizeof(unsigned), (unsigned[WF_MAX_LANES]){0});
    }
    return graph;
}

wf_graph *wf_graph_create_eager(weft_context *context)
{
    return create(context, 1);
}

wf_graph *wf_graph_create_loop(weft_context *context, const wf_array *guard, int most_groups,
                               wf_executor executor)
{
    wf_graph *graph = create(context, most_groups);
    if (graph) {
        graph->guard = guard;
        graph->executor = executor;
    }
    return graph;
}

static void forget_operations(wf_graph *graph)
{
    wf_crew_wait(graph->context);
    while (graph->first) {
        wf_operation *operation = graph->first;
        graph->first = operation->next;
        free(operation->copies);
        free(operation);
    }
    graph->end = &graph->first;
    graph->length = 0;
}

void wf_graph_destroy(wf_graph *graph)
{
    if (!graph)
        return;
    forget_operations(graph);
    if (WF_HAS_GPU(graph->context) && graph->captured)
        wf_gpu_destroy_graph(graph->context->gpu, graph->captured);
    wf_array_destroy(graph->lane_sums);
    wf_array_destroy(graph->all_sums);
    wf_array_destroy(graph->totals);
    wf_array_destroy(graph->block_sums);
    wf_array_destroy(graph->arrivals);
    free(graph);
}

static wf_operation *begin_operation(wf_graph *graph, int kernel, const char *name)
{
    weft_context *context = graph->context;
    if (!graph->guard && graph->length == MOST_IN_FLIGHT)
        forget_operations(graph);
    const size_t bytes = sizeof(wf_operation) + (size_t)context->lanes * sizeof(wf_node);
    wf_operation *operation = wf_allocate(&context->failure, 1, (int64_t)bytes);
    if (!operation)
        return NULL;
    operation->context = context;
    operation->kernel = kernel;
    operation->name = name;
    FOR_LANES (lane, context)
        operation->nodes[lane].operation = operation;
    *graph->end = operation;
    graph->end = &operation->next;
    graph->length++;
    return operation;
}

static void end_operation(const wf_graph *graph, wf_operation *operation)
{
    if (!graph->guard && !wf_failed(graph->context))
        wf_dataflow_submit(operation);
}

static void use(wf_operation *operation, const wf_array *array, bool writes)
{
    if (!array)
        return;
    wf_use *found = operation->uses, *end = found + operation->use_count;
    while (found < end && wf_array_handle(found->array, 0) != wf_array_handle(array, 0))
        found++;
    if (found == end)
        operation->uses[operation->use_count++].array = array;
    found->writes |= writes;
}

static void *memory_of(const wf_array *array, int lane)
{
    return array ? wf_array_memory(array, lane) : NULL;
}

static void resolve_operands(wf_operation *operation, wf_kernel_row row, const char *operands)
{
    FOR_LANES (lane, operation->context)
        memcpy(operation->nodes[lane].operands, operands, row.operand_bytes);
    for (const wf_operand *operand = row.operands; operand->role; operand++) {
        const void *given = NULL;
        memcpy(&given, operands + operand->offset, sizeof given);
        if (operand->role != WF_COUNTS_PER_LANE)
            use(operation, given, operand->role == WF_WRITES);
        for (int lane = 0; given && lane < operation->context->lanes; lane++) {
            char *field = operation->nodes[lane].operands + operand->offset;
            if (operand->role == WF_COUNTS_PER_LANE)
                memcpy(field, &((const wf_extent *)given)->of[lane], sizeof(int64_t));
            else
                memcpy(field, &(void *){wf_array_memory(given, lane)}, sizeof(void *));
        }
    }
}

/* Where a launch takes its sums from and leaves them; see wf_launch. */
typedef struct {
    wf_array *totals;
    const wf_array *earlier;
    int earlier_sets;
    bool conclude;
} summing;

static void add_kernel(wf_graph *graph, wf_call call, const void *operands, summing sums)
{
    weft_context *context = graph->context;
    const wf_kernel_row row = wf_kernel_row_of(call.kernel);
    wf_operation *operation =
        wf_failed(context) ? NULL : begin_operation(graph, call.kernel, row.name);
    if (!operation)
        return;
    operation->launcher = wf_find_launcher(WF_HAS_GPU(context), call.kernel, call.variant);
    resolve_operands(operation, row, operands);
    use(operation, graph->guard, false);
    use(operation, sums.totals, true);
    use(operation, sums.earlier, false);

    /* The direction changes the order of a sum, which must not depend on earlier calls. */
    const bool backward = graph->kernels++ % 2 == 1 && (graph->guard || !sums.totals);
    FOR_LANES (lane, context) {
        wf_launch *launch = &operation->nodes[lane].launch;
        *launch = (wf_launch){.items = call.items->of[lane],
                              .groups = call.groups,
                              .backward = backward,
                              .stop = memory_of(graph->guard, lane),
                              .totals = memory_of(sums.totals, lane),
                              .earlier = memory_of(sums.earlier, lane),
                              .earlier_sets = sums.earlier_sets,
                              .conclude = sums.conclude,
                              .block_sums = memory_of(graph->block_sums, lane),
                              .arrivals = memory_of(graph->arrivals, lane)};
        if (WF_HAS_GPU(context))
            wf_gpu_aim(context->gpu, launch);
    }
    end_operation(graph, operation);
}

/* Every lane fetches every lane's sums, then runs the kernel on no items to add and conclude. */
static void conclude_over_lanes(wf_graph *graph, wf_call call, const void *operands, int64_t sums)
{
    weft_context *context = graph->context;
    const int64_t count = (int64_t)context->lanes * context->lanes;
    wf_transfer *transfers = wf_allocate(&context->failure, count, sizeof *transfers);
    if (!transfers)
        return;
    FOR_LANES (to, context)
        FOR_LANES (from, context)
            transfers[to * context->lanes + from] = (wf_transfer){from, to, 0, from * sums, sums};
    wf_graph_exchange(graph, graph->lane_sums, graph->all_sums, transfers, count);
    free(transfers);

    const wf_extent nothing = {{0}};
    call.items = &nothing;
    add_kernel(graph, call, operands,
               (summing){graph->totals, graph->all_sums, context->lanes, true});
}

void wf_graph_call(wf_graph *graph, wf_call call, const void *operands)
{
    if (!graph)
        return;
    call.groups = call.groups ? call.groups : 1;
    const int sums = call.groups * wf_kernel_row_of(call.kernel).sums;
    if (sums == 0 || call.sums == WF_DROP_SUMS) {
        add_kernel(graph, call, operands, (summing){0});
        return;
    }
    const bool concludes = call.sums == WF_CONCLUDE_SUMS, is_alone = graph->context->lanes == 1;
    add_kernel(
        graph, call, operands,
        (summing){graph->lane_sums, graph->lane_sums, graph->carries_sums, concludes && is_alone});
    graph->carries_sums = !concludes;
    if (concludes && !is_alone)
        conclude_over_lanes(graph, call, operands, sums);
}

wf_array *wf_scratch_create(weft_context *context, wf_kernel primitive, const wf_extent *items)
{
    wf_extent bytes = {{0}};
    FOR_LANES (lane, context)
        bytes.of[lane] = (int64_t)wf_scratch_bytes(WF_HAS_GPU(context), primitive, items->of[lane]);
    return wf_array_create(context, &bytes, 1);
}

void wf_graph_exchange(wf_graph *graph, const wf_array *from, wf_array *to,
                       const wf_transfer *transfers, int64_t count)
{
    if (!graph || wf_failed(graph->context))
        return;
    wf_operation *operation = begin_operation(graph, WF_EXCHANGE, "exchange");
    if (operation)
        operation->copies = wf_allocate(&graph->context->failure, count, sizeof(wf_copy));
    if (!operation || !operation->copies)
        return;
    operation->source = from;
    use(operation, to, true);

    /* The receiving lane makes the copies. */
    const int64_t size = wf_array_element_size(from);
    wf_copy *next = operation->copies;
    FOR_LANES (lane, graph->context) {
        wf_node *node = &operation->nodes[lane];
        node->copies = next;
        for (const wf_transfer *transfer = transfers; transfer < transfers + count; transfer++)
            if (transfer->to_lane == lane)
                *next++ =
                    (wf_copy){transfer->from_lane,
                              wf_array_memory(from, transfer->from_lane) + transfer->from * size,
                              wf_array_memory(to, lane) + transfer->to * size,
                              (size_t)(transfer->count * size)};
        node->copy_count = next - node->copies;
    }
    end_operation(graph, operation);
}

bool wf_graph_is_long_enough(const wf_graph *graph)
{
    return !graph || wf_failed(graph->context) || graph->kernels >= SHORTEST_BODY;
}

void wf_graph_close(wf_graph *graph)
{
    if (graph && !wf_failed(graph->context) && graph->executor == WF_FUSED)
        wf_fused_prepare(graph);
}

void wf_graph_repeat(wf_graph *graph)
{
    if (!graph || wf_failed(graph->context))
        return;
    if (graph->executor == WF_FUSED)
        wf_fused_repeat(graph);
    else
        wf_dataflow_repeat(graph);
}
