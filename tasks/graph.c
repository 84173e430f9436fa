/* Recording: each operation becomes one node per lane. */
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "ranks.h"

#include <stdlib.h>
#include <string.h>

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
    return graph;
}

/* A task costs more than a small product, and a lone GPU's stream keeps the order without one. */
void wf_graphs_open(weft_context *context)
{
    context->now = context->direct = wf_graph_create_loop(context, NULL, 1, WF_DATAFLOW);
    if (context->on_gpu && context->lanes == 1 && !wf_chose(context->options.executor, "dataflow"))
        context->direct = wf_graph_create_loop(context, NULL, 1, WF_FUSED);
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
    wf_array_destroy(graph->mailbox);
    wf_sums_destroy(&graph->sums);
    free(graph);
}

static wf_operation *begin_operation(wf_graph *graph, wf_operation_kind kind, const char *name)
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

static void end_operation(const wf_graph *graph, wf_operation *operation)
{
    weft_context *context = graph->context;
    if (graph->guard || wf_failed(context))
        return;
    if (graph->executor == WF_FUSED && WF_HAS_GPU(context)) {
        wf_crew_wait(context);
        wf_gpu_select(context->gpu[0]);
        wf_node_run(&operation->nodes[0]);
    } else {
        wf_dataflow_submit(operation);
    }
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
    int earlier_sets, set_size;
    int offset; /* in both arrays */
    bool conclude;
} summing;

static wf_number *sums_at(const wf_array *array, int lane, int offset)
{
    return array ? (wf_number *)wf_array_memory(array, lane) + offset : NULL;
}

static void add_kernel(wf_graph *graph, wf_call call, const void *operands, summing sums)
{
    weft_context *context = graph->context;
    const wf_kernel_row row = wf_kernel_row_of(call.kernel);
    wf_operation *operation = begin_operation(graph, WF_KERNEL, row.name);
    if (!operation)
        return;
    operation->kernel = call.kernel;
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
                              .totals = sums_at(sums.totals, lane, sums.offset),
                              .earlier = sums_at(sums.earlier, lane, sums.offset),
                              .earlier_sets = sums.earlier_sets,
                              .set_size = sums.set_size,
                              .conclude = sums.conclude,
                              .block_sums = memory_of(graph->sums.of_blocks, lane),
                              .arrivals = memory_of(graph->sums.arrivals, lane)};
        if (WF_HAS_GPU(context))
            wf_gpu_aim(context->gpu[lane], launch);
    }
    end_operation(graph, operation);
}

static wf_operation *add_copies(wf_graph *graph, wf_operation_kind kind, wf_exchange *exchange)
{
    wf_operation *operation =
        exchange ? begin_operation(graph, kind, kind == WF_JOIN_COPIES ? "join" : "exchange")
                 : NULL;
    if (operation) {
        operation->exchange = exchange;
        use(operation, exchange->target, true);
        end_operation(graph, operation);
    }
    return operation;
}

static void add_own_copies(wf_graph *graph, wf_exchange *exchange)
{
    wf_operation *operation = add_copies(graph, WF_COPIES, exchange);
    if (operation)
        operation->owns_exchange = true;
    else
        wf_exchange_destroy(exchange);
}

/* In an eager graph the step runs at once, if all ranks are still there to take it. */
static wf_operation *add_host_step(wf_graph *graph, wf_host_step step, const wf_array *reads,
                                   const wf_array *writes)
{
    if (!graph->guard) {
        wf_crew_wait(graph->context);
        if (wf_agree(graph->context))
            wf_host_step_run(graph->context, step);
        return NULL;
    }
    wf_operation *operation = begin_operation(graph, WF_HOST_STEP, step.name);
    if (operation) {
        operation->step = step;
        use(operation, reads, false);
        use(operation, writes, true);
    }
    return operation;
}

static void fetch_sums(wf_graph *graph, int count)
{
    const weft_context *context = graph->context;
    const wf_sums *sums = &graph->sums;
    if (context->ranks > 1) {
        wf_rank_sum sum = {sums, sums->of_lane[sums->turn], count};
        wf_operation *operation =
            add_host_step(graph, (wf_host_step){"sum over ranks", wf_sum_over_ranks, &sum},
                          sum.of_lane, sums->fetched);
        if (operation) {
            operation->rank_sum = sum;
            operation->step.argument = &operation->rank_sum;
        }
    } else {
        add_own_copies(graph, wf_sums_exchange(sums, count));
    }
}

/* Runs the kernel on no items, to add up its part of the `count` fetched sums and conclude. */
static void conclude(wf_graph *graph, wf_call call, const void *operands, int offset, int count)
{
    const weft_context *context = graph->context;
    const wf_extent nothing = {{0}};
    const int sets = context->ranks > 1 ? 1 : context->lanes;
    call.items = &nothing;
    add_kernel(graph, call, operands,
               (summing){graph->sums.totals, graph->sums.fetched, sets, count, offset, true});
}

void wf_graph_call(wf_graph *graph, wf_call call, const void *operands)
{
    if (!graph)
        return;
    call.groups = call.groups ? call.groups : 1;
    const wf_kernel_row row = wf_kernel_row_of(call.kernel);
    const int count = call.groups * row.sums;
    if (count == 0 || call.sums == WF_DROP_SUMS) {
        add_kernel(graph, call, operands, (summing){0});
        return;
    }

    wf_sums *sums = &graph->sums;
    wf_deferred *deferred = &graph->deferred;
    wf_array *of_lane = sums->of_lane[sums->turn];
    const bool is_complete = call.sums != WF_CARRY_SUMS, is_alone = !sums->fetched;
    add_kernel(graph, call, operands,
               (summing){of_lane, of_lane, sums->are_carried, 0, deferred->count,
                         is_complete && is_alone});
    sums->are_carried = !is_complete;
    graph->conclusions += is_complete;
    if (!is_complete || is_alone)
        return;
    if (call.sums == WF_DEFER_SUMS && deferred->count == 0) {
        *deferred = (wf_deferred){.call = call, .count = count};
        memcpy(deferred->operands, operands, row.operand_bytes);
        return;
    }

    const int all = deferred->count + count;
    fetch_sums(graph, all);
    if (deferred->count > 0)
        conclude(graph, deferred->call, deferred->operands, 0, all);
    conclude(graph, call, operands, deferred->count, all);
    deferred->count = 0;
    sums->turn ^= 1;
}

wf_array *wf_scratch_create(weft_context *context, wf_kernel primitive, const wf_extent *items)
{
    wf_extent bytes = {{0}};
    FOR_LANES (lane, context)
        bytes.of[lane] = (int64_t)wf_scratch_bytes(WF_HAS_GPU(context), primitive, items->of[lane]);
    return wf_array_create(context, &bytes, 1);
}

/* Only GPUs that meet by events gain from starting their copies early. */
static bool copies_aside(const wf_graph *graph)
{
    const weft_context *context = graph->context;
    return graph->guard && graph->executor == WF_FUSED && context->on_gpu &&
           !wf_can_replay(context);
}

void wf_graph_begin_exchange(wf_graph *graph, wf_exchange *exchange)
{
    if (!graph || !exchange)
        return;
    if (graph->context->ranks > 1)
        add_host_step(graph, (wf_host_step){"post messages", wf_exchange_post, exchange},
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
        add_host_step(graph, complete, NULL, exchange->target);
    else if (exchange->is_posted)
        wf_host_step_run(graph->context, complete); /* even after a failure: others are waiting */
    if (graph->context->lanes > 1)
        add_copies(graph, copies_aside(graph) ? WF_JOIN_COPIES : WF_COPIES, exchange);
}

void wf_graph_exchange(wf_graph *graph, const wf_array *from, wf_array *to,
                       const wf_transfer *transfers, int64_t count)
{
    if (graph)
        add_own_copies(graph, wf_exchange_create(graph->context, from, to, transfers, count));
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
    if (WF_HAS_GPU(graph->context) && wf_can_replay(graph->context))
        wf_replay_capture(graph);
}

void wf_graph_repeat(wf_graph *graph)
{
    if (!graph || wf_failed(graph->context))
        return;
    if (graph->executor == WF_DATAFLOW)
        wf_dataflow_repeat(graph);
    else if (WF_HAS_GPU(graph->context) && wf_can_replay(graph->context))
        wf_replay_repeat(graph);
    else
        wf_stepping_repeat(graph);
}
