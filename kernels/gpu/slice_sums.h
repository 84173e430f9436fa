/* The rows of a slice times x, on a GPU. Included by ../ops/slices.h. */
#pragma once


enum { RANKS_PER_THREAD = 1, IN_FLIGHT = 4 };

/* A thread per row. The loads of several steps are issued before the first gather needs one. */
KERNEL scalar sum_narrow(int rank, int length, wf_slice slice, const uint16_t *restrict gap,
                         const scalar *restrict value, const scalar *restrict x)
{
    int place = rank, column = slice.base;
    scalar sum = 0;
    for (int first = 0; first < slice.steps; first += IN_FLIGHT) {
        int distance[IN_FLIGHT];
        scalar a[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            const bool has_entry = first + k < length;
            distance[k] = has_entry ? LOAD_STREAMING(gap + place) : 0;
            a[k] = has_entry ? load_once(value + place) : (scalar)0;
            place += count_in_slice(has_entry);
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            column += distance[k];
            sum += a[k] * (first + k < length ? x[column] : (scalar)0);
        }
    }
    return sum;
}

/* Scattered columns are bound by the number of memory requests, so the threads take 32 entries at
 * a time whatever the steps, and then hand each term to the thread of its row. */
KERNEL scalar sum_wide(int rank, int length, wf_slice slice, const int32_t *restrict column,
                       const scalar *restrict value, const scalar *restrict x)
{
    int step = 0, step_start = 0, step_size = count_in_slice(length > 0);
    scalar sum = 0;
    for (int first = 0; first < slice.entries; first += IN_FLIGHT * WF_SLICE_ROWS) {
        int32_t j[IN_FLIGHT];
        scalar term[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            const int place = first + k * WF_SLICE_ROWS + rank;
            j[k] = place < slice.entries ? LOAD_STREAMING(column + place) : -1;
            term[k] = place < slice.entries ? load_once(value + place) : (scalar)0;
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            term[k] = term[k] * (j[k] >= 0 ? x[j[k]] : (scalar)0);
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            const int window = first + k * WF_SLICE_ROWS;
            while (step_size > 0 && step_start < window + WF_SLICE_ROWS) {
                const int holder = step_start + rank - window;
                const scalar mine = take_from_slice(term[k], holder);
                if (rank < step_size && holder >= 0 && holder < WF_SLICE_ROWS)
                    sum += mine;
                if (step_start + step_size > window + WF_SLICE_ROWS)
                    break;
                step_start += step_size;
                step_size = count_in_slice(length > ++step);
            }
        }
    }
    return sum;
}

KERNEL void sum_slice(int rank, bool is_wide, wf_slice slice, const uint8_t *restrict lengths,
                      const uint16_t *restrict gap, const scalar *restrict value,
                      const scalar *restrict x, scalar *restrict sum)
{
    *sum = is_wide ? sum_wide(rank, lengths[rank], slice, (const int32_t *)gap, value, x)
                   : sum_narrow(rank, lengths[rank], slice, gap, value, x);
}
