/* Preloaded by scripts/sanitize-gpu. It appends to the file $KERNEL_LOG the name of each of Weft's
 * kernels that a program launches, once.
 *
 * It also lets one thread at a time launch, copy or allocate. Twins share a context, in which
 * compute-sanitizer loses track of calls that coincide. */
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static cudaError_t end_turn(cudaError_t error)
{
    pthread_mutex_unlock(&turn);
    return error;
}

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void log_once(const void *kernel)
{
    static void *logged; /* a search tree */
    if (tfind(kernel, &logged, by_address))
        return;
    const char *name, *path = getenv("KERNEL_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log || cudaFuncGetName(&name, kernel) != cudaSuccess || fprintf(log, "%s\n", name) < 0 ||
        fclose(log) != 0 || !tsearch(kernel, &logged, by_address))
        abort();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    pthread_mutex_lock(&turn);
    log_once(kernel);
    return end_turn(NEXT(cudaLaunchKernelExC)(config, kernel, arguments));
}

/* nvcc turns CUB's launches into this call. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    pthread_mutex_lock(&turn);
    return end_turn(NEXT(__cudaLaunchKernel)(kernel, grid, block, arguments, shared_bytes, stream));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    pthread_mutex_lock(&turn);
    return end_turn(NEXT(cudaMemcpyAsync)(to, from, bytes, kind, stream));
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    pthread_mutex_lock(&turn);
    return end_turn(NEXT(cudaMallocFromPoolAsync)(memory, bytes, pool, stream));
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    pthread_mutex_lock(&turn);
    return end_turn(NEXT(cudaFreeAsync)(memory, stream));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
