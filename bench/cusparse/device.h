/* GPU memory, and the checking of NVIDIA's calls. Everything runs on the default stream. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdint.h>

/* The CUDA runtime, cuSPARSE and cuBLAS all return 0 for success. */
#define CHECK(call) check_status((int)(call), #call)
void check_status(int status, const char *call);

/* Zeroed memory, or a copy of the host's, for device_free(). */
void *device_allocate(int64_t count, size_t size);
void *device_copy_of(const void *host, int64_t count, size_t size);
void *device_narrowed(const int64_t *wide, int64_t count); /* to 32 bits */
void device_free(void *memory);

/* The time once the GPU has finished its work. */
double device_seconds(void);

#endif
