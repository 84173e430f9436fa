/* The GPU side of custom_kernel.c, for nvcc or hipcc. */
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#else
#define hipStream_t cudaStream_t
#define hipGetLastError cudaGetLastError
#endif

#include "custom_kernel.h"

enum { BLOCK = 256 };

static __global__ void react(reaction of, int64_t first, int64_t count, const double *x, double *y)
{
    const int64_t i = (int64_t)blockIdx.x * BLOCK + threadIdx.x;
    if (i < count)
        y[i] += rate_at(of, first + i) * x[i];
}

int react_on_gpu(const weft_piece *piece)
{
    const unsigned blocks = (unsigned)((piece->count + BLOCK - 1) / BLOCK);
    (void)hipGetLastError(); /* an earlier one is not this launch's */
    react<<<blocks, BLOCK, 0, (hipStream_t)piece->stream>>>(
        *(const reaction *)piece->argument, piece->first, piece->count,
        (const double *)piece->values[0], (double *)piece->values[1]);
    return (int)hipGetLastError();
}
