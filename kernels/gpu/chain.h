/* The shape `chain` on a GPU: how its teams wait for each other. Included by ../shapes.h. */
#pragma once

/* Accesses that pass this processor's cache, and so are seen while the kernel runs. */
#define LOAD_FRESH(address) (*(const volatile __typeof__(*(address)) *)(address))
#define STORE_FRESH(address, value) (*(volatile __typeof__(*(address)) *)(address) = (value))

/* ---- The whole wave calls these four together ---- */

KERNEL bool any_in_wave(bool vote)
{
    return votes_of_wave(vote) != 0;
}

KERNEL bool all_in_team(chain_work team, bool vote)
{
    return (votes_of_wave(!vote) & run_in_wave(team.size)) == 0;
}

KERNEL scalar sum_in_team(chain_work team, scalar part)
{
    for (int distance = team.size / 2; distance > 0; distance /= 2)
        part += take_from_slice(part, (int)threadIdx.x ^ distance);
    return part;
}

/* Each thread sees what the others have stored. */
KERNEL void sync_wave(void)
{
#ifdef WF_GPU_NVIDIA
    __syncwarp();
#else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_wave_barrier();
#endif
}

/* ---- A value as its own flag: until it is published, its place holds a NaN with all bits set,
 * which no published value has. A complex value has one in each part. ---- */

enum { PARTS = 1 + WF_COMPLEX };

typedef struct {
    real_bits part[PARTS];
} scalar_bits;

KERNEL scalar load_fresh(const scalar *address)
{
    scalar_bits bits;
    scalar value;
    for (int k = 0; k < PARTS; k++)
        bits.part[k] = LOAD_FRESH((const real_bits *)address + k);
    memcpy(&value, &bits, sizeof value);
    return value;
}

KERNEL bool is_pending(scalar value)
{
    scalar_bits bits;
    memcpy(&bits, &value, sizeof bits);
    return ~bits.part[0] == 0 || ~bits.part[PARTS - 1] == 0;
}

KERNEL void set_pending(scalar *address)
{
    for (int k = 0; k < PARTS; k++)
        ((real_bits *)address)[k] = ~(real_bits)0;
}

KERNEL void publish(scalar *address, scalar value)
{
    scalar_bits bits;
    memcpy(&bits, &value, sizeof bits);
    for (int k = 0; k < PARTS; k++)
        STORE_FRESH((real_bits *)address + k, bits.part[k] - (~bits.part[k] == 0));
}

/* ---- A flag for all that a team has stored. Others then read that with load_fresh. ---- */

KERNEL void announce(int *flag)
{
#ifdef WF_GPU_NVIDIA
    /* __threadfence would also empty the cache, which holds the pattern. */
    asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(flag) : "memory");
#else
    __threadfence();
    STORE_FRESH(flag, 1);
#endif
}

KERNEL bool is_announced(const int *flag)
{
#ifdef WF_GPU_NVIDIA
    return LOAD_FRESH(flag);
#else
    return __hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
#endif
}

/* Blocks may start in any order, so each draws its tiles from a counter: whatever it waits for
 * is in the hands of a block that is running. Each block draws one ticket too many, and the last
 * of all wraps the counter back to 0. */
KERNEL bool run_chain(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    __shared__ unsigned ticket;
    chain_plan plan;
    memcpy(&plan, operands, sizeof plan);
    const int shift = __ffs(plan.width) - 1, tile = BLOCK >> shift;
    const unsigned tiles = (unsigned)((launch->items + tile - 1) / tile);
    for (;;) {
        if (threadIdx.x == 0)
            ticket = atomicInc(launch->arrivals, tiles + gridDim.x - 1);
        __syncthreads();
        if (ticket >= tiles)
            return false;
        const int64_t item = (int64_t)ticket * tile + (threadIdx.x >> shift);
        const chain_work team = {item < launch->items ? item : (int64_t)IDLE,
                                 (int)threadIdx.x & (plan.width - 1), plan.width, NULL};
        step(operands, team);
        __syncthreads();
    }
}
