/* The GPU launchers of one variant. */
#include "gpu_runtime.h"
#include "shapes.h"

static int blocks_per_processor(const void *kernel)
{
    int blocks = 0;
    const hipError_t error = hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, BLOCK, 0);
    return error == hipSuccess && blocks > 0 ? blocks : 1;
}

/* A kernel that sums gets the fewest blocks that need no more turns than a full GPU would. */
static unsigned count_blocks(const wf_launch *launch, int tile, int per_processor)
{
    const int64_t tiles = launch->items > 0 ? (launch->items + tile - 1) / tile : 1;
    const int64_t resident = (int64_t)per_processor * launch->processors;
    const int64_t summing = resident < WF_MOST_BLOCKS ? resident : WF_MOST_BLOCKS;
    const int64_t most = launch->totals ? summing : INT32_MAX / BLOCK;
    const int64_t per_group = most > launch->groups ? most / launch->groups : 1;
    const int64_t turns = (tiles + per_group - 1) / per_group;
    return (unsigned)((tiles + turns - 1) / turns * launch->groups);
}

#define BACKEND gpu
#define LAUNCHER(name, shape, sums, conclusion)                                                    \
    static __global__ __launch_bounds__(BLOCK) void weft_##name(wf_launch launch,                  \
                                                                name##_operands record)            \
    {                                                                                              \
        if (!is_stopped(&launch) && run_##shape(&launch, &record, step_##name, sums) &&            \
            launch.conclude)                                                                       \
            conclusion(&record, launch.totals);                                                    \
    }                                                                                              \
    static int launch_##name(const wf_launch *launch, const void *operands)                        \
    {                                                                                              \
        static const int per_processor = blocks_per_processor((const void *)weft_##name);          \
        void *arguments[] = {(void *)launch, (void *)operands};                                    \
        return hipLaunchKernel((const void *)weft_##name,                                          \
                               count_blocks(launch, shape##_tile, per_processor), BLOCK,           \
                               arguments, 0, (hipStream_t)launch->stream);                         \
    }

#include "launchers.h"
