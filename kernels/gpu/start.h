/* Starting a kernel. From NVIDIA's Hopper on, its blocks can be placed while the kernel before it
 * ends, which saves about a microsecond; they then wait in follow_previous_kernel. */
#pragma once

#include "gpu_runtime.h"
#include "shapes.h"

KERNEL void follow_previous_kernel(void)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

KERNEL void admit_next_kernel(void)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* What is looked up once for each kernel. */
typedef struct {
    const void *function;
    int blocks_per_processor;
    bool waits_by_itself;
} gpu_kernel;

static gpu_kernel describe_kernel(const void *function)
{
    gpu_kernel kernel = {function, 0, false};
    const hipError_t error = hipOccupancyMaxActiveBlocksPerMultiprocessor(
        &kernel.blocks_per_processor, function, BLOCK, 0);
    if (error != hipSuccess || kernel.blocks_per_processor < 1)
        kernel.blocks_per_processor = 1; /* the launch will report what is wrong */
#ifdef WF_GPU_NVIDIA
    cudaFuncAttributes attributes;
    kernel.waits_by_itself =
        cudaFuncGetAttributes(&attributes, function) == cudaSuccess && attributes.ptxVersion >= 90;
#endif
    return kernel;
}

static int start_kernel(gpu_kernel kernel, unsigned blocks, const wf_launch *launch,
                        const void *operands)
{
    void *arguments[] = {(void *)launch, (void *)operands};
    const hipStream_t stream = (hipStream_t)launch->stream;
#ifdef WF_GPU_NVIDIA
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {blocks, BLOCK, 0, stream, &early, kernel.waits_by_itself};
    return cudaLaunchKernelExC(&config, kernel.function, arguments);
#else
    return hipLaunchKernel(kernel.function, blocks, BLOCK, arguments, 0, stream);
#endif
}
