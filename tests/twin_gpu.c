/* Shows one NVIDIA card to a program as $TWIN_GPUS devices (2 by default), so that code for several
 * GPUs can be tested on it. The program must link the CUDA runtime as a shared library.
 *
 *   LD_PRELOAD=lib/libweft_twin_gpu.so bin/weft solve gallery:poisson:100 --gpus 2
 *
 * StarPU then makes a worker and a memory node for each twin, and copies between them as between
 * cards. The twins share one memory and its bandwidth: a pointer used on the wrong twin goes
 * unnoticed, and a timing shows the cost of splitting the work, never a speed-up. Every pointer
 * reports device 0. Each runtime call that takes a device number needs a function here. */
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <stdlib.h>

/* The runtime's own function. The second step lets CUDA's header rename it first, as it renames
 * cudaGetDeviceProperties in some versions. */
#define REAL(function) NEXT_DEFINITION(function)
#define NEXT_DEFINITION(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum { CARD = 0, DEFAULT_TWINS = 2 };

static _Thread_local int current_twin;

static int twin_count(void)
{
    const char *setting = getenv("TWIN_GPUS");
    const int count = setting ? (int)strtol(setting, NULL, 10) : 0;
    return count > 0 ? count : DEFAULT_TWINS;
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

/* A reset by one twin would pull the card from under the others. */
cudaError_t cudaDeviceReset(void)
{
    return cudaSuccess;
}

/* ---- Memory pools ---- */

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    (void)device;
    return REAL(cudaDeviceGetDefaultMemPool)(pool, CARD);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    struct cudaMemPoolProps on_card = *properties;
    on_card.location.id = CARD;
    return REAL(cudaMemPoolCreate)(pool, &on_card);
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

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
