/* The values of A B from the masks of masks.h. Each sum takes its terms in the order of A's row, as
 * in row_values.h, and so has the same bits. */
#pragma once

#include "masks.h"
#include "rounding.h"
#include "row_shapes.h"

#define MASKED_VALUE_PARAMETERS                                                                    \
    wf_number alpha, const scalar *restrict a_value, const scalar *restrict b_value,               \
        const int64_t *restrict start, scalar *restrict value

/* ---- Short rows: a thread each. It sums in scratch, from which the slice copies its rows out
 * together. ---- */

enum { TERMS_IN_FLIGHT = WF_ON_GPU ? 8 : 1 };

/* Only the sums in `begun` hold anything yet. */
KERNEL void scatter_run(scalar factor, const scalar *restrict term, uint32_t mask, uint32_t begun,
                        scalar *sum)
{
    UNROLL_BY(1)
    for (; mask; term += TERMS_IN_FLIGHT) {
        scalar own[TERMS_IN_FLIGHT], old[TERMS_IN_FLIGHT];
        int place[TERMS_IN_FLIGHT];
        for (int k = 0; k < TERMS_IN_FLIGHT; k++) {
            place[k] = mask ? lowest_bit(mask) : -1;
            own[k] = mask ? term[k] : (scalar)0;
            old[k] = mask & -mask & begun ? sum[place[k]] : (scalar)0;
            mask &= mask - 1;
        }
        for (int k = 0; k < TERMS_IN_FLIGHT; k++)
            if (place[k] >= 0)
                sum[place[k]] = plus_product(old[k], factor, own[k]);
    }
}

KERNEL void scatter_by_masks(short_rows_work slice, const int64_t *restrict a_start,
                             const wf_short_row *restrict rows, const wf_masked_run *restrict runs,
                             MASKED_VALUE_PARAMETERS)
{
    const int64_t first = start[slice.first], row = slice.first + slice.member;
    const int entries = (int)(start[slice.first + slice.rows] - first);
    if (slice.member < slice.rows) {
        const wf_short_row own = rows[row];
        const scalar *factor = a_value + a_start[row];
        const int length = (int)(a_start[row + 1] - a_start[row]);
        scalar *sum = slice.sums + (start[row] - first);
        const uint32_t all = (uint32_t)(((uint64_t)1 << (start[row + 1] - start[row])) - 1);
        fetch_early(a_start + slice.later_row);
        fetch_early(start + slice.later_row);
        fetch_early(rows + slice.later_row);
        if (length > 0) /* the last run is the one that earlier rows have not brought in */
            fetch_early(b_value + (uint32_t)(own.anchor + runs[own.first_run + length - 1].offset));
        uint32_t begun = 0;
        UNROLL_BY(1)
        for (int k = 0; k < length; k++) {
            const wf_masked_run run = runs[own.first_run + k];
            scatter_run(factor[k], b_value + (uint32_t)(own.anchor + run.offset), run.mask, begun,
                        sum);
            begun |= run.mask;
        }
        for (uint32_t rest = all & ~begun; rest; rest &= rest - 1)
            sum[lowest_bit(rest)] = 0;
    }
    sync_wave();
    UNROLL_BY(5)
    for (int i = slice.member; i < entries; i += slice.size)
        value[first + i] = product_of((scalar)from_number(alpha), slice.sums[i]);
}

/* ---- Any rows: a team each. It takes a run for each member at a time, and adds these to one
 * mask's entries after another. Indices have 32 bits, to spare registers. ---- */

/* The part of a run that one mask covers. */
typedef struct __attribute__((aligned(8))) {
    uint32_t before, mask; /* `before` is the entry of B before its first, modulo 2^32 */
} run_part;

/* The entries of the result that the mask stands for: WF_MASK_SIZE, or the `count` that are left.
 */
typedef struct {
    uint32_t first;
    int count;
    bool is_begun, is_ended; /* before these runs, and by them */
} masked_sums;

#if WF_ON_GPU

enum { PARTS_IN_FLIGHT = 2 };

typedef struct __attribute__((aligned(16))) {
    scalar factor[PARTS_IN_FLIGHT];
    run_part part[PARTS_IN_FLIGHT];
} part_batch;

typedef struct {
    part_batch batch[WF_WIDE_TEAM / PARTS_IN_FLIGHT];
} part_list;

/* Lists the members' parts in order, but the empty ones last. Returns how many are not. */
KERNEL int list_parts(team_work team, scalar factor, run_part own, part_list *list)
{
    const uint32_t wanted = votes_of_team(own.mask != 0);
    const int count = count_bits(wanted), before = count_bits(wanted & ((1U << team.member) - 1));
    const unsigned place = own.mask ? before : count + team.member - before;
    list->batch[place / PARTS_IN_FLIGHT].factor[place % PARTS_IN_FLIGHT] = factor;
    list->batch[place / PARTS_IN_FLIGHT].part[place % PARTS_IN_FLIGHT] = own;
    sync_wave();
    return count;
}

/* Each member sums one entry in a register. One that has no term in a part loads a neighbour's all
 * the same, which takes fewer instructions than skipping it. */
KERNEL void add_parts(team_work team, scalar factor, run_part own, const scalar *restrict b_value,
                      uint32_t last_of_b, scalar alpha, masked_sums sums, scalar *restrict value)
{
    TEAM_SCRATCH(part_list, list, WF_WIDE_TEAM);
    const int count = list_parts(team, factor, own, list);
    const uint32_t entry = sums.first + team.member;
    scalar sum = sums.is_begun && team.member < sums.count ? value[entry] : (scalar)0;
    UNROLL_BY(1)
    for (int done = 0; done * PARTS_IN_FLIGHT < count; done++) {
        const part_batch batch = list->batch[done];
        scalar term[PARTS_IN_FLIGHT];
        bool has_term[PARTS_IN_FLIGHT];
        for (int k = 0; k < PARTS_IN_FLIGHT; k++) {
            const uint32_t so_far = batch.part[k].mask << (WF_MASK_SIZE - 1 - team.member);
            term[k] = b_value[min(batch.part[k].before + count_bits(so_far), last_of_b)];
            has_term[k] = (int32_t)so_far < 0;
        }
        sync_wave(); /* or the compiler would wait for each load before the next */
        for (int k = 0; k < PARTS_IN_FLIGHT; k++)
            if (has_term[k])
                sum = plus_product(sum, batch.factor[k], term[k]);
    }
    if (team.member < sums.count)
        value[entry] = sums.is_ended ? product_of(alpha, sum) : sum;
    sync_wave();
}

#else

KERNEL void add_parts(team_work team, scalar factor, run_part own, const scalar *restrict b_value,
                      uint32_t last_of_b, scalar alpha, masked_sums sums, scalar *restrict value)
{
    (void)team, (void)last_of_b;
    const int count = sums.count < WF_MASK_SIZE ? sums.count : WF_MASK_SIZE;
    scalar *sum = value + sums.first;
    for (int i = 0; !sums.is_begun && i < count; i++)
        sum[i] = 0;
    scatter_run(factor, b_value + (uint32_t)(own.before + 1), own.mask, UINT32_MAX, sum);
    for (int i = 0; sums.is_ended && i < count; i++)
        sum[i] = product_of(alpha, sum[i]);
}

#endif

KERNEL void gather_by_masks(team_work team, MASKED_PARAMETERS, const int64_t *restrict mask_start,
                            int64_t b_entries, MASKED_VALUE_PARAMETERS)
{
    const uint32_t a_first = (uint32_t)a_start[team.item], first = (uint32_t)start[team.item];
    const int length = (int)((uint32_t)a_start[team.item + 1] - a_first);
    const int entries = (int)((uint32_t)start[team.item + 1] - first);
    const uint32_t first_mask = (uint32_t)mask_start[team.item];
    int done = 0;
    do {
        const uint32_t k = done + team.member;
        const bool has_run = k < (uint32_t)length;
        uint32_t at = first_mask + k, next_mask = has_run ? LOAD_STREAMING(mask + at) : 0;
        const scalar factor = has_run ? a_value[a_first + k] : (scalar)0;
        run_part own = {has_run ? (uint32_t)b_start[a_column[a_first + k]] - 1 : 0, 0};
        for (int place = 0; place < entries; place += WF_MASK_SIZE) {
            const masked_sums sums = {first + place, entries - place, done > 0,
                                      done + team.size >= length};
            own.mask = next_mask;
            at += length;
            next_mask = has_run && sums.count > WF_MASK_SIZE ? LOAD_STREAMING(mask + at) : 0;
            add_parts(team, factor, own, b_value, (uint32_t)b_entries - 1,
                      (scalar)from_number(alpha), sums, value);
            own.before += count_bits(own.mask);
        }
        done += team.size;
    } while (done < length);
}
