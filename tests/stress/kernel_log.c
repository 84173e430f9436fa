/* Preloaded, it appends to the file $KERNEL_LOG the name of each kernel that a program launches,
 * once. scripts/sanitize-gpu tells from that which kernels it has checked. */
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static __typeof__(&cudaLaunchKernelExC) launch;
    pthread_mutex_lock(&lock);
    if (!launch)
        launch = (__typeof__(launch))dlsym(RTLD_NEXT, "cudaLaunchKernelExC");
    log_once(kernel);
    pthread_mutex_unlock(&lock);
    return launch(config, kernel, arguments);
}
