#include "trace.h"

#include "communicator.h"
#include "gpu.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPANS = 200000 /* of a rank; later ones are dropped */, NAME_SIZE = 32 };

/* It travels to the first rank, so it holds its name. */
typedef struct {
    char name[NAME_SIZE];
    int rank, lane, track;
    double began, ended; /* since the trace opened */
    void *marks[2];
} interval;

struct wf_trace {
    FILE *file; /* on the first rank */
    double origin;
    void *origin_mark[WF_MAX_GPUS];
    atomic_int count;
    interval intervals[MOST_SPANS];
};

void wf_trace_open(weft_context *context)
{
    const char *path = context->options.trace;
    if (!wf_ranks_same(context, *path != '\0'))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on the option trace");
    if (!*path || wf_failed(context))
        return;
    struct wf_trace *trace = wf_allocate(&context->failure, 1, sizeof *trace);
    if (trace && context->rank == 0) {
        trace->file = fopen(path, "we");
        if (!trace->file)
            wf_fail(&context->failure, WEFT_BAD_FILE, "%s: %s", path, strerror(errno));
    }
    if (!wf_agree(context) || !trace) { /* which also brings the ranks' origins together */
        if (trace && trace->file)
            (void)fclose(trace->file);
        free(trace);
        return;
    }
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        trace->origin_mark[lane] = wf_gpu_mark(context->gpu[lane]);
    trace->origin = wf_seconds();
    context->trace = trace;
}

wf_span wf_trace_begin(const weft_context *context, wf_track track, int lane, const char *name)
{
    wf_span span = {NULL, track, lane, 0, NULL};
    if (!context->trace || context->trace->count >= MOST_SPANS)
        return span;
    span.name = name;
    span.began = wf_seconds();
    if (WF_HAS_GPU(context) && track != WF_TRACK_MPI)
        span.mark = wf_gpu_mark(context->gpu[lane]);
    return span;
}

void wf_trace_end(const weft_context *context, wf_span span)
{
    struct wf_trace *trace = context->trace;
    if (!span.name)
        return;
    const int index = atomic_fetch_add(&trace->count, 1);
    if (index >= MOST_SPANS) {
        if (WF_HAS_GPU(context) && span.mark)
            wf_gpu_drop_mark(context->gpu[span.lane], span.mark);
        return;
    }
    interval *kept = &trace->intervals[index];
    *kept = (interval){"",
                       context->rank,
                       span.lane,
                       (int)span.track,
                       span.began - trace->origin,
                       wf_seconds() - trace->origin,
                       {span.mark, NULL}};
    (void)snprintf(kept->name, sizeof kept->name, "%s", span.name);
    if (WF_HAS_GPU(context) && span.mark)
        kept->marks[1] = wf_gpu_mark(context->gpu[span.lane]);
}

/* Replaces the times at which work was queued by those at which the GPU did it. */
static void read_marks(const weft_context *context, struct wf_trace *trace, int count)
{
    if (!WF_HAS_GPU(context))
        return;
    for (interval *span = trace->intervals; span < trace->intervals + count; span++) {
        double *const times[2] = {&span->began, &span->ended};
        for (int end = 0; end < 2 && span->marks[end]; end++) {
            wf_gpu *gpu = context->gpu[span->lane];
            *times[end] =
                wf_gpu_seconds_between(gpu, trace->origin_mark[span->lane], span->marks[end]);
            wf_gpu_drop_mark(gpu, span->marks[end]);
        }
    }
    FOR_LANES (lane, context)
        wf_gpu_drop_mark(context->gpu[lane], trace->origin_mark[lane]);
}

/* Times are microseconds, written as whole nanoseconds so that no locale can add a comma. */
static void write_events(FILE *file, const interval *intervals, int64_t count)
{
    static const char *const tracks[WF_TRACK_COUNT] = {"kernels", "transfers", "MPI"};
    bool is_named[WF_MAX_LANES * WF_TRACK_COUNT];
    (void)fputs("[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"rank\"}}",
                file);
    for (const interval *span = intervals; span < intervals + count; span++) {
        const int thread = span->lane * WF_TRACK_COUNT + span->track;
        if (span == intervals || span[-1].rank != span->rank)
            memset(is_named, 0, sizeof is_named);
        if (!is_named[thread])
            (void)fprintf(file,
                          ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
                          "\"args\":{\"name\":\"rank %d, lane %d: %s\"}}",
                          span->rank, thread + 1, span->rank, span->lane, tracks[span->track]);
        is_named[thread] = true;
        (void)fprintf(file,
                      ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,"
                      "\"ts\":%.0fe-3,\"dur\":%.0fe-3}",
                      span->name, tracks[span->track], span->rank, thread + 1, 1e9 * span->began,
                      1e9 * (span->ended - span->began));
    }
    (void)fputs("\n]\n", file);
}

void wf_trace_close(weft_context *context)
{
    struct wf_trace *trace = context->trace;
    if (!trace)
        return;
    wf_wait(context);
    context->trace = NULL;
    const int count = trace->count < MOST_SPANS ? trace->count : MOST_SPANS;
    read_marks(context, trace, count);

    int has_ended = 0;
    if (context->communicator)
        MPI_Finalized(&has_ended);
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to), all = 0;
    if (count_to)
        count_to[0] = count;
    interval *intervals =
        has_ended ? NULL
                  : wf_ranks_route(context, trace->intervals, count_to, sizeof(interval), &all);
    if (trace->file) {
        write_events(trace->file, intervals ? intervals : trace->intervals,
                     intervals ? all : count);
        (void)fclose(trace->file);
    }
    free(intervals);
    free(count_to);
    free(trace);
}
