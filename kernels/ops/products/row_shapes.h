/* The shapes of masked_values.h. They always go forward, as they fetch ahead. On a CPU each is one
 * thread and one row.
 *
 *   short_rows  32 threads take as many adjacent rows, with scratch for WF_MASK_SIZE scalars of
 * each lean_team   32 threads take a row, with so few registers that a processor holds all it can
 */
#pragma once

#include "teams.h"

typedef struct {
    int64_t first;
    int rows;
    int member, size;
    int64_t later_row; /* one whose turn comes soon */
    scalar *sums;
} short_rows_work;

typedef void (*short_rows_step)(const void *operands, short_rows_work slice);

typedef team_work lean_team_work;

/* Starts to load the address into the cache that all processors share, where a GPU can. */
KERNEL void fetch_early(const void *address)
{
#if WF_ON_GPU && defined(WF_GPU_NVIDIA)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
    (void)address;
#endif
}

#if WF_ON_GPU

enum {
    /* More would leave the processor too little cache for the rows of B. */
    SCRATCH_BYTES = 40 * 1024,
    ROOM_FOR_SLICES = SCRATCH_BYTES / (WF_SLICE_ROWS * WF_MASK_SIZE * sizeof(scalar)),
    /* Of a block. Its other threads do nothing. */
    SLICES = ROOM_FOR_SLICES < BLOCK / WF_SLICE_ROWS ? ROOM_FOR_SLICES : BLOCK / WF_SLICE_ROWS,
    ROWS_AHEAD = 32768
};

#define short_rows_tile ((int)SLICES * (int)WF_SLICE_ROWS)
#define short_rows_bounds __launch_bounds__(BLOCK, WF_COMPLEX ? 2 : 4)
#define lean_team_tile wide_team_tile
#define lean_team_bounds __launch_bounds__(BLOCK, WF_COMPLEX ? 4 : 8)

KERNEL bool run_short_rows(const wf_launch *launch, const void *operands, short_rows_step step,
                           int sum_count)
{
    __shared__ scalar sums[SLICES][WF_SLICE_ROWS * WF_MASK_SIZE];
    const int slice = threadIdx.x / WF_SLICE_ROWS, member = threadIdx.x % WF_SLICE_ROWS;
    const uint32_t rows = (uint32_t)launch->items;
    for (uint32_t first = blockIdx.x * short_rows_tile + slice * WF_SLICE_ROWS;
         slice < SLICES && first < rows; first += gridDim.x * short_rows_tile) {
        const short_rows_work work = {
            first,         (int)min(rows - first, (uint32_t)WF_SLICE_ROWS), member,
            WF_SLICE_ROWS, min(first + member + ROWS_AHEAD, rows - 1),      sums[slice]};
        step(operands, work);
        sync_wave();
    }
    return false;
}

/* A block takes the rows of a tile in rounds, and then its next tile. */
KERNEL bool run_lean_team(const wf_launch *launch, const void *operands, team_step step,
                          int sum_count)
{
    const uint32_t teams = BLOCK / WF_WIDE_TEAM;
    UNROLL_BY(1)
    for (uint32_t row = blockIdx.x * lean_team_tile + threadIdx.x / WF_WIDE_TEAM;
         row < (uint32_t)launch->items;) {
        const team_work team = {row, (int)(threadIdx.x % WF_WIDE_TEAM), WF_WIDE_TEAM, NULL};
        step(operands, team);
        row += teams;
        row += row % lean_team_tile < teams ? (gridDim.x - 1) * lean_team_tile : 0;
    }
    return false;
}

#else

#define short_rows_targets
#define lean_team_targets
#define run_lean_team run_chain

KERNEL void run_short_rows(const wf_launch *launch, const void *operands, short_rows_step step,
                           int sum_count)
{
    (void)sum_count;
    scalar sums[WF_MASK_SIZE];
    for (int64_t row = 0; row < launch->items; row++)
        step(operands, (short_rows_work){row, 1, 0, 1, row, sums});
}

#endif
