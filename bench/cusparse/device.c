#include "device.h"

#include "support.h"
#include "timing.h"

#include <stdlib.h>

void check_status(int status, const char *call)
{
    if (status != 0)
        fail("status %d from %s", status, call);
}

void *device_allocate(int64_t count, size_t size)
{
    const size_t bytes = (count > 0 ? count : 1) * size;
    void *memory;
    CHECK(cudaMalloc(&memory, bytes));
    CHECK(cudaMemset(memory, 0, bytes));
    return memory;
}

void *device_copy_of(const void *host, int64_t count, size_t size)
{
    void *memory = device_allocate(count, size);
    CHECK(cudaMemcpy(memory, host, count * size, cudaMemcpyHostToDevice));
    return memory;
}

void *device_narrowed(const int64_t *wide, int64_t count)
{
    int32_t *narrow = allocate(count, sizeof *narrow);
    for (int64_t i = 0; i < count; i++)
        narrow[i] = (int32_t)wide[i];
    void *copy = device_copy_of(narrow, count, sizeof *narrow);
    free(narrow);
    return copy;
}

void device_free(void *memory)
{
    CHECK(cudaFree(memory));
}

double device_seconds(void)
{
    CHECK(cudaDeviceSynchronize());
    return seconds_now();
}
