/* A context's StarPU workers, and the tasks that it has in flight on them.
 *
 * A task on a GPU lane ends when its work is in the lane's stream. The stream keeps the order in
 * which StarPU ran the tasks, so the worker can queue the next kernel while this one runs. */
#pragma once

#include "context.h"
#include "workers.h"

#include <starpu.h>

/* Sets the context's `crew`, `lanes` and `host_threads`. */
bool wf_crew_hire(weft_context *context, int sharing_cores);
void wf_crew_hire_sibling(weft_context *sibling); /* on the workers of its root */
void wf_crew_dismiss(weft_context *context);

/* Keeps the workers awake from now until wf_crew_rest, as any use of StarPU needs. */
void wf_crew_wake(weft_context *context);
void wf_crew_rest(weft_context *context);

int wf_crew_worker(const weft_context *context, int lane);

/* A codelet that runs `function` on CPU and GPU workers alike. */
struct starpu_codelet wf_codelet_of(const char *name, starpu_cpu_func_t function);

/* Pins the task to the lane and submits it. Workers stay awake until the last task has ended. */
void wf_crew_submit(weft_context *context, int lane, struct starpu_task *task);

/* The two halves of wf_wait: for the tasks, and for what they have put in the GPUs' streams. */
void wf_crew_wait(weft_context *context);
void wf_wait_for_streams(const weft_context *context);

/* Copies at once or, for a GPU lane, in the order of its stream. */
void wf_lane_copy(const weft_context *context, int lane, void *to, const void *from, size_t bytes);

/* As wf_run_on_lanes, but the calling thread does the first lane's job, so that it may call MPI. */
void wf_run_with_caller(weft_context *context, void (*job)(void *argument, int lane),
                        void *argument);
