/* The rows of a slice times x, on a GPU. Included by ../ops/matrices/slices.h. */
#pragma once

enum { RANKS_PER_THREAD = 1, STEPS_IN_FLIGHT = 4, WINDOWS_IN_FLIGHT = 3 };

/* A thread per row. The loads of several steps are issued before the first gather needs one. */
KERNEL scalar sum_by_steps(int rank, int length, bool is_wide, wf_slice slice,
                           const uint16_t *restrict gap, const scalar *restrict value,
                           const scalar *restrict x)
{
    int place = rank, column = slice.base;
    scalar sum = 0;
    for (int first = 0; first < slice.steps; first += STEPS_IN_FLIGHT) {
        int index[STEPS_IN_FLIGHT];
        scalar a[STEPS_IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < STEPS_IN_FLIGHT; k++) {
            const bool has_entry = first + k < length;
            index[k] = !has_entry ? 0
                       : is_wide  ? LOAD_STREAMING((const int32_t *)gap + place)
                                  : LOAD_STREAMING(gap + place);
            a[k] = has_entry ? load_once(value + place) : (scalar)0;
            place += count_in_slice(has_entry);
        }
#pragma unroll
        for (int k = 0; k < STEPS_IN_FLIGHT; k++) {
            column = is_wide ? index[k] : column + index[k];
            sum += a[k] * (first + k < length ? x[column] : (scalar)0);
        }
    }
    return sum;
}

/* Scattered columns are bound by the number of memory requests, which short steps would waste. So
 * the threads take a window of 32 entries at a time, and hand each term to the thread of
 * its row. */
KERNEL scalar sum_by_windows(int rank, int length, wf_slice slice, const int32_t *restrict column,
                             const scalar *restrict value, const scalar *restrict x)
{
    int step = 0, step_start = 0, step_size = count_in_slice(length > 0);
    scalar sum = 0;
    for (int first = 0; first < slice.entries; first += WINDOWS_IN_FLIGHT * WF_SLICE_ROWS) {
        int32_t j[WINDOWS_IN_FLIGHT];
        scalar term[WINDOWS_IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < WINDOWS_IN_FLIGHT; k++) {
            const int place = first + k * WF_SLICE_ROWS + rank;
            j[k] = place < slice.entries ? LOAD_STREAMING(column + place) : -1;
            term[k] = place < slice.entries ? load_once(value + place) : (scalar)0;
        }
#pragma unroll
        for (int k = 0; k < WINDOWS_IN_FLIGHT; k++)
            term[k] = term[k] * (j[k] >= 0 ? x[j[k]] : (scalar)0);
#pragma unroll
        for (int k = 0; k < WINDOWS_IN_FLIGHT; k++) {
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
    const bool has_short_steps = 4 * slice.entries < 3 * WF_SLICE_ROWS * slice.steps;
    *sum = is_wide && has_short_steps
               ? sum_by_windows(rank, lengths[rank], slice, (const int32_t *)gap, value, x)
               : sum_by_steps(rank, lengths[rank], is_wide, slice, gap, value, x);
}
