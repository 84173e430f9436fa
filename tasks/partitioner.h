/* Graph partitioning, by Scotch and PT-Scotch. The same graph always gives the same parts. */
#pragma once

#include "context.h"

/* Each edge is listed once at each of its ends, and none is a loop. */
typedef struct {
    int64_t vertices;
    const int64_t *start;
    const int32_t *neighbour;
    const int64_t *weight;
} wf_weighted_graph;

/* The most that a graph's weights may add up to, and the most ends of edges, over all ranks. */
int64_t wf_partitioner_limit(void);

/* Splits a graph that this rank holds alone into equal parts, one for each of its lanes. */
void wf_partition_among_lanes(weft_context *context, const wf_weighted_graph *graph, int32_t *lane);

/* Collective, on several ranks. Each gives its consecutive vertices, with their neighbours' global
 * numbers. The ranks' parts are in proportion to their lanes. */
void wf_partition_among_ranks(weft_context *context, const wf_weighted_graph *graph, int32_t *rank);
