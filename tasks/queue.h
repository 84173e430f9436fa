/* A context's jobs: blocking calls that a thread of its own makes, one after another.
 *
 * The context belongs to that thread while it has jobs, and otherwise to the caller's. Where MPI
 * allows no second thread, the caller's thread runs the jobs whenever it waits for one. */
#pragma once

#include "context.h"

typedef struct wf_job {
    void (*run)(struct wf_job *job); /* leaves no work in flight */
    struct wf_job *next;
} wf_job;

/* Makes the queue, unless the context has one. It must be idle when it is closed. */
bool wf_queue_open(weft_context *context, wf_failure *failure);
void wf_queue_close(weft_context *context);

/* Jobs take turns, counted from 1. Turn 0 is always over. */
int64_t wf_queue_next_turn(const weft_context *context);
void wf_queue_submit(weft_context *context, wf_job *job);

/* Both concern all turns up to `turn`. A test with no thread to rely on runs one job. */
void wf_queue_await(weft_context *context, int64_t turn);
bool wf_queue_test(weft_context *context, int64_t turn);

/* Waits for all jobs, unless it is called from one. */
void wf_queue_drain(weft_context *context);
bool wf_queue_is_idle(weft_context *context);

bool wf_is_in_job(void);

/* Whether jobs of the context or of its siblings may want the workers at any moment. */
bool wf_shares_workers(const weft_context *context);
