/* The shape `chain` on one CPU core, which never has to wait. Included by ../shapes.h. */
#pragma once

#define LOAD_FRESH(address) (*(address))
#define STORE_FRESH(address, value) (*(address) = (value))

KERNEL bool any_in_wave(bool vote)
{
    return vote;
}

KERNEL bool all_in_team(chain_work team, bool vote)
{
    (void)team;
    return vote;
}

KERNEL scalar sum_in_team(chain_work team, scalar part)
{
    (void)team;
    return part;
}

KERNEL void sync_wave(void)
{
}

KERNEL scalar load_fresh(const scalar *address)
{
    return *address;
}

KERNEL bool is_pending(scalar value)
{
    (void)value;
    return false;
}

KERNEL void set_pending(const scalar *address)
{
    (void)address;
}

KERNEL void publish(scalar *address, scalar value)
{
    *address = value;
}

KERNEL void announce(int *flag)
{
    *flag = 1;
}

KERNEL bool is_announced(const int *flag)
{
    (void)flag;
    return true;
}

KERNEL void run_chain(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    (void)sum_count;
    for (int64_t item = 0; item < launch->items; item++)
        step(operands, (chain_work){item, 0, 1, NULL});
}
