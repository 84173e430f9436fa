/* The rows of a slice times x, on a CPU core. Included by ../ops/slices.h. */
#pragma once


enum { RANKS_PER_THREAD = WF_SLICE_ROWS };

/* The rows of a step are the lanes of a vector loop. */
KERNEL void sum_slice(int first_rank, bool is_wide, wf_slice slice, const uint8_t *restrict lengths,
                      const uint16_t *restrict gap, const scalar *restrict value,
                      const scalar *restrict x, scalar *restrict sum)
{
    int column[WF_SLICE_ROWS], place = 0, count = WF_SLICE_ROWS;
    for (int rank = first_rank; rank < WF_SLICE_ROWS; rank++) {
        column[rank] = slice.base;
        sum[rank] = 0;
    }
    for (int step = 0; step < slice.steps; step++, place += count) {
        while (lengths[count - 1] <= step)
            count--;
        for (int rank = 0; rank < count; rank++) {
            column[rank] = is_wide ? ((const int32_t *)gap)[place + rank] : column[rank] + gap[place + rank];
            sum[rank] += value[place + rank] * x[column[rank]];
        }
    }
}
