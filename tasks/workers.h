/* The process's StarPU, which all contexts share. */
#pragma once

#include "quiet_start.h"

/* StarPU's handle for some memory. It is registered when a task first needs it, and again after
 * StarPU was restarted. */
typedef struct wf_handle {
    void *memory;
    size_t bytes;
    struct _starpu_data_state *registered;
    struct wf_handle *previous, *next;
} wf_handle;

/* Gets a worker on each of `gpus` or, if there are none, `cpu_workers` on the CPU, where 0 means
 * an equal part of the cores among `sharers` processes. Returns how many, or 0 on failure. If
 * StarPU runs without them, Weft restarts its own between tasks, and makes do with an
 * application's. */
int wf_workers_attach(int cpu_workers, int sharers, wf_gpu_set gpus, wf_failure *failure);
void wf_workers_detach(void);

/* The cores that the process may use, for a context that is attached. */
int wf_workers_cores(void);

/* Whether Weft started StarPU, and not the application. */
bool wf_workers_are_ours(void);

/* Idle StarPU workers spin, so Weft's are paused while nobody holds them, and an application's are
 * as it left them. All the calls below need a hold. */
void wf_workers_hold(void);
void wf_workers_release(void);

/* StarPU's numbers for the workers. */
int wf_cpu_worker(int lane);
int wf_gpu_worker(int device);

void wf_workers_bind_memory(int lane, void *memory, size_t bytes);

/* Gives the handle, whose home is the memory of `worker`. */
struct _starpu_data_state *wf_handle_register(wf_handle *handle, int worker);

/* Waits for the tasks that use it. */
void wf_handle_unregister(wf_handle *handle);
