/* The inside of a wf_gpu, for the files that call the HIP runtime. */
#pragma once

#include "gpu.h"
#include "gpu_runtime.h"

struct wf_gpu {
    wf_failure *failure;
    int device;
    hipDeviceProp_t properties;
    hipStream_t stream, side_stream;
    bool is_aside;
    hipEvent_t signal, hand_over; /* to other lanes, and between the two streams */
    hipMemPool_t pool;
    bool owns_pool;
    char *staging;
    int *flag; /* pinned, so that a graph can copy to it */
};

#define CHECK(gpu, call) wf_gpu_check(gpu, (int)(call), #call)

/* The pool keeps up to `keep` freed bytes, so that a second set-up asks the driver for nothing. */
bool wf_gpu_create_pool(wf_gpu *gpu, uint64_t keep);
