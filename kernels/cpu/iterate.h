/* The shapes on one CPU core. Included by ../shapes.h. */
#pragma once

enum { STRIP_ITEMS = 512, STRIP_STRIDE = 1 };

/* The items of a strip are independent, which the compiler cannot prove for many arrays. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared here */
#define FOR_STRIP(i, strip)                                                                        \
    INDEPENDENT for (int64_t i = (strip).first; i < (strip).first + (strip).count; i++)
#define FOR_STRIP_WITHIN(i, strip, may_leave, low, high)                                           \
    for (int64_t i = (may_leave) && (low) > (strip).first ? (low) : (strip).first,                 \
                 end_ = (may_leave) && (high) < (strip).first + (strip).count                      \
                            ? (high)                                                               \
                            : (strip).first + (strip).count;                                       \
         i < end_; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each slot of a strip has sums of its own. The loops then vectorise without reordering any
 * addition, so the bits do not depend on the instruction set. */
KERNEL wide *sum_at(wide *sums, int which, int64_t slot)
{
    return &sums[(int64_t)which * STRIP_ITEMS + slot];
}

KERNEL void put(strip_work strip, int which, scalar *y, int64_t i, scalar value)
{
    (void)strip, (void)which;
    if (y)
        y[i] = value;
}

KERNEL scalar team_sum(team_work team, scalar part)
{
    (void)team;
    return part;
}

#define LOAD_STREAMING(address) (*(address))

KERNEL scalar load_once(const scalar *address)
{
    return *address;
}

/* A lane's memory has one thread here, so nothing needs to be atomic. */
KERNEL void raise_to(uint64_t *maximum, uint64_t value)
{
    if (value > *maximum)
        *maximum = value;
}

KERNEL void lower_to(uint32_t *minimum, uint32_t value)
{
    if (value < *minimum)
        *minimum = value;
}

KERNEL uint64_t fetch_add(uint64_t *counter, uint64_t value)
{
    *counter += value;
    return *counter - value;
}

KERNEL void clear_sums(wide *sums, int count, int slots)
{
    for (int which = 0; which < count; which++)
        for (int slot = 0; slot < slots; slot++)
            *sum_at(sums, which, slot) = 0;
}

KERNEL void store_sums(const wf_launch *launch, int group, wide *sums, int count, int slots)
{
    for (int which = 0; launch->totals && which < count; which++) {
        wide sum = 0;
        for (int slot = 0; slot < slots; slot++)
            sum += *sum_at(sums, which, slot);
        store_total(launch, group * count + which, sum);
    }
}

KERNEL void run_item(const wf_launch *launch, const void *operands, item_step step, int sum_count)
{
    (void)sum_count;
    for (int64_t item = 0; item < launch->items; item++)
        step(operands, item);
}

KERNEL void run_entry(const wf_launch *launch, const void *operands, entry_step step, int sum_count)
{
    (void)sum_count;
    csr_rows csr;
    memcpy(&csr, operands, sizeof csr);
    for (int64_t row = 0; launch->items > 0 && row < csr.rows; row++) {
        const int64_t begin = csr.start[row], end = csr.start[row + 1];
        for (int64_t index = begin; index < end; index++)
            step(operands, (entry_work){index, row, begin, end});
    }
}

KERNEL void run_strip(const wf_launch *launch, const void *operands, strip_step step, int sum_count)
{
    wide sums[WF_MOST_SUMS * STRIP_ITEMS];
    const int64_t items = launch->items;
    const int slots = items < STRIP_ITEMS ? (int)items : STRIP_ITEMS;
    for (int group = 0; group < launch->groups; group++) {
        clear_sums(sums, sum_count, slots);
        for (int64_t first = 0; first < items; first += STRIP_ITEMS) {
            const int count = items - first < STRIP_ITEMS ? (int)(items - first) : STRIP_ITEMS;
            step(operands, (strip_work){first, count, group, sums, NULL});
        }
        store_sums(launch, group, sums, sum_count, slots);
    }
}

KERNEL void run_team(const wf_launch *launch, const void *operands, team_step step, int sum_count)
{
    wide sums[WF_MOST_SUMS * STRIP_ITEMS];
    clear_sums(sums, sum_count, WF_SLICE_ROWS);
    for (int64_t item = 0; item < launch->items; item++)
        step(operands, (team_work){item, 0, 1, sums});
    store_sums(launch, 0, sums, sum_count, WF_SLICE_ROWS);
}

#define run_slice run_team
#define run_solo run_team
