/* The shapes `narrow_team` and `wide_team`: teams with scratch memory of their own. As in a chain,
 * the threads of a wave loop together, and a team with nothing to do gets the item IDLE. On a CPU a
 * team is one thread, and its scratch is on the stack. */
#pragma once

#include "operands.h"
#include "shapes.h"

typedef team_work narrow_team_work;
typedef team_work wide_team_work;

#if WF_ON_GPU

#define narrow_team_tile (WF_ROWS_PER_TEAM * (BLOCK / (int)WF_NARROW_TEAM))
#define wide_team_tile (WF_ROWS_PER_TEAM * (BLOCK / (int)WF_WIDE_TEAM))
#define narrow_team_bounds __launch_bounds__(BLOCK, WF_TEAM_BLOCKS - WF_COMPLEX)
#define wide_team_bounds narrow_team_bounds

/* Declares `name`, which points to the team's own record. With one record, one register addresses
 * all its arrays. The gap keeps the teams of a wave in different banks. */
#define TEAM_SCRATCH(type, name, width)                                                            \
    __shared__ struct {                                                                            \
        type record;                                                                               \
        char gap[16];                                                                              \
    } name##_of_team[BLOCK / (int)(width)];                                                        \
    type *const name = &name##_of_team[threadIdx.x / (width)].record

/* Subtracting the pointers would make the compiler keep them in 64 bits. */
KERNEL int place_in_scratch(const int32_t *array, const int32_t *element)
{
#ifdef WF_GPU_NVIDIA
    const uint32_t bytes =
        (uint32_t)__cvta_generic_to_shared(element) - (uint32_t)__cvta_generic_to_shared(array);
    return (int)(bytes / sizeof *array);
#else
    return (int)(element - array);
#endif
}

KERNEL int swap_if_equal(int *address, int expected, int value)
{
    return atomicCAS(address, expected, value);
}

KERNEL int add_in_team(int *address, int value)
{
    return atomicAdd(address, value);
}

KERNEL uint32_t set_in_team(uint32_t *address, uint32_t bits)
{
    return atomicOr(address, bits);
}

KERNEL int count_bits(uint32_t bits)
{
    return __popc(bits);
}

KERNEL int lowest_bit(uint32_t bits)
{
    return __ffs((int)bits) - 1;
}

/* A bit for each member of a wide team. */
KERNEL uint32_t votes_of_team(bool vote)
{
#ifdef WF_GPU_NVIDIA
    return (uint32_t)votes_of_wave(vote);
#else
    return (uint32_t)(votes_of_wave(vote) >> (threadIdx.x % warpSize & -WF_WIDE_TEAM));
#endif
}

KERNEL bool run_teams_with_scratch(const wf_launch *launch, const void *operands, team_step step,
                                   int width)
{
    const int teams = BLOCK / width, tile = WF_ROWS_PER_TEAM * teams;
    FOR_TURNS (turn, launch, tile) {
        const int64_t first = first_of_tile(launch, turn, tile) + threadIdx.x / width;
        UNROLL_BY(1)
        for (int round = 0; round < WF_ROWS_PER_TEAM; round++) {
            const int64_t item = first + round * teams;
            const team_work team = {item < launch->items ? item : (int64_t)IDLE,
                                    (int)(threadIdx.x % width), width, NULL};
            step(operands, team);
            sync_wave();
        }
    }
    return false;
}

#define run_narrow_team(launch, operands, step, sums)                                              \
    run_teams_with_scratch(launch, operands, step, WF_NARROW_TEAM)
#define run_wide_team(launch, operands, step, sums)                                                \
    run_teams_with_scratch(launch, operands, step, WF_WIDE_TEAM)

#else

#define TEAM_SCRATCH(type, name, width) type name[1]

KERNEL int place_in_scratch(const int32_t *array, const int32_t *element)
{
    return (int)(element - array);
}

KERNEL int swap_if_equal(int *address, int expected, int value)
{
    const int before = *address;
    *address = before == expected ? value : before;
    return before;
}

KERNEL int add_in_team(int *address, int value)
{
    *address += value;
    return *address - value;
}

KERNEL uint32_t set_in_team(uint32_t *address, uint32_t bits)
{
    const uint32_t before = *address;
    *address |= bits;
    return before;
}

KERNEL int count_bits(uint32_t bits)
{
    return __builtin_popcount(bits);
}

KERNEL int lowest_bit(uint32_t bits)
{
    return __builtin_ctz(bits);
}

#define run_narrow_team run_chain
#define run_wide_team run_chain

#endif
