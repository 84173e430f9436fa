/* The shapes on a GPU. Included by ../shapes.h.
 *
 * A tile is the items that a block covers at once. A kernel that sums gets as many blocks as the
 * GPU holds, each visiting every so many tiles; any other gets a block per tile. */
#pragma once

#include "wave.h"

enum {
    BLOCK = 256,
    RUN = 32, /* threads that sum by shuffles */
    STRIP_ITEMS = 4,
    STRIP_STRIDE = BLOCK,
    STRIP_OUTPUTS = 5,
    TEAM_SIZE = 32,

    item_tile = BLOCK,
    entry_tile = 8 * BLOCK,
    strip_tile = STRIP_ITEMS * BLOCK,
    solo_tile = BLOCK,
    team_tile = BLOCK / TEAM_SIZE,
    slice_tile = BLOCK / WF_SLICE_ROWS,
    chain_tile = -1, /* it depends on the width of the teams */
};

#define FOR_STRIP(i, strip)                                                                        \
    _Pragma("unroll") for (int64_t i = (strip).first, slot_ = 0; slot_ < STRIP_ITEMS;              \
                           slot_++, i += STRIP_STRIDE) if (slot_ < (strip).count)

#define FOR_STRIP_WITHIN(i, strip, may_leave, low, high)                                           \
    FOR_STRIP (i, strip)                                                                           \
        if (!(may_leave) || (i >= (low) && i < (high)))

KERNEL wide *sum_at(wide *sums, int which, int64_t slot)
{
    (void)slot;
    return &sums[which];
}

/* Kept in registers. */
struct strip_output {
    scalar *array;
    scalar value[STRIP_ITEMS];
};

KERNEL void put(strip_work strip, int which, scalar *y, int64_t i, scalar value)
{
    strip.outputs[which].array = y;
    strip.outputs[which].value[(i - strip.first) / STRIP_STRIDE] = value;
}

KERNEL scalar team_sum(team_work team, scalar part)
{
    return (scalar)sum_across((wide)part, team.size);
}

/* Looking first spares most threads the atomic. */
KERNEL void raise_to(uint64_t *maximum, uint64_t value)
{
    if (value > *maximum)
        atomicMax((unsigned long long *)maximum, (unsigned long long)value);
}

KERNEL void lower_to(uint32_t *minimum, uint32_t value)
{
    atomicMin(minimum, value);
}

KERNEL uint64_t fetch_add(uint64_t *counter, uint64_t value)
{
    return atomicAdd((unsigned long long *)counter, (unsigned long long)value);
}

/* ---- Sums, in an order that depends on the launch alone ---- */

#include "sum_meeting.h"

/* Leaves the sums over the block in its first thread. */
KERNEL void sum_block(wide *sums, int count)
{
    __shared__ wf_number of_run[WF_MOST_SUMS][BLOCK / RUN];
#pragma unroll
    for (int which = 0; which < count; which++) {
        const wide sum = sum_across(sums[which], RUN);
        if (threadIdx.x % RUN == 0)
            of_run[which][threadIdx.x / RUN] = to_number(sum);
    }
    __syncthreads();
#pragma unroll
    for (int which = 0; which < count; which++)
        if (threadIdx.x < RUN)
            sums[which] =
                sum_across(from_number(of_run[which][threadIdx.x % (BLOCK / RUN)]), BLOCK / RUN);
}

/* Other blocks wrote it during this launch, so the load must pass this processor's cache. */
KERNEL wide load_block_sum(const volatile wf_number *sum)
{
    return make_wide(sum->re, WF_COMPLEX ? sum->im : 0);
}

/* Each block leaves its sums, and the last to arrive adds them up. No block waits for another.
 * Returns true to one thread, once the totals are stored. */
KERNEL bool store_sums(const wf_launch *launch, wide *sums, int count)
{
    __shared__ bool is_last;
    if (count == 0 || !launch->totals)
        return false;
    sum_block(sums, count);
    if (threadIdx.x == 0) {
#pragma unroll
        for (int which = 0; which < count; which++)
            launch->block_sums[which * WF_MOST_BLOCKS + blockIdx.x] = to_number(sums[which]);
        __threadfence();
        is_last = atomicInc(launch->arrivals, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
        return false;

    const int groups = launch->groups;
    for (int group = 0; group < groups; group++) {
#pragma unroll
        for (int which = 0; which < count; which++)
            sums[which] = 0;
        UNROLL_BY(2)
        for (unsigned block = threadIdx.x * groups + group; block < gridDim.x;
             block += BLOCK * groups)
#pragma unroll
            for (int which = 0; which < count; which++)
                sums[which] += load_block_sum(&launch->block_sums[which * WF_MOST_BLOCKS + block]);
        sum_block(sums, count);
#pragma unroll
        for (int which = 0; which < count; which++)
            if (threadIdx.x == 0)
                store_total(launch, group * count + which, sums[which]);
        __syncthreads();
    }
    if (launch->mailbox)
        meet_over_sums(launch->mailbox, launch->totals, groups * count);
    return threadIdx.x == 0;
}

/* ---- The shapes. Each returns true to the thread that holds the totals. ---- */

KERNEL int64_t first_of_tile(const wf_launch *launch, int64_t turn, int tile)
{
    const int64_t tiles = (launch->items + tile - 1) / tile;
    return (launch->backward ? tiles - 1 - turn : turn) * tile;
}

#define FOR_TURNS(turn, launch, tile)                                                              \
    for (int64_t turn = blockIdx.x / (launch)->groups; turn * (tile) < (launch)->items;            \
         turn += gridDim.x / (launch)->groups)

KERNEL bool run_item(const wf_launch *launch, const void *operands, item_step step, int sum_count)
{
    FOR_TURNS (turn, launch, item_tile) {
        const int64_t item = first_of_tile(launch, turn, item_tile) + threadIdx.x;
        if (item < launch->items)
            step(operands, item);
    }
    return false;
}

/* The row in [low, high] that holds entry `index`. */
KERNEL int64_t row_of(const int64_t *start, int64_t low, int64_t high, int64_t index)
{
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (start[middle] <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

KERNEL bool run_entry(const wf_launch *launch, const void *operands, entry_step step, int sum_count)
{
    __shared__ int64_t bound[2]; /* the rows of the tile's first and last entries */
    csr_rows csr;
    memcpy(&csr, operands, sizeof csr);
    FOR_TURNS (turn, launch, entry_tile) {
        const int64_t first = launch->first + first_of_tile(launch, turn, entry_tile);
        const int64_t last = launch->first + launch->items,
                      end = first + entry_tile < last ? first + entry_tile : last;
        __syncthreads();
        if (threadIdx.x < 2)
            bound[threadIdx.x] = row_of(csr.start, 0, csr.rows - 1, threadIdx.x ? end - 1 : first);
        __syncthreads();
        for (int64_t index = first + threadIdx.x; index < end; index += BLOCK) {
            const int64_t row = row_of(csr.start, bound[0], bound[1], index);
            const entry_work entry = {index, row, csr.start[row], csr.start[row + 1]};
            step(operands, entry);
        }
    }
    return false;
}

KERNEL void step_strip(const void *operands, strip_step step, int64_t first, int count, int group,
                       wide *sums)
{
    struct strip_output outputs[STRIP_OUTPUTS] = {};
    const strip_work strip = {first, count, group, sums, outputs};
    step(operands, strip);
#pragma unroll
    for (int which = 0; which < STRIP_OUTPUTS; which++)
        if (outputs[which].array)
            FOR_STRIP (i, strip)
                outputs[which].array[i] = outputs[which].value[(i - first) / STRIP_STRIDE];
}

KERNEL bool run_strip(const wf_launch *launch, const void *operands, strip_step step, int sum_count)
{
    wide sums[WF_MOST_SUMS] = {};
    const int group = blockIdx.x % launch->groups;
    FOR_TURNS (turn, launch, strip_tile) {
        const int64_t first = first_of_tile(launch, turn, strip_tile) + threadIdx.x;
        const int64_t left = launch->items - first;
        /* The first call is compiled with a constant count, and so without bounds checks. */
        if (left > strip_tile - BLOCK)
            step_strip(operands, step, first, STRIP_ITEMS, group, sums);
        else if (left > 0)
            step_strip(operands, step, first, ((int)left + BLOCK - 1) / BLOCK, group, sums);
    }
    return store_sums(launch, sums, sum_count);
}

KERNEL bool run_teams(const wf_launch *launch, const void *operands, team_step step, int sum_count,
                      int width)
{
    wide sums[WF_MOST_SUMS] = {};
    FOR_TURNS (turn, launch, BLOCK / width) {
        const team_work team = {first_of_tile(launch, turn, BLOCK / width) + threadIdx.x / width,
                                (int)(threadIdx.x % width), width, sums};
        if (team.item < launch->items)
            step(operands, team);
    }
    return store_sums(launch, sums, sum_count);
}

KERNEL bool run_team(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    return run_teams(launch, operands, step, sum_count, TEAM_SIZE);
}

KERNEL bool run_solo(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    return run_teams(launch, operands, step, sum_count, 1);
}

KERNEL bool run_slice(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    return run_teams(launch, operands, step, sum_count, WF_SLICE_ROWS);
}
