/* The rows of a slice times x, on a CPU core. Included by ../ops/matrices/slices.h. */
#pragma once

enum { RANKS_PER_THREAD = WF_SLICE_ROWS };

/* Step by step, which reads the slice in the order of its storage. */
KERNEL void sum_slice(int first_rank, bool is_wide, wf_slice slice, const uint8_t *restrict lengths,
                      const uint16_t *restrict gap, const scalar *restrict value,
                      const scalar *restrict x, scalar *restrict sum)
{
    int32_t column[WF_SLICE_ROWS];
    for (int rank = first_rank; rank < WF_SLICE_ROWS; rank++) {
        column[rank] = slice.base;
        sum[rank] = 0;
    }
    for (int step = 0, place = 0, size = WF_SLICE_ROWS; step < slice.steps; step++, place += size) {
        while (lengths[size - 1] <= step)
            size--;
        for (int rank = first_rank; rank < size; rank++) {
            column[rank] =
                is_wide ? ((const int32_t *)gap)[place + rank] : column[rank] + gap[place + rank];
            sum[rank] += value[place + rank] * x[column[rank]];
        }
    }
}
