/* Kernels that write a lane's CSR values into a storage that is already laid out. They go by the
 * storage's order, so that their stores are adjacent. */
#pragma once

#include "slices.h"

/* A row's entries from its first own column on, and so by rising column. Empty for a long row. */
typedef struct {
    int64_t first;
    int length;
} main_row;

KERNEL main_row main_row_of(int64_t row, const int64_t *restrict start,
                            const int32_t *restrict column, int64_t own, int longest)
{
    const int64_t end = start[row + 1];
    int64_t first = end - start[row] > longest ? end : start[row];
    while (first < end && column[first] >= own)
        first++;
    const main_row found = {first, (int)(end - first)};
    return found;
}

/* The row's value in own column j, or 0. Full rows have it at `guess`. */
KERNEL scalar value_at(main_row row, int64_t j, int guess, const int32_t *restrict column,
                       const scalar *restrict value)
{
    column += row.first;
    if (guess < row.length && column[guess] == j)
        return value[row.first + guess];
    int low = 0, high = row.length;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (column[middle] < j)
            low = middle + 1;
        else
            high = middle;
    }
    return low < row.length && column[low] == j ? value[row.first + low] : (scalar)0;
}

/* Item k is a diagonal. A constant one takes the value of its witness. */
KERNEL void refill_constants(item_work k, const int64_t *start, const int32_t *column,
                             const scalar *given, int64_t own, int longest, int64_t stored,
                             const wf_diagonal *diagonal, const wf_diagonal_survey *survey,
                             scalar *value)
{
    if (k < stored)
        return;
    const int64_t witness = survey[diagonal[k].surveyed].witness;
    value[diagonal[k].start] = value_at(main_row_of(witness, start, column, own, longest),
                                        witness + diagonal[k].offset, 0, column, given);
}

/* Follows refill_constants. Raises `is_broken` if row i departs from a constant or a lender. */
KERNEL void refill_diagonals(item_work i, const int64_t *restrict start,
                             const int32_t *restrict column, const scalar *restrict given,
                             int64_t own, int longest, int64_t stored, int64_t count,
                             int64_t stride, const wf_diagonal *restrict diagonal,
                             const wf_diagonal_survey *restrict survey, scalar *restrict value,
                             uint8_t *restrict mask, int *restrict is_broken)
{
    const main_row row = main_row_of(i, start, column, own, longest);
    bool departs = false;
    int present = 0;
    for (int k = 0; k < count; k++) {
        const wf_diagonal it = diagonal[k];
        const int64_t j = i + it.offset;
        const bool is_inside = j >= 0 && j < own;
        const scalar a = is_inside ? value_at(row, j, it.surveyed, column, given) : (scalar)0;
        if (k >= stored) {
            const int constant = k - (int)stored, bit = constant % WF_MASK_BITS;
            departs |= !is_zero(a) && a != value[it.start];
            present = (bit ? present : 0) | (int)!is_zero(a) << bit;
            if (bit == WF_MASK_BITS - 1 || k == count - 1)
                mask[constant / WF_MASK_BITS * stride + i] = (uint8_t)present;
        } else if (!it.borrowed) {
            value[it.start + i] = a;
        } else if (is_inside) {
            const scalar lent = i < own ? value_at(main_row_of(j, start, column, own, longest), i,
                                                   survey[it.surveyed].opposite, column, given)
                                        : (scalar)0;
            departs |= a != (it.conjugated ? (scalar)conjugate((wide)lent) : lent);
        }
    }
    if (departs)
        raise_flag(is_broken);
}

KERNEL void refill_slices(slice_work team, const int64_t *restrict start,
                          const int32_t *restrict column, const scalar *restrict given, int64_t own,
                          const wf_slice *restrict slice, const wf_slice_ranking *restrict ranking,
                          scalar *restrict value)
{
    const uint8_t *length = ranking[team.item].length;
    value += slice[team.item].value_start;
    for (int rank = team.member; rank < team.member + RANKS_PER_THREAD && length[rank]; rank++) {
        const int64_t row = team.item * WF_SLICE_ROWS + ranking[team.item].row[rank];
        const scalar *from = given + main_row_of(row, start, column, own, WF_LONGEST_ROW).first;
        for (int step = 0, place = rank, step_size = WF_SLICE_ROWS; step < length[rank]; step++) {
            value[place] = from[step];
            while (length[step_size - 1] <= step)
                step_size--;
            place += step_size;
        }
    }
}

/* An entry is no earlier in its row of the CSR than in that of the remainder. */
KERNEL void refill_remainder(item_work place, const int64_t *restrict start,
                             const int32_t *restrict given_column, const scalar *restrict given,
                             int64_t rows, const wf_remainder_row *restrict row,
                             const int32_t *restrict column, scalar *restrict value)
{
    int64_t low = 0, high = rows - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (row[middle].start <= place)
            low = middle;
        else
            high = middle - 1;
    }
    int64_t index = start[row[low].row] + place - row[low].start;
    while (given_column[index] != column[place])
        index++;
    value[place] = given[index];
}
