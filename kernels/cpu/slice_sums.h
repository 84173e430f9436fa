/* The rows of a slice times x, on a CPU core. Included by ../ops/matrices/slices.h. */
#pragma once

enum { RANKS_PER_THREAD = WF_SLICE_ROWS, RANKS_AT_ONCE = 8 };

KERNEL void add_entry(bool is_wide, int place, const uint16_t *restrict gap,
                      const scalar *restrict value, const scalar *restrict x, int64_t *column,
                      scalar *sum)
{
    *column = is_wide ? ((const int32_t *)gap)[place] : *column + gap[place];
    *sum += value[place] * x[*column];
}

/* Neighbouring ranks have about the same length. They share the steps that all of them have, with
 * their sums in one vector register, and finish alone. */
KERNEL void sum_slice(int first_rank, bool is_wide, wf_slice slice, const uint8_t *restrict lengths,
                      const uint16_t *restrict gap, const scalar *restrict value,
                      const scalar *restrict x, scalar *restrict sum)
{
    int step_start[WF_LONGEST_ROW];
    for (int step = 0, place = 0; step < slice.steps; step++) {
        uint8_t size = 0;
        for (int rank = 0; rank < WF_SLICE_ROWS; rank++)
            size += lengths[rank] > (uint8_t)step;
        step_start[step] = place;
        place += size;
    }
    int64_t ahead = 0;
    for (int first = first_rank; first < WF_SLICE_ROWS; first += RANKS_AT_ONCE) {
        const int shared_steps = lengths[first + RANKS_AT_ONCE - 1];
        int64_t column[RANKS_AT_ONCE];
        scalar part[RANKS_AT_ONCE];
        for (int k = 0; k < RANKS_AT_ONCE; k++) {
            column[k] = slice.base;
            part[k] = 0;
        }
        for (int step = 0; step < shared_steps; step++) {
            const int place = step_start[step] + first;
            /* The hardware cannot follow these jumps to the next slice. */
            __builtin_prefetch(value + slice.entries + ahead);
            __builtin_prefetch(gap + (slice.entries + ahead) * (1 + is_wide));
            ahead += RANKS_AT_ONCE + 1;
            for (int k = 0; k < RANKS_AT_ONCE; k++)
                add_entry(is_wide, place + k, gap, value, x, &column[k], &part[k]);
        }
        for (int k = 0; k < RANKS_AT_ONCE; k++) {
            for (int step = shared_steps; step < lengths[first + k]; step++)
                add_entry(is_wide, step_start[step] + first + k, gap, value, x, &column[k],
                          &part[k]);
            sum[first + k] = part[k];
        }
    }
}
