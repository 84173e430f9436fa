/* The inside of a graph, which graph.c builds and the executors run. */
#pragma once

#include "codelets.h"
#include "graph.h"
#include "sums.h"

typedef struct {
    int from_lane;
    const char *from;
    char *to;
    size_t bytes;
} wf_copy;

struct wf_exchange {
    weft_context *context;
    const wf_array *source;
    wf_array *target;

    struct wf_message *messages; /* to and from other ranks */
    void *requests;
    int message_count;
    char *staging;
    bool is_posted;

    wf_copy *copies; /* within the rank, by receiving lane */
    int64_t first_copy[];
};

/* Host steps, on a wf_exchange. */
void wf_exchange_post(void *argument);
void wf_exchange_complete(void *argument);

/* An array that an operation uses. Only an exchange's source is read from other lanes. */
typedef struct {
    const wf_array *array;
    bool writes;
} wf_use;

/* One lane's share of an operation, with every address resolved. */
typedef struct {
    const struct wf_operation *operation;
    int lane;
    wf_launch launch;
    _Alignas(8) char operands[WF_MOST_OPERAND_BYTES];
} wf_node;

typedef enum {
    WF_KERNEL,
    WF_COPIES,       /* of an exchange, within the rank */
    WF_START_COPIES, /* on a GPU's second stream, */
    WF_JOIN_COPIES,  /* and waited for later */
    WF_HOST_STEP,    /* on the calling thread, while the rank's lanes stand still */
    WF_CALLBACK      /* the same, and while no task holds their workers */
} wf_operation_kind;

typedef struct {
    const char *name;
    void (*run)(void *argument);
    void *argument;
} wf_host_step;

typedef struct wf_operation {
    weft_context *context;
    struct wf_operation *next;
    wf_operation_kind kind;
    const char *name;
    wf_use uses[WF_MOST_ARRAYS + 3]; /* with the guard and two arrays of sums */
    int use_count;

    wf_kernel kernel; /* WF_KERNEL_COUNT if it is not in the table */
    wf_launcher launcher;
    bool completes_sums; /* of its lane, which must then cross to the others */
    wf_exchange *exchange;
    bool owns_exchange;
    wf_host_step step;
    wf_rank_sum rank_sum;

    /* For the fused executor; see edges.c. */
    int lag;      /* unless 0, every lane must be past the operation this far back */
    bool awaits;  /* and so must its GPU, */
    bool signals; /* which says so after operations marked like this */
    wf_node nodes[];
} wf_operation;

/* A kernel whose sums wait at the front of the lane's for their conclusion. */
typedef struct {
    wf_call call;
    int count; /* of its sums; 0 if there is no such kernel */
    bool is_sent;
    _Alignas(8) char operands[WF_MOST_OPERAND_BYTES];
} wf_deferred;

struct wf_graph {
    weft_context *context;
    const wf_array *guard; /* NULL in an eager graph */
    wf_executor executor;
    wf_operation *first, **end;
    int64_t length, iteration_length, kernels, conclusions;
    bool has_callbacks;
    wf_sums sums;
    wf_deferred deferred;

    struct wf_gpu_graph *captured[WF_MAX_GPUS];
    wf_array *mailbox, *board; /* of lanes that meet by flags */
};

/* ---- Recording ---- */

/* Appends an operation, or gives NULL after a failure. An eager graph submits it when it ends. */
wf_operation *wf_operation_begin(wf_graph *graph, wf_operation_kind kind, const char *name);
void wf_operation_use(wf_operation *operation, const wf_array *array, bool writes);
void wf_operation_end(const wf_graph *graph, wf_operation *operation);

/* Begins a kernel that is not in the table; the caller fills in its nodes' items and operands. */
wf_operation *wf_foreign_kernel_begin(wf_graph *graph, const char *name, wf_launcher launcher);

/* The graph takes the exchange over. */
void wf_add_own_copies(wf_graph *graph, wf_exchange *exchange);

/* An eager graph takes the step at once, if all ranks are still there, and returns NULL. */
wf_operation *wf_add_host_step(wf_graph *graph, wf_host_step step, const wf_array *reads,
                               const wf_array *writes);

/* ---- Running ---- */

/* Runs a kernel or copies on the calling thread or, for a GPU lane, puts them in its stream. */
void wf_node_run(const wf_node *node);
void wf_host_step_run(const weft_context *context, wf_host_step step);

bool wf_writes(const wf_operation *operation, const wf_array *array);
void wf_write_dot(const wf_graph *graph, const char *path);

void wf_launch_directly(const wf_operation *operation);
void wf_dataflow_submit(wf_operation *operation);
void wf_dataflow_submit_segment(weft_context *context, wf_operation *first);
void wf_dataflow_repeat(wf_graph *graph, int passes);

void wf_find_edges(wf_graph *graph);

/* The fused executor replays a captured graph where it can, and steps through the
 * nodes elsewhere. */
bool wf_can_replay(const weft_context *context);
void wf_replay_capture(wf_graph *graph);
void wf_replay_repeat(wf_graph *graph, int passes);
void wf_stepping_repeat(wf_graph *graph, int passes);

/* A segment runs up to a callback, or to the end of the body. */
static inline bool wf_is_in_segment(const wf_operation *operation)
{
    return operation && operation->kind != WF_CALLBACK;
}

/* Steps through the segment that starts at `first`, so many times. */
void wf_stepping_run(const wf_graph *graph, const wf_operation *first, int passes);
void wf_callbacks_repeat(wf_graph *graph, int passes);

static inline const int *wf_guard_of(const wf_graph *graph, int lane)
{
    return (const int *)wf_array_memory(graph->guard, lane);
}
