/* Recording a kernel: its operands on each lane, and the way of its sums to their conclusion. */
#include "gpu.h"
#include "node.h"

#include <string.h>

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
            wf_operation_use(operation, given, operand->role == WF_OUTPUT);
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
    wf_operation *operation = wf_operation_begin(graph, WF_KERNEL, row.name);
    if (!operation)
        return;
    operation->kernel = call.kernel;
    operation->completes_sums = sums.totals && !sums.conclude && call.sums != WF_CARRY_SUMS;
    operation->launcher = wf_find_launcher(WF_HAS_GPU(context), call.kernel, call.variant);
    resolve_operands(operation, row, operands);
    wf_operation_use(operation, graph->guard, false);
    wf_operation_use(operation, sums.totals, true);
    wf_operation_use(operation, sums.earlier, false);

    /* The direction changes the order of a sum, which must not depend on earlier calls. */
    const bool backward = graph->kernels++ % 2 == 1 && (graph->guard || !sums.totals);
    FOR_LANES (lane, context) {
        wf_launch *launch = &operation->nodes[lane].launch;
        *launch = (wf_launch){.items = call.items->of[lane],
                              .first = call.first,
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
    wf_operation_end(graph, operation);
}

static void add_rank_sum(wf_graph *graph, const char *name, void (*run)(void *), int count)
{
    const wf_sums *sums = &graph->sums;
    wf_rank_sum sum = {sums, sums->of_lane[sums->turn], count};
    wf_operation *operation =
        wf_add_host_step(graph, (wf_host_step){name, run, &sum}, sum.of_lane, sums->fetched);
    if (operation) {
        operation->rank_sum = sum;
        operation->step.argument = &operation->rank_sum;
    }
}

static void fetch_sums(wf_graph *graph, int count)
{
    if (graph->deferred.is_sent)
        add_rank_sum(graph, "complete sums", wf_sums_complete, count);
    else if (graph->context->ranks > 1)
        add_rank_sum(graph, "sum over ranks", wf_sum_over_ranks, count);
    else
        wf_add_own_copies(graph, wf_sums_exchange(&graph->sums, count));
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

/* Fetches the deferred sums and `more` that follow them, and concludes the deferred ones. */
static void settle_deferred(wf_graph *graph, int more)
{
    wf_deferred *deferred = &graph->deferred;
    const int all = deferred->count + more;
    fetch_sums(graph, all);
    if (deferred->count > 0)
        conclude(graph, deferred->call, deferred->operands, 0, all);
    deferred->count = 0;
    deferred->is_sent = false;
    graph->sums.turn ^= 1;
}

/* An eager graph sends nothing early: a rank that failed would never complete it. */
static void defer(wf_graph *graph, wf_call call, const void *operands, int count)
{
    wf_deferred *deferred = &graph->deferred;
    deferred->call = call;
    deferred->count = count;
    deferred->is_sent = call.sums == WF_SEND_SUMS && graph->guard && graph->context->ranks > 1;
    memcpy(deferred->operands, operands, wf_kernel_row_of(call.kernel).operand_bytes);
    if (deferred->is_sent)
        add_rank_sum(graph, "post sums", wf_sums_post, count);
}

void wf_graph_conclude_sums(wf_graph *graph)
{
    if (graph && graph->deferred.count > 0)
        settle_deferred(graph, 0);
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
    if (graph->deferred.is_sent)
        wf_graph_conclude_sums(graph);
    const int waiting = graph->deferred.count;
    wf_array *of_lane = sums->of_lane[sums->turn];
    const bool is_complete = call.sums != WF_CARRY_SUMS, is_alone = !sums->fetched;
    add_kernel(graph, call, operands,
               (summing){of_lane, of_lane, sums->are_carried, 0, waiting, is_complete && is_alone});
    sums->are_carried = !is_complete;
    graph->conclusions += is_complete;
    if (!is_complete || is_alone)
        return;
    if (call.sums != WF_CONCLUDE_SUMS && waiting == 0) {
        defer(graph, call, operands, count);
    } else {
        settle_deferred(graph, count);
        conclude(graph, call, operands, waiting, waiting + count);
    }
}

wf_operation *wf_foreign_kernel_begin(wf_graph *graph, const char *name, wf_launcher launcher)
{
    wf_operation *operation = graph ? wf_operation_begin(graph, WF_KERNEL, name) : NULL;
    if (!operation)
        return NULL;
    operation->kernel = WF_KERNEL_COUNT;
    operation->launcher = launcher;
    wf_operation_use(operation, graph->guard, false);
    FOR_LANES (lane, graph->context) {
        wf_launch *launch = &operation->nodes[lane].launch;
        launch->stop = memory_of(graph->guard, lane);
        if (WF_HAS_GPU(graph->context))
            wf_gpu_aim(graph->context->gpu[lane], launch);
    }
    return operation;
}

wf_array *wf_scratch_create(weft_context *context, wf_kernel primitive, const wf_extent *items)
{
    wf_extent bytes = {{0}};
    FOR_LANES (lane, context)
        bytes.of[lane] = (int64_t)wf_scratch_bytes(WF_HAS_GPU(context), primitive, items->of[lane]);
    return wf_array_create(context, &bytes, 1);
}
