/* A context: its lanes, and the failure that its work has latched.
 *
 * A lane is one StarPU worker with its piece of every array. Once a failure is latched, creating
 * and recording do nothing and accept NULL, so callers test for it only before they use a result
 * on the host. */
#pragma once

#include "options.h"

enum { WF_MAX_LANES = 256 };

typedef struct wf_graph wf_graph;

struct weft_context {
    wf_failure failure;
    wf_options options;
    int lanes;        /* of this rank */
    wf_graph *now;    /* operations recorded here are submitted at once */
    wf_graph *direct; /* the same, or for a lone GPU, launched by the calling thread */
    struct wf_crew *crew;
    struct wf_trace *trace;

    bool on_gpu; /* else the lanes are CPU workers */
    bool meets_by_flags;
    struct wf_gpu *gpu[WF_MAX_GPUS];
    int callers_device;

    int rank, ranks;
    struct wf_communicator *communicator; /* NULL with one rank */
    bool has_agreed_on_failure;
    bool avoids_gangs; /* and so runs every loop as dataflow */

    int64_t bytes, peak_bytes, allocations;
    int references, depth;
};

#define FOR_LANES(lane, context) for (int lane = 0; (lane) < (context)->lanes; (lane)++)

static inline bool wf_failed(const weft_context *context)
{
    return context->failure.status != WEFT_OK;
}

/* A public call runs between wf_enter and wf_finish, which reports the failure, if any. One that
 * is collective ends with wf_finish_together, and one that returns no status with wf_leave. */
void wf_enter(weft_context *context);
void wf_leave(weft_context *context);
weft_status wf_finish(weft_context *context);
weft_status wf_finish_together(weft_context *context);

/* Each object keeps its context alive, and lets go with weft_context_destroy. */
weft_context *wf_context_retain(weft_context *context);

/* Waits for all submitted work; returns whether it succeeded. */
bool wf_wait(weft_context *context);

/* Runs `job` once on each lane's worker, all at the same time, after all work submitted so far. */
void wf_run_on_lanes(weft_context *context, void (*job)(void *argument, int lane), void *argument);

/* Checks that the lanes can reach the caller's `memory`, and waits for the caller's writes
 * to it. */
bool wf_accept_memory(weft_context *context, weft_memory memory);

/* Copies the caller's memory, of either kind, to the host. */
void wf_fetch(weft_context *context, void *to, const void *from, int64_t bytes, weft_memory memory);

double wf_seconds(void);
