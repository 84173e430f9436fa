#include "device_memory.h"

#include "harness.h"

#ifdef WF_GPU

#include "gpu_runtime.h"

static void release(void *device)
{
    (void)hipFree(device);
}

void *copy_to_device(const void *host, size_t bytes)
{
    void *device = NULL;
    expect_true(hipMalloc(&device, bytes > 0 ? bytes : 1) == hipSuccess);
    defer(release, device);
    expect_true(hipMemcpy(device, host, bytes, hipMemcpyHostToDevice) == hipSuccess);
    return device;
}

void *copy_to_host(const void *device, size_t bytes)
{
    void *host = scratch((int64_t)bytes, 1);
    expect_true(hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost) == hipSuccess);
    return host;
}

#else

void *copy_to_device(const void *host, size_t bytes)
{
    fail_case(__FILE__, __LINE__, "no GPU to take %zu bytes from %p", bytes, host);
}

void *copy_to_host(const void *device, size_t bytes)
{
    fail_case(__FILE__, __LINE__, "no GPU to give %zu bytes from %p", bytes, device);
}

#endif
