/* The inside of a graph, which graph.c builds and the two executors run. */
#pragma once

#include "codelets.h"
#include "graph.h"

/* An array that an operation uses. Only an exchange's source is read from other lanes. */
typedef struct {
    const wf_array *array;
    bool writes;
} wf_use;

typedef struct {
    int from_lane;
    const char *from;
    char *to;
    size_t bytes;
} wf_copy;

/* One lane's share of an operation, with every address resolved. */
typedef struct {
    const struct wf_operation *operation;
    wf_launch launch;
    _Alignas(8) char operands[WF_MOST_OPERAND_BYTES];
    const wf_copy *copies;
    int64_t copy_count;
} wf_node;

enum { WF_EXCHANGE = WF_KERNEL_COUNT };

typedef struct wf_operation {
    weft_context *context;
    struct wf_operation *next;
    int kernel; /* or WF_EXCHANGE */
    const char *name;
    wf_launcher launcher;
    wf_use uses[WF_MOST_ARRAYS + 3]; /* with the guard and two arrays of sums */
    int use_count;
    const wf_array *source; /* of an exchange */
    wf_copy *copies;
    int lag; /* fused: every lane must be past the operation this far back, unless it is 0 */
    wf_node nodes[];
} wf_operation;

struct wf_graph {
    weft_context *context;
    const wf_array *guard; /* NULL in an eager graph */
    wf_executor executor;
    wf_operation *first, **end;
    int64_t length, kernels;

    /* Where sums gather: a lane's own, all lanes', and the totals of those. */
    wf_array *lane_sums, *all_sums, *totals;
    wf_array *block_sums, *arrivals; /* on a GPU */
    bool carries_sums;

    struct wf_gpu_graph *captured;
};

/* Runs a node on the calling thread or, for a GPU lane, puts it in the lane's stream. */
void wf_node_run(const wf_node *node);

void wf_dataflow_submit(wf_operation *operation);
void wf_dataflow_repeat(wf_graph *graph);

void wf_fused_prepare(wf_graph *graph);
void wf_fused_repeat(wf_graph *graph);
