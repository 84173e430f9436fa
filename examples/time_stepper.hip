/* The GPU side of time_stepper.c, for nvcc or hipcc. */
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#include "time_stepper.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256 };

static void check(GPU(Error_t) error)
{
    if (error != GPU(Success)) {
        (void)fprintf(stderr, "%s\n", GPU(GetErrorString)(error));
        exit(EXIT_FAILURE);
    }
}

static void *open_stream(void)
{
    GPU(Stream_t) stream;
    check(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
    return stream;
}

static void close_stream(void *stream)
{
    check(GPU(StreamDestroy)((GPU(Stream_t))stream));
}

static void *allocate(int64_t bytes)
{
    void *memory;
    check(GPU(Malloc)(&memory, (size_t)bytes));
    return memory;
}

static void release(void *memory)
{
    check(GPU(Free)(memory));
}

static __global__ void visit_cells(heat_pass pass, heat_system s)
{
    const int cell = (int)(blockIdx.x * BLOCK + threadIdx.x);
    if (cell < CELLS)
        visit_cell(pass, s, cell);
}

static void launch(heat_pass pass, heat_system s, void *stream)
{
    visit_cells<<<(CELLS + BLOCK - 1) / BLOCK, BLOCK, 0, (GPU(Stream_t))stream>>>(pass, s);
    check(GPU(GetLastError)());
}

static void fetch(void *to, const void *from, int64_t bytes, void *stream)
{
    check(GPU(MemcpyAsync)(to, from, (size_t)bytes, GPU(MemcpyDefault), (GPU(Stream_t))stream));
    check(GPU(StreamSynchronize)((GPU(Stream_t))stream));
}

const processor *the_gpu(void)
{
    static const processor gpu = {open_stream, close_stream, allocate, release, launch, fetch};
    return &gpu;
}
