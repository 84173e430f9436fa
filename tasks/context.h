/* A context: its lanes, and the failure that its work has latched.
 *
 * A lane is one StarPU worker with its piece of every array. Once a failure is latched, creating
 * and recording do nothing and accept NULL, so callers test for it only before they use a result
 * on the host.
 *
 * A system that is made asynchronously lives in a sibling of the caller's context, which is their
 * root. Siblings share workers, memory pools and the trace. All else is their own, so that each can
 * serve a thread. */
#pragma once

#include "manners.h"
#include "options.h"

enum { WF_MAX_LANES = 256 };

typedef struct wf_graph wf_graph;

struct weft_context {
    wf_failure failure;
    wf_options options;
    int lanes;        /* of this rank */
    int host_threads; /* that it may keep busy: its lanes or, beside a GPU, its share of cores */
    wf_graph *now;    /* operations recorded here are submitted at once */
    wf_graph *direct; /* the same, or on GPUs, launched by the calling thread */
    struct wf_crew *crew;
    struct wf_trace *trace, *profile;

    bool on_gpu;         /* else the lanes are CPU workers */
    bool meets_by_flags; /* as a lone GPU does too, unless the option says events */
    struct wf_gpu *gpu[WF_MAX_GPUS];
    int callers_device;
    bool has_used_device_memory; /* of the caller's, in this call */
    struct wf_loan *loans;       /* that this call has opened */

    int rank, ranks;
    bool spans_nodes;
    struct wf_communicator *communicator; /* NULL with one rank */
    bool has_agreed_on_failure;
    bool avoids_gangs;   /* and so runs every loop as dataflow */
    bool avoids_threads; /* as MPI allows none */

    weft_context *root, *next_sibling; /* a root is its own, and heads the list */
    int64_t number;                    /* 0 for a root, then in the order of creation */
    struct wf_queue *queue;
    struct wf_workspace *workspace; /* of the dense calls, while any operand holds it */
    int64_t large_allocations;
    _Atomic int references;
    int depth;
    wf_traps callers_traps;

    /* A root keeps these for all. */
    _Atomic int64_t bytes, peak_bytes, allocations, copied_bytes;
    _Atomic int64_t arrays_made;
    _Atomic int64_t bytes_read, bytes_to_read; /* of the file that is being read */
    void *_Atomic callers_stream;
    _Atomic int jobs;
    int64_t siblings_made;
    struct weft_request *requests;
    struct weft_graph *recording;
    bool has_failed_while_recording;
};

#define FOR_LANES(lane, context) for (int lane = 0; (lane) < (context)->lanes; (lane)++)

static inline bool wf_failed(const weft_context *context)
{
    return context->failure.status != WEFT_OK;
}

/* A public call runs between wf_enter and wf_finish, which reports the failure, if any. One that
 * is collective ends with wf_finish_together, and one that returns no status with wf_leave.
 * Entering waits for the context's requests. The ranks must agree before a nested collective one,
 * whose end forgets an agreement that a rank which has skipped ahead would remember. */
void wf_enter(weft_context *context);
void wf_leave(weft_context *context);
weft_status wf_finish(weft_context *context);
weft_status wf_finish_together(weft_context *context);

/* Collective. Drops the failure, for work that has another way to go, if it is one of memory or of
 * an argument. Returns whether it did, and then gives its status. */
bool wf_forgive(weft_context *context, weft_status *status);

/* Runs the user's code from within a public call, as if that had returned: on the caller's device,
 * and outside any recording. */
weft_status wf_call_out(weft_context *context, weft_status (*run)(void *argument), void *argument);

/* Each object keeps its context alive, and lets go with weft_context_destroy. */
weft_context *wf_context_retain(weft_context *context);

/* Collective. A new sibling, or the root itself if it avoids threads; NULL if `failure` holds one
 * on any rank. */
weft_context *wf_sibling_create(weft_context *root, wf_failure *failure);

/* Records how a public call ended, with its message; returns whether it succeeded. */
bool wf_pass_on(weft_status status, wf_failure *failure);

/* Waits for the work that blocking calls have left in flight, but for no request. */
bool wf_settle(weft_context *context, wf_failure *failure);

/* Waits for all submitted work; returns whether it succeeded. */
bool wf_wait(weft_context *context);

/* Runs `job` once on each lane's worker, all at the same time, after all work submitted so far. */
void wf_run_on_lanes(weft_context *context, void (*job)(void *argument, int lane), void *argument);

/* Both check that the context takes this kind of memory. The second is for a call that will use it:
 * the lanes' streams wait for the caller's, which in turn waits for them when the call ends. */
bool wf_check_memory(weft_context *context, weft_memory memory);
bool wf_accept_memory(weft_context *context, weft_memory memory);

/* Copies the caller's memory, of either kind, to the host. */
void wf_fetch(weft_context *context, void *to, const void *from, int64_t bytes, weft_memory memory);

double wf_seconds(void);
