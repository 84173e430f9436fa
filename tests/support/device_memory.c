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

static void release_stream(void *stream)
{
    (void)hipStreamDestroy(stream);
}

void *make_stream(void)
{
    hipStream_t stream = NULL;
    expect_true(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking) == hipSuccess);
    defer(release_stream, stream);
    return stream;
}

void copy_late(void *stream, void *to, const void *from, size_t bytes)
{
    enum { BALLAST = 1 << 28, PASSES = 200 };
    void *ballast = NULL;
    expect_true(hipMalloc(&ballast, BALLAST) == hipSuccess);
    defer(release, ballast);
    for (int pass = 0; pass < PASSES; pass++)
        expect_true(hipMemsetAsync(ballast, pass, BALLAST, stream) == hipSuccess);
    expect_true(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream) == hipSuccess);
}

void copy_and_wait(void *stream, void *to, const void *from, size_t bytes)
{
    expect_true(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream) == hipSuccess &&
                hipStreamSynchronize(stream) == hipSuccess);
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

void *make_stream(void)
{
    fail_case(__FILE__, __LINE__, "no GPU to have a stream");
}

void copy_late(void *stream, void *to, const void *from, size_t bytes)
{
    fail_case(__FILE__, __LINE__, "no stream %p for %zu bytes from %p to %p", stream, bytes, from,
              to);
}

void copy_and_wait(void *stream, void *to, const void *from, size_t bytes)
{
    copy_late(stream, to, from, bytes);
}

#endif
