/* One GPU, with the streams and the memory pool of its lane. */
#pragma once

#include "failure.h"
#include "launch.h"

typedef struct wf_gpu wf_gpu;
typedef struct wf_gpu_graph wf_gpu_graph;

/* Only a GPU build defines the functions below. Test this before calling one, and the compiler
 * drops the call from a CPU build. */
#ifdef WF_GPU
#define WF_HAS_GPU(context) ((context)->on_gpu)
#else
#define WF_HAS_GPU(context) ((void)(context), false)
#endif

/* How many are visible. If none, `absence` says why. */
int wf_gpu_count(const char **absence);

/* Its PCI address, or nothing if there is no such device. */
void wf_gpu_address(int device, char *address, int size);

/* The calling thread's device. */
int wf_gpu_current(void);

/* CUDA makes a context, of hundreds of megabytes, on any device that is current during a call. So a
 * thread whose device the process has never used moves to that of `gpu`, and does not move back.
 * The first function returns the thread's device from then on. */
int wf_gpu_receive_caller(const wf_gpu *gpu);
void wf_gpu_restore(int device);

/* Every later fault of the device is recorded in `failure`. Its pool keeps up to `keep` bytes. */
wf_gpu *wf_gpu_open(int device, uint64_t keep, wf_failure *failure);
/* The same device and pool, with streams of its own. It must be closed first. */
wf_gpu *wf_gpu_open_beside(const wf_gpu *first, wf_failure *failure);
void wf_gpu_close(wf_gpu *gpu);
int wf_gpu_device(const wf_gpu *gpu);
const char *wf_gpu_name(const wf_gpu *gpu);

/* Makes it the calling thread's device, as launching needs. Opening, closing, allocating and
 * capturing do so themselves. */
void wf_gpu_select(wf_gpu *gpu);

/* Lets `reader` reach the memory of `owner` directly; returns whether the hardware can. */
bool wf_gpu_share(wf_gpu *owner, const wf_gpu *reader);

/* Records a HIP error code other than 0; returns whether there was none. */
bool wf_gpu_check(wf_gpu *gpu, int error, const char *action);

/* Fills in the stream and the size of the GPU. */
void wf_gpu_aim(const wf_gpu *gpu, wf_launch *launch);

/* These four are ordered by the lane's stream. Either end of a copy may be any memory. */
void *wf_gpu_allocate(wf_gpu *gpu, size_t bytes);
void wf_gpu_free(wf_gpu *gpu, void *memory);
void wf_gpu_copy(wf_gpu *gpu, void *to, const void *from, size_t bytes);
void wf_gpu_wait(wf_gpu *gpu);

/* Fails unless the pool could give this many more bytes. It reserves nothing. */
void wf_gpu_foresee(wf_gpu *gpu, size_t bytes);

/* A copy beside the lane's stream, which neither waits for it nor holds it up. It is complete on
 * return, and several threads may make one at once. */
void wf_gpu_copy_beside(wf_gpu *gpu, void *to, const void *from, size_t bytes);

/* Whether this is host memory that the GPUs do not know, and so cannot read directly. */
bool wf_gpu_is_pageable(const void *memory);

/* Pinned memory that the GPU keeps until it is closed; always of the same size. */
char *wf_gpu_staging(wf_gpu *gpu, size_t bytes);

/* Host memory that every GPU copies to and from without staging. */
void *wf_gpu_allocate_pinned(wf_gpu *gpu, size_t bytes);
void wf_gpu_free_pinned(wf_gpu *gpu, void *memory);

/* Device memory that other processes can map, unlike the pool's. */
void *wf_gpu_allocate_exportable(wf_gpu *gpu, size_t bytes);
void wf_gpu_free_exportable(wf_gpu *gpu, void *memory);

/* With a stream of the caller's, on the current device: later work of the GPUs waits for what is in
 * it now, or later work in it waits for what the GPU has now. Neither holds up the host. */
void wf_gpu_follow(wf_gpu *const *gpus, int count, void *stream);
void wf_gpu_precede(wf_gpu *gpu, void *stream);

/* Later work of `gpu` waits for what `other` had in its stream at its latest signal. */
void wf_gpu_signal(wf_gpu *gpu);
void wf_gpu_await(wf_gpu *gpu, const wf_gpu *other);

/* Between the first two calls, copies, awaits and meetings go to a second stream, which starts
 * where the lane's stream stands. After the third, the lane's stream waits for them. */
void wf_gpu_step_aside(wf_gpu *gpu);
void wf_gpu_step_back(wf_gpu *gpu);
void wf_gpu_join(wf_gpu *gpu);

/* A point in time in the stream, for timing. */
void *wf_gpu_mark(wf_gpu *gpu);
double wf_gpu_seconds_between(wf_gpu *gpu, void *first, void *second);
void wf_gpu_drop_mark(wf_gpu *gpu, void *mark);

/* Names the calling thread's work for the vendor's profilers. */
void wf_gpu_begin_range(const char *name);
void wf_gpu_end_range(void);

/* Launches between the first two calls are captured, not run. A replay is waited for, and returns
 * the int at `flag` in device memory. */
void wf_gpu_begin_graph(wf_gpu *gpu);
wf_gpu_graph *wf_gpu_end_graph(wf_gpu *gpu, const int *flag);
int wf_gpu_replay(wf_gpu *gpu, wf_gpu_graph *graph);
void wf_gpu_destroy_graph(wf_gpu *gpu, wf_gpu_graph *graph);
