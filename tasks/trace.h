/* A timeline of a context's work, in the Trace Event format that Perfetto opens. */
#pragma once

#include "context.h"

#include <weft/weft_inspect.h>

/* Each lane has tracks for its kernels, its transfers and the uploads beside its stream; each rank
 * has one for MPI and one for requests. Each sibling has tracks of its own. */
typedef enum {
    WF_TRACK_KERNELS,
    WF_TRACK_TRANSFERS,
    WF_TRACK_UPLOADS,
    WF_TRACK_MPI,
    WF_TRACK_REQUESTS,
    WF_TRACK_COUNT
} wf_track;

typedef struct {
    const char *name;
    wf_track track;
    int lane;
    double began;
    void *mark; /* on a GPU's stream */
} wf_span;

/* Collective. Without the option `trace`, these do nothing. Closing writes the file, and
 * reports how that went on the first rank. */
void wf_trace_open(weft_context *context);
weft_status wf_trace_close(weft_context *context);

/* Between these two, the context's spans go to a profile and not to the trace. The first returns
 * whether the second must follow. */
bool wf_profile_open(weft_context *context);
void wf_profile_close(weft_context *context, weft_profile *profile);

/* Around work that the calling thread does, or puts in a GPU lane's stream. */
wf_span wf_trace_begin(const weft_context *context, wf_track track, int lane, const char *name);
void wf_trace_end(const weft_context *context, wf_span span);
