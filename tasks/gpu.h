/* One GPU, with the stream and the memory pool of its lane. */
#pragma once

#include "failure.h"
#include "launch.h"

typedef struct wf_gpu wf_gpu;
typedef struct wf_gpu_graph wf_gpu_graph;

/* Only a GPU build defines the functions below. Test this before calling one, and the compiler
 * drops the call from a CPU build. */
#ifdef WF_GPU
#define WF_HAS_GPU(context) ((context)->gpu != NULL)
#else
#define WF_HAS_GPU(context) ((void)(context), false)
#endif

/* NULL if there is a GPU, else why there is none. */
const char *wf_gpu_absence(void);

/* Opens the caller's current device. Every later fault of it is recorded in `failure`. */
wf_gpu *wf_gpu_open(wf_failure *failure);
void wf_gpu_close(wf_gpu *gpu);
int wf_gpu_device(const wf_gpu *gpu);
const char *wf_gpu_name(const wf_gpu *gpu);

/* Makes it the calling thread's device, and gives the thread its own back. */
void wf_gpu_enter(wf_gpu *gpu);
void wf_gpu_leave(wf_gpu *gpu);

/* Records a HIP error code other than 0; returns whether there was none. */
bool wf_gpu_check(wf_gpu *gpu, int error, const char *action);

/* Fills in the stream and the size of the GPU. */
void wf_gpu_aim(const wf_gpu *gpu, wf_launch *launch);

/* These four are ordered by the stream. Either end of a copy may be host or device memory. */
void *wf_gpu_allocate(wf_gpu *gpu, size_t bytes);
void wf_gpu_free(wf_gpu *gpu, void *memory);
void wf_gpu_copy(wf_gpu *gpu, void *to, const void *from, size_t bytes);
void wf_gpu_wait(wf_gpu *gpu);

/* Waits for what the caller has put on the default stream. */
void wf_gpu_wait_for_caller(wf_gpu *gpu);

/* Launches between the first two calls are captured, not run. A replay is waited for, and returns
 * the int at `flag` in device memory. */
void wf_gpu_begin_graph(wf_gpu *gpu);
wf_gpu_graph *wf_gpu_end_graph(wf_gpu *gpu, const int *flag);
int wf_gpu_replay(wf_gpu *gpu, wf_gpu_graph *graph);
void wf_gpu_destroy_graph(wf_gpu *gpu, wf_gpu_graph *graph);
