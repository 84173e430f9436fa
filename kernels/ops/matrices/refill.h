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

/* The row's value in own column j, or 0. The search starts at `*place`, a guess, and leaves there
 * the number of entries before that column. */
KERNEL scalar value_at(main_row row, int64_t j, int *place, const int32_t *restrict column,
                       const scalar *restrict value)
{
    column += row.first;
    int at = *place < 0 ? 0 : *place < row.length ? *place : row.length;
    while (at < row.length && column[at] < j)
        at++;
    while (at > 0 && column[at - 1] >= j)
        at--;
    *place = at;
    return at < row.length && column[at] == j ? value[row.first + at] : (scalar)0;
}

/* The value in row j and column i, which faces the entry at `place` in row i. */
KERNEL scalar value_facing(int64_t i, int64_t j, int place, const int64_t *restrict start,
                           const int32_t *restrict column, const scalar *restrict value,
                           int64_t own, int longest)
{
    const main_row row = main_row_of(j, start, column, own, longest);
    int guess = row.length - 1 - place;
    return i < own ? value_at(row, i, &guess, column, value) : (scalar)0;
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
    int place = 0;
    value[diagonal[k].start] = value_at(main_row_of(witness, start, column, own, longest),
                                        witness + diagonal[k].offset, &place, column, given);
}

/* Follows refill_constants. Raises `is_broken` if row i departs from a constant or a lender. */
KERNEL void refill_diagonals(item_work i, const int64_t *restrict start,
                             const int32_t *restrict column, const scalar *restrict given,
                             int64_t own, int longest, int64_t stored, int64_t count,
                             int64_t stride, const wf_diagonal *restrict diagonal,
                             scalar *restrict value, uint8_t *restrict mask,
                             int *restrict is_broken)
{
    const main_row row = main_row_of(i, start, column, own, longest);
    bool departs = false;
    int present = 0, rising = -1, falling = row.length / 2; /* borrowed offsets fall, others rise */
    for (int k = 0; k < count; k++) {
        const wf_diagonal it = diagonal[k];
        const int64_t j = i + it.offset;
        const bool is_inside = j >= 0 && j < own;
        int place = it.borrowed ? falling - 1 : rising + 1;
        const scalar a = is_inside ? value_at(row, j, &place, column, given) : (scalar)0;
        falling = it.borrowed ? place : falling;
        rising = it.borrowed ? rising : place;
        if (k >= stored) {
            const int constant = k - (int)stored, bit = constant % WF_MASK_BITS;
            departs |= !is_zero(a) && a != value[it.start];
            present = (bit ? present : 0) | (int)!is_zero(a) << bit;
            if (bit == WF_MASK_BITS - 1 || k == count - 1)
                mask[constant / WF_MASK_BITS * stride + i] = (uint8_t)present;
        } else if (!it.borrowed) {
            value[it.start + i] = a;
        } else if (is_inside) {
            const scalar lent = value_facing(i, j, place, start, column, given, own, longest);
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
