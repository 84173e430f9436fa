/* What a kernel is handed, by shape. cpu/iterate.h and gpu/iterate.h do the iterating. */
#pragma once

#include "launch.h"
#include "scalar.h"

/* One item, for one thread. */
typedef int64_t item_work;

/* One entry of a CSR matrix. Threads share entries, not rows, so a long row costs nothing extra. */
typedef struct {
    int64_t index, row;
    int64_t row_begin, row_end;
} entry_work;

/* The first operands of a kernel of that shape. */
typedef struct {
    int64_t rows;
    const int64_t *start;
} csr_rows;

/* Up to STRIP_ITEMS items, STRIP_STRIDE apart, to visit with FOR_STRIP. On a CPU they are
 * adjacent, and the loop is vectorised. On a GPU they are a block apart, and the loop is unrolled
 * so that their loads are in flight together.
 *
 * FOR_STRIP_WITHIN skips the items outside [low, high), if the strip may leave that range.
 *
 * A GPU compiler moves no load above a store. So put(strip, which, y, i, value) stands for
 * y[i] = value unless y is NULL, and may wait until the kernel ends; `which`, from 0, tells its
 * outputs apart. */
typedef struct {
    int64_t first;
    int count;
    int group;
    wide *sums;
    struct strip_output *outputs;
} strip_work;

/* One item, shared by `size` threads that can add up their parts with team_sum. */
typedef struct {
    int64_t item;
    int member, size;
    wide *sums;
} team_work;

/* The same, with one thread per row of a slice on a GPU, and with one thread alone. */
typedef team_work slice_work;
typedef team_work solo_work;

/* One item of a chain, in which an item may need the results of those before it. A CPU takes them
 * in order. On a GPU a team of `size` threads finds out by polling. The threads of a wave may run
 * in lockstep, so they must all loop on any_in_wave, and store their results inside that loop;
 * those with nothing to do get the item IDLE. */
typedef team_work chain_work;
enum { IDLE = -1 };

/* The first operands of a kernel of that shape. */
typedef struct {
    int64_t window; /* about how many items should be under way at once */
    int width;      /* of a team: a power of two, up to 32 */
} chain_plan;

typedef void (*item_step)(const void *operands, item_work item);
typedef void (*entry_step)(const void *operands, entry_work entry);
typedef void (*strip_step)(const void *operands, strip_work strip);
typedef void (*team_step)(const void *operands, team_work team);

KERNEL bool is_stopped(const wf_launch *launch)
{
    return launch->stop && *launch->stop;
}

/* Stores total `which`, given this launch's part of it. */
KERNEL void store_total(const wf_launch *launch, int which, wide own)
{
    wide total = 0;
    for (int set = 0; set < launch->earlier_sets; set++)
        total += from_number(launch->earlier[set * launch->set_size + which]);
    launch->totals[which] = to_number(total + own);
}

#if WF_ON_GPU
#include "gpu/iterate.h"

#include "gpu/chain.h"
#else
#include "cpu/iterate.h"

#include "cpu/chain.h"
#endif

/* The position of item i in its strip. */
KERNEL int64_t slot_of(strip_work strip, int64_t i)
{
    return (i - strip.first) / STRIP_STRIDE;
}

KERNEL void add_to_sum(strip_work strip, int which, int64_t i, wide term)
{
    *sum_at(strip.sums, which, slot_of(strip, i)) += term;
}

KERNEL void note_first(wf_first *noted, int64_t position)
{
    raise_to(noted, ~(uint64_t)position);
}

/* Threads may race to raise a flag; looking first spares the memory system their stores. */
KERNEL void raise_flag(int *flag)
{
    if (!*flag)
        *flag = 1;
}
