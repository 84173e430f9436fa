/* The format for matrices whose entries lie on a few diagonals. It has no column indices.
 *
 * The diagonals are first spread out in full, `stride` apart, with zeros for absent entries. A
 * survey then finds those that are constant or that repeat the diagonal facing them, and packing
 * drops their values. */
#pragma once

#include "product.h"

/* Writes WF_MAX_DIAGONALS offsets of a row taken at random from stretch i of the rows, then the
 * row itself. */
KERNEL void sample_offsets(item_work i, int64_t rows, int64_t samples, const int64_t *start,
                           const int32_t *column, int64_t own, int longest, int32_t *sample)
{
    const int64_t first = i * rows / samples, count = (i + 1) * rows / samples - first;
    const int64_t row = first + (int64_t)(scramble((uint64_t)i + 1) % (uint64_t)count);
    const int64_t length = start[row + 1] - start[row];
    const int32_t *of_row = column + start[row];
    sample += i * (WF_MAX_DIAGONALS + 1);
    for (int k = 0; k < WF_MAX_DIAGONALS; k++) {
        const bool is_taken = k < length && length <= longest && of_row[k] < own;
        sample[k] = is_taken ? (int32_t)(of_row[k] - row) : (int32_t)WF_NO_OFFSET;
    }
    sample[WF_MAX_DIAGONALS] = (int32_t)row;
}

KERNEL void spread_diagonals(entry_work entry, const int32_t *restrict column,
                             const scalar *restrict value, int64_t own, int longest, int64_t count,
                             const wf_diagonal_survey *restrict survey, int64_t stride,
                             scalar *restrict spread)
{
    if (is_long(entry, longest) || column[entry.index] >= own)
        return;
    const int k = find_diagonal(survey, (int)count, column[entry.index] - entry.row,
                                entry.index - entry.row_begin);
    if (k >= 0)
        spread[k * stride + entry.row] = value[entry.index];
}

KERNEL void survey_diagonals(strip_work strip, int64_t own, int64_t count, int64_t stride,
                             const scalar *restrict spread, wf_diagonal_survey *restrict survey)
{
    for (int k = 0; k < count; k++) {
        wf_diagonal_survey *diagonal = &survey[k];
        const scalar *value = spread + k * stride;
        const scalar typical = value[diagonal->witness];
        int varies = 0, differs = 0, differs_from_conjugate = 0;
        FOR_STRIP (i, strip)
            varies |= (int)!is_zero(value[i]) & (int)(value[i] != typical);
        if (diagonal->opposite >= 0) {
            const scalar *opposite = spread + diagonal->opposite * stride;
            const int64_t offset = diagonal->offset;
            FOR_STRIP_WITHIN (i, strip, true, -offset, own - offset) {
                differs |= value[i] != opposite[i + offset];
                differs_from_conjugate |= (wide)value[i] != conjugate((wide)opposite[i + offset]);
            }
        }
        if (varies)
            raise_flag(&diagonal->varies);
        if (differs)
            raise_flag(&diagonal->differs_from_opposite);
        if (differs_from_conjugate)
            raise_flag(&diagonal->differs_from_conjugate);
    }
}

/* `value` and `mask` start cleared. */
KERNEL void pack_diagonals(strip_work strip, int64_t stored, int64_t count, int64_t stride,
                           const wf_diagonal *restrict diagonal,
                           const wf_diagonal_survey *restrict survey, const scalar *restrict spread,
                           scalar *restrict value, uint8_t *restrict mask)
{
    for (int k = 0; k < count; k++) {
        if (diagonal[k].borrowed)
            continue;
        const scalar *from = spread + diagonal[k].surveyed * stride;
        scalar *to = value + diagonal[k].start;
        if (k < stored) {
            FOR_STRIP (i, strip)
                to[i] = from[i];
            continue;
        }
        if (strip.first == 0)
            *to = from[survey[diagonal[k].surveyed].witness];
        uint8_t *plane = mask + (k - stored) / WF_MASK_BITS * stride;
        const uint8_t bit = (uint8_t)(1 << (k - stored) % WF_MASK_BITS);
        FOR_STRIP (i, strip)
            plane[i] |= is_zero(from[i]) ? 0 : bit;
    }
}

/* An absent entry adds nothing even where x is infinite, as in CSR. Only strips `near_edge` have
 * diagonals that leave the matrix. */
KERNEL void add_stored(strip_work strip, bool near_edge, int64_t own, wf_diagonal diagonal,
                       const scalar *restrict value, const scalar *restrict x, scalar *restrict sum)
{
    const int64_t offset = diagonal.offset;
    FOR_STRIP_WITHIN (i, strip, near_edge, -offset, own - offset) {
        const scalar stored = value[diagonal.start + i];
        const scalar a =
            WF_COMPLEX && diagonal.conjugated ? (scalar)conjugate((wide)stored) : stored;
        sum[slot_of(strip, i)] += a * zero_unless(!is_zero(a), x[i + offset]);
    }
}

KERNEL void add_constant(strip_work strip, bool near_edge, int64_t own, int64_t offset, scalar a,
                         const int *restrict present, int bit, const scalar *restrict x,
                         scalar *restrict sum)
{
    FOR_STRIP_WITHIN (i, strip, near_edge, -offset, own - offset)
        sum[slot_of(strip, i)] += a * zero_unless(present[slot_of(strip, i)] & bit, x[i + offset]);
}

KERNEL void add_diagonals(strip_work strip, bool near_edge, int64_t own, int stored, int count,
                          int64_t stride, const wf_diagonal *restrict diagonal,
                          const uint8_t *restrict mask, const scalar *restrict value,
                          const scalar *restrict x, scalar *restrict sum)
{
    UNROLL_BY(2)
    for (int k = 0; k < stored; k++)
        add_stored(strip, near_edge, own, diagonal[k], value, x, sum);

    for (int first = stored; first < count; first += WF_MASK_BITS, mask += stride) {
        const int end = first + WF_MASK_BITS < count ? first + WF_MASK_BITS : count;
        int present[STRIP_ITEMS];
        FOR_STRIP (i, strip)
            present[slot_of(strip, i)] = mask[i];
        UNROLL_BY(2)
        for (int k = first; k < end; k++)
            add_constant(strip, near_edge, own, diagonal[k].offset, value[diagonal[k].start],
                         present, 1 << (k - first), x, sum);
    }
}

/* No diagonal is further than `reach` from the main one. Only a GPU pays to test for the edge. */
KERNEL void diagonals_product(strip_work strip, int64_t own, int64_t reach, int64_t stored,
                              int64_t count, int64_t stride, const wf_diagonal *restrict diagonal,
                              const uint8_t *restrict mask, const scalar *restrict value,
                              wf_number alpha, const scalar *restrict x, wf_number beta,
                              const scalar *restrict d, const scalar *v, scalar *y,
                              const scalar *restrict w)
{
    scalar sum[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        sum[slot_of(strip, i)] = 0;
    if (WF_ON_GPU && strip.first >= reach &&
        strip.first + (int64_t)STRIP_ITEMS * STRIP_STRIDE + reach <= own)
        add_diagonals(strip, false, own, (int)stored, (int)count, stride, diagonal, mask, value, x,
                      sum);
    else
        add_diagonals(strip, true, own, (int)stored, (int)count, stride, diagonal, mask, value, x,
                      sum);
    FOR_STRIP (i, strip) {
        const int64_t slot = slot_of(strip, i);
        put(strip, 0, y, i, finish_row(strip.sums, slot, i, sum[slot], alpha, beta, d, v, w));
    }
}

KERNEL void conclude_diagonals_product(const diagonals_product_operands *operands,
                                       const wf_number *totals)
{
    store_dots(operands->dots, totals);
}
