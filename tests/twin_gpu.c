/* Shows one NVIDIA card to a program as $TWIN_GPUS devices (2 by default), so that code for several
 * GPUs can be tested on it. The program must link the CUDA runtime as a shared library.
 *
 *   LD_PRELOAD=lib/libweft_twin_gpu.so bin/weft solve gallery:poisson:100 --gpus 2
 *
 * StarPU then makes a worker and a memory node for each twin, and copies between them as between
 * cards. The twins share one memory and its bandwidth, so a timing shows the cost of splitting the
 * work, never a speed-up. Every pointer reports device 0. Each runtime call that takes a device
 * number needs a function here.
 *
 * A pointer works on any twin. With TWIN_CHECK=1 and CUDA 12.4 or later, the program ends with a
 * message when cudaLaunchKernelExC gives a kernel a pointer into another twin's memory. */
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The runtime's own function. The second step lets CUDA's header rename it first, as it renames
 * cudaGetDeviceProperties in some versions. */
#define REAL(function) NEXT_DEFINITION(function)
#define NEXT_DEFINITION(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum { CARD = 0, DEFAULT_TWINS = 2, NO_TWIN = -1 };

static _Thread_local int current_twin;
static _Atomic uint64_t used_twins; /* those on which a real runtime would have made a context */

static void use_current_twin(void)
{
    used_twins |= (uint64_t)1 << current_twin;
}

static int twin_count(void)
{
    const char *setting = getenv("TWIN_GPUS");
    const int count = setting ? (int)strtol(setting, NULL, 10) : 0;
    return count > 0 ? count : DEFAULT_TWINS;
}

/* ---- Which twin owns what ---- */

/* Allocated memory, or the one byte at the address of a stream or a pool. */
typedef struct {
    uintptr_t begin, end;
    int twin;
} possession;

static void *allocations, *handles; /* search trees of possessions */
static pthread_mutex_t trees_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_checking(void)
{
    const char *setting = getenv("TWIN_CHECK");
    return setting && strcmp(setting, "1") == 0;
}

/* Ranges that overlap are equal. */
static int by_address(const void *first, const void *second)
{
    const possession *a = first, *b = second;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

/* Replaces whatever was noted at these addresses. */
static void note(void **tree, const void *address, size_t bytes, int twin)
{
    if (!is_checking() || !address || bytes == 0)
        return;
    possession *noted = malloc(sizeof *noted);
    if (!noted)
        abort();
    *noted = (possession){(uintptr_t)address, (uintptr_t)address + bytes, twin};
    pthread_mutex_lock(&trees_lock);
    for (possession **node = NULL; (node = tfind(noted, tree, by_address));) {
        possession *stale = *node;
        tdelete(stale, tree, by_address);
        free(stale);
    }
    if (twin == NO_TWIN || !tsearch(noted, tree, by_address))
        free(noted);
    pthread_mutex_unlock(&trees_lock);
}

static int owner_of(void *const *tree, uintptr_t address)
{
    if (address == UINTPTR_MAX) /* as an argument of -1 is: its range would wrap */
        return NO_TWIN;
    pthread_mutex_lock(&trees_lock);
    possession *const *node = tfind(&(possession){address, address + 1, NO_TWIN}, tree, by_address);
    const int twin = node ? (*node)->twin : NO_TWIN;
    pthread_mutex_unlock(&trees_lock);
    return twin;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's names are not ours. */

/* ---- Devices ---- */

cudaError_t cudaGetDeviceCount(int *count)
{
    const cudaError_t error = REAL(cudaGetDeviceCount)(count);
    if (error == cudaSuccess)
        *count = twin_count();
    return error;
}

cudaError_t cudaSetDevice(int device)
{
    if (device < 0 || device >= twin_count())
        return cudaErrorInvalidDevice;
    current_twin = device;
    use_current_twin();
    return REAL(cudaSetDevice)(CARD);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_twin;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    (void)device;
    const cudaError_t error = REAL(cudaGetDeviceProperties)(properties, CARD);
    if (error == cudaSuccess)
        properties->totalGlobalMem /= (size_t)twin_count();
    return error;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    (void)device;
    return REAL(cudaDeviceGetAttribute)(value, attribute, CARD);
}

cudaError_t cudaDeviceGetPCIBusId(char *id, int length, int device)
{
    (void)device;
    return REAL(cudaDeviceGetPCIBusId)(id, length, CARD);
}

#if CUDART_VERSION >= 12050

static CUresult get_context_state(CUdevice device, unsigned *flags, int *is_active)
{
    *flags = 0;
    *is_active = (int)(used_twins >> device & 1);
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *found)
{
    const cudaError_t error =
        REAL(cudaGetDriverEntryPointByVersion)(name, function, version, flags, found);
    if (error == cudaSuccess && strcmp(name, "cuDevicePrimaryCtxGetState") == 0)
        *function = get_context_state;
    return error;
}

#endif

/* A reset by one twin would pull the card from under the others. */
cudaError_t cudaDeviceReset(void)
{
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    use_current_twin();
    const cudaError_t error = REAL(cudaStreamCreateWithFlags)(stream, flags);
    if (error == cudaSuccess)
        note(&handles, *stream, 1, current_twin);
    return error;
}

/* ---- Memory ---- */

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    use_current_twin();
    const cudaError_t error = REAL(cudaMalloc)(memory, bytes);
    if (error == cudaSuccess)
        note(&allocations, *memory, bytes, current_twin);
    return error;
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    const cudaError_t error = REAL(cudaMallocFromPoolAsync)(memory, bytes, pool, stream);
    if (error == cudaSuccess)
        note(&allocations, *memory, bytes, owner_of(&handles, (uintptr_t)pool));
    return error;
}

cudaError_t cudaFree(void *memory)
{
    use_current_twin();
    note(&allocations, memory, 1, NO_TWIN);
    return REAL(cudaFree)(memory);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    use_current_twin();
    note(&allocations, memory, 1, NO_TWIN);
    return REAL(cudaFreeAsync)(memory, stream);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    (void)device;
    return REAL(cudaDeviceGetDefaultMemPool)(pool, CARD);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    struct cudaMemPoolProps on_card = *properties;
    on_card.location.id = CARD;
    const cudaError_t error = REAL(cudaMemPoolCreate)(pool, &on_card);
    if (error == cudaSuccess)
        note(&handles, *pool, 1, properties->location.id);
    return error;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *access,
                                 size_t count)
{
    (void)pool, (void)access, (void)count;
    return cudaSuccess;
}

/* ---- Peers ---- */

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    *can_access = device != peer;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    (void)peer, (void)flags;
    return cudaSuccess;
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    (void)to_device, (void)from_device;
    return REAL(cudaMemcpy)(to, from, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream)
{
    (void)to_device, (void)from_device;
    return REAL(cudaMemcpyAsync)(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream)
{
    struct cudaMemcpy3DPeerParms on_card = *copy;
    on_card.srcDevice = on_card.dstDevice = CARD;
    return REAL(cudaMemcpy3DPeerAsync)(&on_card, stream);
}

/* ---- Launches ---- */

#if CUDART_VERSION >= 12040

/* The kernel weft_meet reads its peers on purpose. */
static void object_to(const void *kernel, size_t argument, size_t byte, int twin, int owner)
{
    const char *name = "a kernel";
    (void)REAL(cudaFuncGetName)(&name, kernel);
    if (strstr(name, "weft_meet"))
        return;
    (void)fflush(stdout);
    (void)fprintf(
        stderr,
        "twin_gpu: byte %zu of argument %zu of %s on twin %d points into the memory of twin %d\n",
        byte, argument, name, twin, owner);
    _Exit(EXIT_FAILURE);
}

/* Arguments may be records, so each of their words is taken for a pointer. */
static void check_arguments(const void *kernel, void *const *arguments, int twin)
{
    size_t offset = 0, size = 0;
    for (size_t i = 0; REAL(cudaFuncGetParamInfo)(kernel, i, &offset, &size) == cudaSuccess; i++)
        for (size_t byte = 0; byte + sizeof(uintptr_t) <= size; byte += sizeof(uintptr_t)) {
            uintptr_t word = 0;
            memcpy(&word, (const char *)arguments[i] + byte, sizeof word);
            const int owner = owner_of(&allocations, word);
            if (owner != NO_TWIN && owner != twin)
                object_to(kernel, i, byte, twin, owner);
        }
    (void)REAL(cudaGetLastError)(); /* from asking past the last argument */
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    static _Atomic(__typeof__(&cudaLaunchKernelExC)) launch; /* a look-up would show in timings */
    if (!launch)
        launch = REAL(cudaLaunchKernelExC);
    const int twin = is_checking() ? owner_of(&handles, (uintptr_t)config->stream) : NO_TWIN;
    if (twin != NO_TWIN)
        check_arguments(kernel, arguments, twin);
    return launch(config, kernel, arguments);
}

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
