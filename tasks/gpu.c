#include "gpu_state.h"

#include <stdlib.h>

#ifdef WF_GPU_NVIDIA
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#elif defined(WF_ROCTX_HEADER)
#include WF_ROCTX_HEADER
#endif

int wf_gpu_count(const char **absence)
{
    int count = 0;
    const hipError_t error = hipGetDeviceCount(&count);
    *absence = error == hipSuccess ? "no device is visible" : hipGetErrorString(error);
    if (error == hipSuccess)
        return count;
    (void)hipGetLastError();
    return 0;
}

void wf_gpu_address(int device, char *address, int size)
{
    if (hipDeviceGetPCIBusId(address, size, device) != hipSuccess) {
        (void)hipGetLastError();
        *address = '\0';
    }
}

int wf_gpu_current(void)
{
    int device = 0;
    if (hipGetDevice(&device) != hipSuccess)
        (void)hipGetLastError();
    return device;
}

#ifdef WF_GPU_NVIDIA

/* Linking the driver would keep Weft from loading on a machine without one. */
static _Atomic(__typeof__(&cuDevicePrimaryCtxGetState)) get_context_state;

static bool has_context(int device)
{
    unsigned flags = 0;
    int is_active = 1;
    return !get_context_state || get_context_state(device, &flags, &is_active) != CUDA_SUCCESS ||
           is_active;
}

static void find_driver(wf_gpu *gpu)
{
    static const char name[] = "cuDevicePrimaryCtxGetState";
    void *function = NULL;
#if CUDART_VERSION >= 12050
    const int error = cudaGetDriverEntryPointByVersion(name, &function, 12000, 0, NULL);
#elif CUDART_VERSION >= 12000
    const int error = cudaGetDriverEntryPoint(name, &function, 0, NULL);
#else
    const int error = cudaGetDriverEntryPoint(name, &function, 0);
#endif
    if (wf_gpu_check(gpu, error, name))
        get_context_state = function;
}

#else /* choosing an AMD device costs nothing */
#define has_context(device) true
#define find_driver(gpu)
#endif

int wf_gpu_receive_caller(const wf_gpu *gpu)
{
    const int current = wf_gpu_current();
    if (current == gpu->device || has_context(current))
        return current;
    wf_gpu_restore(gpu->device);
    return gpu->device;
}

void wf_gpu_restore(int device)
{
    if (wf_gpu_current() != device && has_context(device) && hipSetDevice(device) != hipSuccess)
        (void)hipGetLastError();
}

bool wf_gpu_check(wf_gpu *gpu, int error, const char *action)
{
    if (error == hipSuccess)
        return true;
    (void)hipGetLastError(); /* or the caller's next check would find it */
    return wf_fail(gpu->failure,
                   error == hipErrorOutOfMemory ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM_FAILURE,
                   "GPU %d, %s: %s", gpu->device, action, hipGetErrorString((hipError_t)error));
}

static wf_gpu *open_streams(int device, wf_failure *failure)
{
    wf_gpu *gpu = wf_allocate(failure, 1, sizeof *gpu);
    if (!gpu)
        return NULL;
    gpu->failure = failure;
    gpu->device = device;
    /* Making the stream shows a busy device here, where StarPU would exit. */
    if (CHECK(gpu, hipSetDevice(device)) &&
        CHECK(gpu, hipStreamCreateWithFlags(&gpu->stream, hipStreamNonBlocking)) &&
        CHECK(gpu, hipStreamCreateWithFlags(&gpu->side_stream, hipStreamNonBlocking)) &&
        CHECK(gpu, hipEventCreateWithFlags(&gpu->signal, hipEventDisableTiming)) &&
        CHECK(gpu, hipEventCreateWithFlags(&gpu->hand_over, hipEventDisableTiming)) &&
        CHECK(gpu, hipHostMalloc((void **)&gpu->flag, sizeof *gpu->flag, 0)))
        return gpu;
    wf_gpu_close(gpu);
    return NULL;
}

wf_gpu *wf_gpu_open(int device, uint64_t keep, wf_failure *failure)
{
    wf_gpu *gpu = open_streams(device, failure);
    if (!gpu)
        return NULL;
    find_driver(gpu);
    if (CHECK(gpu, hipGetDeviceProperties(&gpu->properties, device)) &&
        wf_gpu_create_pool(gpu, keep))
        return gpu;
    wf_gpu_close(gpu);
    return NULL;
}

wf_gpu *wf_gpu_open_beside(const wf_gpu *first, wf_failure *failure)
{
    wf_gpu *gpu = open_streams(first->device, failure);
    if (gpu) {
        gpu->properties = first->properties;
        gpu->pool = first->pool;
    }
    return gpu;
}

void wf_gpu_close(wf_gpu *gpu)
{
    wf_gpu_select(gpu);
    if (gpu->stream) {
        wf_gpu_wait(gpu);
        CHECK(gpu, hipStreamDestroy(gpu->stream));
    }
    if (gpu->side_stream)
        CHECK(gpu, hipStreamDestroy(gpu->side_stream));
    if (gpu->signal)
        CHECK(gpu, hipEventDestroy(gpu->signal));
    if (gpu->hand_over)
        CHECK(gpu, hipEventDestroy(gpu->hand_over));
    if (gpu->owns_pool)
        CHECK(gpu, hipMemPoolDestroy(gpu->pool));
    if (gpu->staging)
        wf_gpu_free_pinned(gpu, gpu->staging);
    if (gpu->flag)
        CHECK(gpu, hipHostFree(gpu->flag));
    free(gpu);
}

int wf_gpu_device(const wf_gpu *gpu)
{
    return gpu->device;
}

const char *wf_gpu_name(const wf_gpu *gpu)
{
    return gpu->properties.name;
}

void wf_gpu_select(wf_gpu *gpu)
{
    CHECK(gpu, hipSetDevice(gpu->device));
}

static hipStream_t stream_in_use(const wf_gpu *gpu)
{
    return gpu->is_aside ? gpu->side_stream : gpu->stream;
}

void wf_gpu_aim(const wf_gpu *gpu, wf_launch *launch)
{
    launch->stream = stream_in_use(gpu);
    launch->processors = gpu->properties.multiProcessorCount;
}

void wf_gpu_copy(wf_gpu *gpu, void *to, const void *from, size_t bytes)
{
    CHECK(gpu, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream_in_use(gpu)));
}

void wf_gpu_copy_beside(wf_gpu *gpu, void *to, const void *from, size_t bytes)
{
    CHECK(gpu, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, gpu->side_stream));
    CHECK(gpu, hipStreamSynchronize(gpu->side_stream));
}

void wf_gpu_wait(wf_gpu *gpu)
{
    CHECK(gpu, hipStreamSynchronize(gpu->stream));
}

/* An event must be of its stream's device, which need not be a lane's. */
void wf_gpu_follow(wf_gpu *const *gpus, int count, void *stream)
{
    hipEvent_t event = NULL;
    if (!CHECK(*gpus, hipEventCreateWithFlags(&event, hipEventDisableTiming)))
        return;
    if (CHECK(*gpus, hipEventRecord(event, stream)))
        for (int k = 0; k < count; k++)
            CHECK(gpus[k], hipStreamWaitEvent(gpus[k]->stream, event, 0));
    CHECK(*gpus, hipEventDestroy(event));
}

void wf_gpu_precede(wf_gpu *gpu, void *stream)
{
    wf_gpu_signal(gpu);
    CHECK(gpu, hipStreamWaitEvent(stream, gpu->signal, 0));
}

void wf_gpu_signal(wf_gpu *gpu)
{
    CHECK(gpu, hipEventRecord(gpu->signal, gpu->stream));
}

void wf_gpu_await(wf_gpu *gpu, const wf_gpu *other)
{
    CHECK(gpu, hipStreamWaitEvent(stream_in_use(gpu), other->signal, 0));
}

void wf_gpu_step_aside(wf_gpu *gpu)
{
    CHECK(gpu, hipEventRecord(gpu->hand_over, gpu->stream));
    CHECK(gpu, hipStreamWaitEvent(gpu->side_stream, gpu->hand_over, 0));
    gpu->is_aside = true;
}

void wf_gpu_step_back(wf_gpu *gpu)
{
    CHECK(gpu, hipEventRecord(gpu->hand_over, gpu->side_stream));
    gpu->is_aside = false;
}

void wf_gpu_join(wf_gpu *gpu)
{
    CHECK(gpu, hipStreamWaitEvent(gpu->stream, gpu->hand_over, 0));
}

void *wf_gpu_mark(wf_gpu *gpu)
{
    hipEvent_t mark = NULL;
    wf_gpu_select(gpu);
    if (CHECK(gpu, hipEventCreateWithFlags(&mark, 0)))
        CHECK(gpu, hipEventRecord(mark, stream_in_use(gpu)));
    return mark;
}

double wf_gpu_seconds_between(wf_gpu *gpu, void *first, void *second)
{
    float milliseconds = 0;
    CHECK(gpu, hipEventElapsedTime(&milliseconds, first, second));
    return 1e-3 * milliseconds;
}

void wf_gpu_drop_mark(wf_gpu *gpu, void *mark)
{
    CHECK(gpu, hipEventDestroy(mark));
}

void wf_gpu_begin_range(const char *name)
{
#ifdef WF_GPU_NVIDIA
    nvtxRangePushA(name);
#elif defined(WF_ROCTX_HEADER)
    roctxRangePushA(name);
#else
    (void)name;
#endif
}

void wf_gpu_end_range(void)
{
#ifdef WF_GPU_NVIDIA
    nvtxRangePop();
#elif defined(WF_ROCTX_HEADER)
    roctxRangePop();
#endif
}

void wf_gpu_begin_graph(wf_gpu *gpu)
{
    wf_gpu_select(gpu);
    CHECK(gpu, hipStreamBeginCapture(gpu->stream, hipStreamCaptureModeThreadLocal));
}

wf_gpu_graph *wf_gpu_end_graph(wf_gpu *gpu, const int *flag)
{
    hipGraph_t captured = NULL;
    hipGraphExec_t graph = NULL;
    CHECK(gpu, hipMemcpyAsync(gpu->flag, flag, sizeof *flag, hipMemcpyDeviceToHost, gpu->stream));
    if (CHECK(gpu, hipStreamEndCapture(gpu->stream, &captured))) {
        CHECK(gpu, hipGraphInstantiateWithFlags(&graph, captured, 0));
        CHECK(gpu, hipGraphDestroy(captured));
    }
    return (wf_gpu_graph *)graph;
}

int wf_gpu_replay(wf_gpu *gpu, wf_gpu_graph *graph)
{
    CHECK(gpu, hipGraphLaunch((hipGraphExec_t)graph, gpu->stream));
    wf_gpu_wait(gpu);
    return *gpu->flag;
}

void wf_gpu_destroy_graph(wf_gpu *gpu, wf_gpu_graph *graph)
{
    CHECK(gpu, hipGraphExecDestroy((hipGraphExec_t)graph));
}
