/* The GPU launchers of one variant. */
#include "start.h"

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

/* More blocks than its window needs would only crowd the memory system with their polling. */
static unsigned count_chain_blocks(const wf_launch *launch, const void *operands, int per_processor)
{
    const chain_plan *plan = (const chain_plan *)operands;
    const int64_t items = plan->window < launch->items ? plan->window : launch->items;
    const int64_t wanted = items * plan->width / BLOCK + 1;
    const int64_t resident = (int64_t)per_processor * launch->processors;
    return (unsigned)(wanted < resident ? wanted : resident);
}

/* Strips run best with few blocks and the registers for many loads; other shapes, with many. */
#define strip_bounds __launch_bounds__(BLOCK, WF_COMPLEX ? 2 : 4)
#define item_bounds __launch_bounds__(BLOCK)
#define entry_bounds item_bounds
#define team_bounds item_bounds
#define solo_bounds item_bounds
#define chain_bounds item_bounds
#if WF_SINGLE && !WF_COMPLEX
#define slice_bounds __launch_bounds__(BLOCK, 6)
#else
#define slice_bounds item_bounds
#endif

#define BACKEND gpu
#define LAUNCHER(name, shape, sums, conclusion)                                                    \
    static __global__ shape##_bounds void weft_##name(wf_launch launch, name##_operands record)    \
    {                                                                                              \
        follow_previous_kernel();                                                                  \
        if (!launch.mailbox) /* as in weft_meet */                                                 \
            admit_next_kernel();                                                                   \
        if (!is_stopped(&launch) && run_##shape(&launch, &record, step_##name, sums) &&            \
            launch.conclude)                                                                       \
            conclusion(&record, launch.totals);                                                    \
    }                                                                                              \
    static int launch_##name(const wf_launch *launch, const void *operands)                        \
    {                                                                                              \
        static const gpu_kernel kernel = describe_kernel((const void *)weft_##name);               \
        const int room = kernel.blocks_per_processor;                                              \
        const unsigned blocks = shape##_tile == chain_tile                                         \
                                    ? count_chain_blocks(launch, operands, room)                   \
                                    : count_blocks(launch, shape##_tile, room);                    \
        return start_kernel(kernel, blocks, launch, operands);                                     \
    }

#include "launchers.h"
