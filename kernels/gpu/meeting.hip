/* Lanes that meet by flags: each writes to every lane's mailbox, and polls its own. */
#include "start.h"

enum { MOST_MEETING_BLOCKS = 64, WORDS_PER_THREAD = 4 };

KERNEL void wait_for_lane(volatile wf_mailbox *mine, int lane, uint64_t number)
{
    const long long began = clock64();
    while (mine->reached[lane] < number && has_patience(mine, began))
        continue;
}

KERNEL void fetch(wf_fetch_piece piece)
{
    const volatile uint32_t *from = (const volatile uint32_t *)piece.from;
    const size_t words = piece.bytes / sizeof(uint32_t), stride = (size_t)gridDim.x * BLOCK;
    for (size_t first = blockIdx.x * BLOCK + threadIdx.x; first < words;
         first += WORDS_PER_THREAD * stride) {
        uint32_t word[WORDS_PER_THREAD];
        for (int k = 0; k < WORDS_PER_THREAD; k++)
            word[k] = first + k * stride < words ? from[first + k * stride] : 0;
        for (int k = 0; k < WORDS_PER_THREAD; k++)
            if (first + k * stride < words)
                ((uint32_t *)piece.to)[first + k * stride] = word[k];
    }
}

/* Every block announces the lane, so none waits for a block that has not started. The next kernel
 * is not admitted early: its blocks could fill a GPU that the awaited lane shares. */
static __global__ __launch_bounds__(BLOCK) void weft_meet(wf_launch launch, wf_meeting meeting)
{
    follow_previous_kernel();
    wf_mailbox *mine = meeting.mailbox[meeting.lane];
    const uint64_t number = mine->held + 1;
    const bool has_peer = (int)threadIdx.x < meeting.lanes && (int)threadIdx.x != meeting.lane;
    if (has_peer)
        ((volatile wf_mailbox *)meeting.mailbox[threadIdx.x])->reached[meeting.lane] = number;
    __syncthreads(); /* a wave in lockstep must announce before it polls */
    if (has_peer) {
        wait_for_lane(mine, threadIdx.x, number);
        __threadfence_system();
    }
    __syncthreads();
    for (int lane = 0; lane < meeting.lanes; lane++)
        fetch(meeting.fetch[lane]);
    if (threadIdx.x == 0 && atomicInc(&mine->arrivals, gridDim.x - 1) == gridDim.x - 1)
        mine->held = number;
}

int wf_gpu_meet(const wf_launch *launch, const wf_meeting *meeting)
{
    static const gpu_kernel kernel = describe_kernel((const void *)weft_meet);
    size_t blocks = 1;
    for (int lane = 0; lane < meeting->lanes; lane++)
        blocks += meeting->fetch[lane].bytes / (sizeof(uint32_t) * WORDS_PER_THREAD * BLOCK);
    return start_kernel(kernel, blocks < MOST_MEETING_BLOCKS ? blocks : MOST_MEETING_BLOCKS, launch,
                        meeting);
}
