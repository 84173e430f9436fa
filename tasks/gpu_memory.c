/* A GPU's memory: its lane's pool, buffers for MPI, and pinned memory on the host.
 *
 * CUDA's pool splits and joins what was freed, and gives it up when the device runs out. AMD's only
 * hands out a whole block again, for a request of about its size, and holds on to it otherwise. */
#include "gpu_state.h"

#ifdef WF_GPU_NVIDIA
enum { POOL_HOARDS = false };
#else
enum { POOL_HOARDS = true };
#endif

bool wf_gpu_create_pool(wf_gpu *gpu, uint64_t keep)
{
    const struct hipMemPoolProps properties = {
        .allocType = hipMemAllocationTypePinned,
        .location = {.type = hipMemLocationTypeDevice, .id = gpu->device}};
    gpu->owns_pool = CHECK(gpu, hipMemPoolCreate(&gpu->pool, &properties));
    return gpu->owns_pool &&
           CHECK(gpu, hipMemPoolSetAttribute(gpu->pool, hipMemPoolAttrReleaseThreshold, &keep));
}

bool wf_gpu_share(wf_gpu *owner, const wf_gpu *reader)
{
    const struct hipMemAccessDesc access = {
        .location = {.type = hipMemLocationTypeDevice, .id = reader->device},
        .flags = hipMemAccessFlagsProtReadWrite};
    int can_reach = 0;
    return CHECK(owner, hipDeviceCanAccessPeer(&can_reach, reader->device, owner->device)) &&
           can_reach && CHECK(owner, hipMemPoolSetAccess(owner->pool, &access, 1));
}

/* Only blocks whose freeing the stream has reached can go. */
static void trim_pool(wf_gpu *gpu)
{
    wf_gpu_wait(gpu);
    CHECK(gpu, hipMemPoolTrimTo(gpu->pool, 0));
}

static size_t free_bytes(wf_gpu *gpu)
{
    size_t available = 0, total = 0;
    CHECK(gpu, hipMemGetInfo(&available, &total));
    return available;
}

static void refuse(wf_gpu *gpu, size_t bytes)
{
    wf_fail(gpu->failure, WEFT_OUT_OF_MEMORY,
            "out of GPU memory: %zu more bytes were needed, and %zu of %zu are free", bytes,
            free_bytes(gpu), gpu->properties.totalGlobalMem);
}

/* Running out is no failure yet. ROCm 5 reports it as a success that gives NULL. */
static void *request(wf_gpu *gpu, size_t bytes, bool from_pool)
{
    void *memory = NULL;
    if (bytes > gpu->properties.totalGlobalMem)
        return NULL;
    const hipError_t error = from_pool
                                 ? hipMallocFromPoolAsync(&memory, bytes, gpu->pool, gpu->stream)
                                 : hipMalloc(&memory, bytes);
    if (error == hipErrorOutOfMemory)
        (void)hipGetLastError();
    else
        wf_gpu_check(gpu, (int)error, "allocating");
    return error == hipSuccess ? memory : NULL;
}

static void *allocate(wf_gpu *gpu, size_t bytes, bool from_pool)
{
    wf_gpu_select(gpu);
    void *memory = request(gpu, bytes, from_pool);
    if (!memory && POOL_HOARDS) {
        trim_pool(gpu);
        memory = request(gpu, bytes, from_pool);
    }
    if (!memory)
        refuse(gpu, bytes);
    return memory;
}

void *wf_gpu_allocate(wf_gpu *gpu, size_t bytes)
{
    return allocate(gpu, bytes, true);
}

void wf_gpu_free(wf_gpu *gpu, void *memory)
{
    CHECK(gpu, hipFreeAsync(memory, gpu->stream));
}

/* Only CUDA's pool knows how much of what it keeps can be used again, so it is asked. AMD's would
 * be left with one huge block that suits no array. */
void wf_gpu_foresee(wf_gpu *gpu, size_t bytes)
{
    if (!POOL_HOARDS) {
        void *trial = wf_gpu_allocate(gpu, bytes);
        if (trial)
            wf_gpu_free(gpu, trial);
        return;
    }
    wf_gpu_select(gpu);
    if (bytes > free_bytes(gpu))
        trim_pool(gpu);
    if (bytes > free_bytes(gpu))
        refuse(gpu, bytes);
}

void *wf_gpu_allocate_exportable(wf_gpu *gpu, size_t bytes)
{
    return allocate(gpu, bytes, false);
}

void wf_gpu_free_exportable(wf_gpu *gpu, void *memory)
{
    CHECK(gpu, hipFree(memory));
}

void *wf_gpu_allocate_pinned(wf_gpu *gpu, size_t bytes)
{
    void *memory = NULL;
    wf_gpu_select(gpu);
    return CHECK(gpu, hipHostMalloc(&memory, bytes, hipHostMallocPortable)) ? memory : NULL;
}

void wf_gpu_free_pinned(wf_gpu *gpu, void *memory)
{
    CHECK(gpu, hipHostFree(memory));
}

bool wf_gpu_is_pageable(const void *memory)
{
    hipPointerAttribute_t attributes;
    if (hipPointerGetAttributes(&attributes, memory) == hipSuccess)
        return !attributes.devicePointer;
    (void)hipGetLastError();
    return true;
}

char *wf_gpu_staging(wf_gpu *gpu, size_t bytes)
{
    if (!gpu->staging)
        gpu->staging = wf_gpu_allocate_pinned(gpu, bytes);
    return gpu->staging;
}
