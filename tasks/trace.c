#include "trace.h"

#include "communicator.h"
#include "gpu.h"
#include "output.h"
#include "queue.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPANS = 200000 /* of a rank; later ones are dropped */ };

/* It travels to the first rank, so it holds its name. */
typedef struct {
    char name[WEFT_WORD_SIZE];
    int rank, lane, track;
    int64_t system;      /* the context's number among its siblings */
    double began, ended; /* since the trace opened */
    void *marks[2];
} interval;

struct wf_trace {
    double origin;
    void *origin_mark[WF_MAX_GPUS];
    atomic_int count;
    interval intervals[MOST_SPANS];
};

static void start_clocks(const weft_context *context, struct wf_trace *trace)
{
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        trace->origin_mark[lane] = wf_gpu_mark(context->gpu[lane]);
    trace->origin = wf_seconds();
}

void wf_trace_open(weft_context *context)
{
    const char *path = context->options.trace;
    if (!*path || wf_failed(context))
        return;
    struct wf_trace *trace = wf_allocate(&context->failure, 1, sizeof *trace);
    if (context->rank == 0)
        wf_output_probe(path, &context->failure);
    if (!wf_agree(context) || !trace) { /* which also brings the ranks' origins together */
        free(trace);
        return;
    }
    start_clocks(context, trace);
    context->trace = trace;
}

static struct wf_trace *recorder_of(const weft_context *context)
{
    return context->profile ? context->profile : context->trace;
}

wf_span wf_trace_begin(const weft_context *context, wf_track track, int lane, const char *name)
{
    wf_span span = {NULL, track, lane, 0, NULL};
    const struct wf_trace *trace = recorder_of(context);
    if (!trace || trace->count >= MOST_SPANS)
        return span;
    span.name = name;
    span.began = wf_seconds();
    if (WF_HAS_GPU(context) && (track == WF_TRACK_KERNELS || track == WF_TRACK_TRANSFERS))
        span.mark = wf_gpu_mark(context->gpu[lane]);
    return span;
}

void wf_trace_end(const weft_context *context, wf_span span)
{
    struct wf_trace *trace = recorder_of(context);
    if (!span.name)
        return;
    /* A callback may have ended the trace since the span began. */
    const int index = trace ? atomic_fetch_add(&trace->count, 1) : MOST_SPANS;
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
                       context->number,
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

static int64_t thread_of(const interval *span)
{
    return (span->system * WF_MAX_LANES + span->lane) * WF_TRACK_COUNT + span->track + 1;
}

static int by_thread_and_time(const void *first, const void *second)
{
    const interval *a = first, *b = second;
    if (thread_of(a) != thread_of(b))
        return thread_of(a) < thread_of(b) ? -1 : 1;
    return (a->began > b->began) - (a->began < b->began);
}

typedef struct {
    const interval *intervals;
    int64_t count;
} timeline;

/* Times are microseconds, written as whole nanoseconds so that no locale can add a comma. */
static void write_events(FILE *file, const void *argument)
{
    const interval *intervals = ((const timeline *)argument)->intervals;
    const int64_t count = ((const timeline *)argument)->count;
    static const char *const tracks[WF_TRACK_COUNT] = {"kernels", "transfers", "uploads", "MPI",
                                                       "requests"};
    (void)fputs("[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"rank\"}}",
                file);
    for (const interval *span = intervals; span < intervals + count; span++) {
        const long long thread = thread_of(span);
        if (span == intervals || span[-1].rank != span->rank || thread_of(&span[-1]) != thread)
            (void)fprintf(file,
                          ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%lld,"
                          "\"args\":{\"name\":\"rank %d, system %lld, lane %d: %s\"}}",
                          span->rank, thread, span->rank, (long long)span->system, span->lane,
                          tracks[span->track]);
        (void)fprintf(file,
                      ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%lld,"
                      "\"ts\":%.0fe-3,\"dur\":%.0fe-3}",
                      span->name, tracks[span->track], span->rank, thread, 1e9 * span->began,
                      1e9 * (span->ended - span->began));
    }
    (void)fputs("\n]\n", file);
}

weft_status wf_trace_close(weft_context *context)
{
    struct wf_trace *trace = context->trace;
    if (!trace)
        return WEFT_OK;
    wf_wait(context);
    context->trace = NULL;
    const int count = trace->count < MOST_SPANS ? trace->count : MOST_SPANS;
    read_marks(context, trace, count);
    qsort(trace->intervals, (size_t)count, sizeof(interval), by_thread_and_time);

    const bool has_ended = context->communicator && !wf_mpi_is_running();
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to), all = 0;
    if (count_to)
        count_to[0] = count;
    interval *intervals =
        has_ended ? NULL
                  : wf_ranks_route(context, trace->intervals, count_to, sizeof(interval), &all);
    const timeline whole =
        intervals ? (timeline){intervals, all} : (timeline){trace->intervals, count};
    wf_failure failure = {0}; /* one that the context holds must not cost its trace */
    if (context->rank == 0)
        wf_output_print(context->options.trace, &failure, write_events, &whole);
    free(intervals);
    free(count_to);
    free(trace);
    return wf_report(&failure);
}

weft_status weft_context_end_trace(weft_context *context)
{
    if (!context)
        return wf_refuse("%s: context is NULL", __func__);
    if (wf_is_in_job())
        return wf_refuse("%s: a request cannot end the trace", __func__);
    if (!context->trace)
        return WEFT_OK;
    wf_failure failure = {0};
    wf_pass_on(weft_context_wait(context), &failure);
    for (weft_context *sibling = context->next_sibling; sibling; sibling = sibling->next_sibling)
        sibling->trace = NULL;
    wf_enter(context);
    wf_pass_on(wf_trace_close(context), &failure);
    wf_pass_on(wf_report(&failure), &context->failure);
    return wf_finish_together(context);
}

/* ---- Profiles ---- */

bool wf_profile_open(weft_context *context)
{
    if (context->profile)
        return wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "a profile is already being taken");
    wf_wait(context);
    context->profile = wf_allocate(&context->failure, 1, sizeof *context->profile);
    if (context->profile)
        start_clocks(context, context->profile);
    return context->profile;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const interval *)first)->name, ((const interval *)second)->name);
}

/* Puts `cost` in its place, if it is among the dearest. */
static void rank_cost(weft_profile *profile, weft_cost cost)
{
    int place = profile->count;
    profile->count += profile->count < WEFT_MOST_COSTS;
    for (; place > 0 && profile->costs[place - 1].seconds < cost.seconds; place--)
        if (place < WEFT_MOST_COSTS)
            profile->costs[place] = profile->costs[place - 1];
    if (place < WEFT_MOST_COSTS)
        profile->costs[place] = cost;
}

void wf_profile_close(weft_context *context, weft_profile *profile)
{
    struct wf_trace *trace = context->profile;
    wf_wait(context);
    context->profile = NULL;
    const int count = trace->count < MOST_SPANS ? trace->count : MOST_SPANS;
    read_marks(context, trace, count);
    qsort(trace->intervals, (size_t)count, sizeof(interval), by_name);
    const interval *end = trace->intervals + count;
    for (const interval *span = trace->intervals; span < end;) {
        weft_cost cost = {0};
        memcpy(cost.name, span->name, sizeof cost.name);
        for (; span < end && strcmp(span->name, cost.name) == 0; span++, cost.calls++)
            cost.seconds += /* all lanes stand still for MPI */
                (span->ended - span->began) / (span->track == WF_TRACK_MPI ? 1 : context->lanes);
        rank_cost(profile, cost);
    }
    free(trace);
}
