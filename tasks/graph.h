/* Graphs of operations over all lanes. Edges follow from what each operation reads and writes.
 *
 * An operation recorded in a context's `now` is submitted at once, as dataflow. Any other graph is
 * a loop body, to be repeated by either executor; both give the same bits. */
#pragma once

#include "exchange.h"
#include "kernel_list.h"

/* For each row of the kernel table, the record of its operands: wf_NAME_operands. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to declarations */
#define IN(type, name) const wf_array *name;
#define OUT(type, name) wf_array *name;
#define INOUT OUT
#define VALUE(type, name) type name;
#define PER_LANE(name) const wf_extent *name;
#define EXTRA(fields) fields
#define PRIMITIVE(name, fields)                                                                    \
    typedef struct {                                                                               \
        fields                                                                                     \
    } wf_##name##_operands;
#define ROW(name, family, shape, sums, conclusion, fields) PRIMITIVE(name, fields)
#include "kernel_table.def"
/* NOLINTEND(bugprone-macro-parentheses) */

/* What becomes of a kernel's sums. */
typedef enum {
    WF_CONCLUDE_SUMS = 0, /* add them over the lanes, in order, and run the conclusion on each */
    WF_DROP_SUMS,
    WF_CARRY_SUMS, /* leave them for the next kernel that sums to add to */
    /* Conclude them no later than the next kernel's, and before those, so that both cross the lanes
     * together. The call has one group, and its extents must last until then. */
    WF_DEFER_SUMS,
    /* The same, but in a loop they set off for the other ranks at once, and travel while the
     * operations before wf_graph_conclude_sums run. */
    WF_SEND_SUMS
} wf_sums_fate;

typedef struct {
    wf_kernel kernel;
    wf_variant variant;
    const wf_extent *items;
    wf_sums_fate sums;
    int groups;    /* see wf_launch; 0 counts as 1 */
    int64_t first; /* see wf_launch */
} wf_call;

/* Operands that are left out are NULL or 0. */
void wf_graph_call(wf_graph *graph, wf_call call, const void *operands);

/* Concludes the sums that were deferred or sent, if they still wait. */
void wf_graph_conclude_sums(wf_graph *graph);

#define WF_OPERANDS(name, ...) (&(const wf_##name##_operands){__VA_ARGS__})
#define WF_RECORD(graph, name, variant_, items_, ...)                                              \
    wf_graph_call(graph,                                                                           \
                  (wf_call){.kernel = WF_KERNEL_##name, .variant = variant_, .items = items_},     \
                  WF_OPERANDS(name, __VA_ARGS__))

/* The `scratch` operand of a primitive. */
wf_array *wf_scratch_create(weft_context *context, wf_kernel primitive, const wf_extent *items);

/* An exchange whose source is complete. Operations recorded between the two calls run while it is
 * under way, and must touch neither of its arrays. With several ranks, every rank takes part. */
void wf_graph_begin_exchange(wf_graph *graph, wf_exchange *exchange);
void wf_graph_end_exchange(wf_graph *graph, wf_exchange *exchange);

/* A whole exchange within the rank. */
void wf_graph_exchange(wf_graph *graph, const wf_array *from, wf_array *to,
                       const wf_transfer *transfers, int64_t count);

/* Collective. Calls `run` on the caller's thread, unless a rank has failed or the loop has stopped.
 * It may record in the eager graphs. A loop copies the few `bytes` of its argument. */
void wf_graph_call_back(wf_graph *graph, void (*run)(void *argument), void *argument, size_t bytes);

typedef enum { WF_FUSED, WF_DATAFLOW } wf_executor;

/* A context's eager graphs. */
void wf_graphs_open(weft_context *context);
void wf_graphs_close(weft_context *context);

/* Returns `work`, during which `now` is `direct`: for hundreds of operations, most of them tiny. */
bool wf_without_tasks(weft_context *context, bool (*work)(void *argument), void *argument);

/* A loop whose kernels do nothing once the first int of `guard` is not 0; all lanes must agree on
 * it. No call in it has more than `most_groups` groups. Its arrays must outlive it. */
wf_graph *wf_graph_create_loop(weft_context *context, const wf_array *guard, int most_groups,
                               wf_executor executor);
void wf_graph_destroy(wf_graph *graph);

/* Counts this many kernels towards the length of a body. All ranks must give the same number. */
void wf_graph_count_work(wf_graph *graph, int kernels);

/* Follows each recorded iteration. Returns whether the body is now long enough to hide the cost of
 * starting it; until then, record another. */
bool wf_graph_end_iteration(wf_graph *graph);

/* Ends the recording. */
void wf_graph_close(wf_graph *graph);

enum {
    WF_PASSES_PER_TASK = 64, /* after which other work may have the worker */
    WF_ALL_PASSES = INT32_MAX
};

/* Runs the body again and again until the guard is set, but at most so many times. */
void wf_graph_repeat(wf_graph *graph, int passes);
