/* A rank orders its rows first and splits them afterwards: Scotch is faster on a graph that has
 * locality, and each part keeps the order. */
#include "parts.h"

#include "partitioner.h"
#include "rcm.h"

#include <stdlib.h>

/* The graph of the rank's diagonal block. */
static wf_pattern own_graph(weft_context *context, const wf_host_rows *rows)
{
    const wf_pattern *a = &rows->pattern;
    const int64_t entries = a->start[a->rows], first = rows->directory[context->rank];
    int32_t *own = wf_allocate(&context->failure, entries, sizeof *own);
    if (!own)
        return (wf_pattern){0};
    for (int64_t j = 0; j < entries; j++)
        own[j] = a->column[j] < first ? INT32_MAX : (int32_t)(a->column[j] - first);
    const wf_pattern graph = wf_symmetrise(a->rows, a->start, own, &context->failure);
    free(own);
    return graph;
}

/* A dense row would make all its columns neighbours, and leave them no order. */
static void isolate_dense_rows(const weft_matrix *matrix, wf_pattern *graph)
{
    bool *is_dense = wf_allocate(&matrix->context->failure, graph->rows, sizeof *is_dense);
    if (!is_dense)
        return;
    for (int64_t i = 0; i < graph->rows; i++)
        is_dense[i] = wf_is_dense(matrix, graph->start[i + 1] - graph->start[i]);
    for (int64_t i = 0, j = 0, kept = 0; i < graph->rows; i++) {
        for (; j < graph->start[i + 1]; j++)
            if (!is_dense[i] && !is_dense[graph->column[j]])
                graph->column[kept++] = graph->column[j];
        graph->start[i + 1] = kept;
    }
    free(is_dense);
}

static wf_pattern permute(const wf_pattern *graph, const int32_t *order, wf_failure *failure)
{
    const wf_pattern permuted = wf_pattern_create(graph->rows, graph->start[graph->rows], failure);
    int32_t *place = wf_allocate(failure, graph->rows, sizeof *place);
    for (int64_t i = 0; place && i < permuted.rows; i++)
        place[order[i]] = (int32_t)i;
    for (int64_t i = 0, done = 0; place && i < permuted.rows; i++) {
        wf_prefetch_rows(graph, order, i, graph->rows);
        for (int64_t j = graph->start[order[i]]; j < graph->start[order[i] + 1]; j++)
            permuted.column[done++] = place[graph->column[j]];
        permuted.start[i + 1] = done;
    }
    free(place);
    return permuted;
}

/* lane[i] becomes the lane of row order[i]. */
static void choose_lanes(weft_context *context, const wf_host_rows *rows, const wf_pattern *graph,
                         const int32_t *order, int32_t *lane)
{
    wf_pattern ordered = permute(graph, order, &context->failure);
    int64_t *weight = wf_allocate(&context->failure, ordered.rows, sizeof *weight);
    for (int64_t i = 0; weight && i < ordered.rows; i++)
        weight[i] = rows->origin[order[i]].length + WF_ROW_WEIGHT;
    wf_partition_among_lanes(
        context, &(wf_weighted_graph){ordered.rows, ordered.start, ordered.column, weight}, lane);
    free(weight);
    wf_pattern_destroy(&ordered);
}

static void sort_by_lane(const weft_context *context, int64_t count, const int32_t *order,
                         const int32_t *lane_of, int32_t *sorted, wf_extent *first)
{
    wf_extent size = {{0}};
    for (int64_t i = 0; i < count; i++)
        size.of[lane_of[i]]++;
    for (int lane = 1; lane < context->lanes; lane++)
        first->of[lane] = first->of[lane - 1] + size.of[lane - 1];
    wf_extent next = *first;
    for (int64_t i = 0; i < count; i++)
        sorted[next.of[lane_of[i]]++] = order[i];
}

int32_t *wf_deal_to_lanes(const weft_matrix *matrix, const wf_host_rows *rows, wf_extent *first)
{
    weft_context *context = matrix->context;
    *first = (wf_extent){{0}};
    if (wf_failed(context))
        return NULL;
    wf_pattern graph = own_graph(context, rows);
    if (!graph.start)
        return NULL;
    isolate_dense_rows(matrix, &graph);
    int32_t *order = wf_allocate(&context->failure, graph.rows, sizeof *order);
    int32_t *lane = wf_allocate(&context->failure, graph.rows, sizeof *lane);
    int32_t *sorted = wf_allocate(&context->failure, graph.rows, sizeof *sorted);
    if (!wf_failed(context) && wf_order_symmetric(&graph, order, &context->failure) &&
        context->lanes > 1)
        choose_lanes(context, rows, &graph, order, lane);
    if (!wf_failed(context))
        sort_by_lane(context, graph.rows, order, lane, sorted, first);
    wf_pattern_destroy(&graph);
    free(lane);
    free(order);
    return sorted;
}
