/* The entries that the main format leaves (see product.h), as CSR of the rows that have any.
 *
 * A team sums each row. The entries are also cut into aligned segments, and those that lie within
 * one row are summed first, by teams of their own, so that a dense row keeps the whole GPU busy. */
#pragma once

#include "product.h"

/* For an entry of a short row. No survey means the format of slices. */
KERNEL bool is_left(entry_work entry, int64_t index, const int32_t *column, int64_t own,
                    int64_t count, const wf_diagonal_survey *survey)
{
    return column[index] >= own ||
           (survey && find_diagonal(survey, (int)count, column[index] - entry.row,
                                    index - entry.row_begin) < 0);
}

/* `left` starts cleared. */
KERNEL void count_left(entry_work entry, const int32_t *restrict column, int64_t own, int longest,
                       int64_t count, const wf_diagonal_survey *restrict survey,
                       int64_t *restrict left)
{
    if (is_long(entry, longest)) {
        if (entry.index == entry.row_begin)
            left[entry.row] = entry.row_end - entry.row_begin;
    } else if (is_left(entry, entry.index, column, own, count, survey)) {
        fetch_add((uint64_t *)&left[entry.row], 1);
    }
}

KERNEL void mark_left_rows(item_work row, const int64_t *left_start, int64_t *mark)
{
    mark[row] = left_start[row + 1] > left_start[row];
}

/* `in_one_row`, a flag per segment, starts cleared. */
KERNEL void fill_remainder(entry_work entry, const int32_t *given_column, const scalar *given,
                           int64_t own, int longest, int64_t count,
                           const wf_diagonal_survey *survey, const int64_t *left_start,
                           const int64_t *row_rank, wf_remainder_row *row, int32_t *column,
                           scalar *value, uint8_t *in_one_row)
{
    const int64_t begin = left_start[entry.row], end = left_start[entry.row + 1];
    int64_t place = begin;
    if (is_long(entry, longest)) {
        place += entry.index - entry.row_begin;
    } else {
        if (begin == end || !is_left(entry, entry.index, given_column, own, count, survey))
            return;
        for (int64_t before = entry.row_begin; before < entry.index; before++)
            place += is_left(entry, before, given_column, own, count, survey);
    }

    column[place] = given_column[entry.index];
    value[place] = given[entry.index];
    if (place % WF_SEGMENT_SIZE == 0 && place + WF_SEGMENT_SIZE <= end)
        in_one_row[place / WF_SEGMENT_SIZE] = 1;
    if (place == begin) {
        const wf_remainder_row whole = {begin, (int32_t)entry.row, (int32_t)(end - begin)};
        row[row_rank[entry.row]] = whole;
    }
}

enum { ENTRIES_IN_FLIGHT = WF_ON_GPU ? 3 : 1 };

/* This member's part of the product of entries [begin, end). */
KERNEL scalar sum_entries(team_work team, int64_t begin, int64_t end,
                          const int32_t *restrict column, const scalar *restrict value, int64_t own,
                          const scalar *restrict x, const scalar *restrict ghost)
{
    scalar sum = 0;
    for (int64_t first = begin + team.member; first < end;
         first += (int64_t)ENTRIES_IN_FLIGHT * team.size) {
        int32_t j[ENTRIES_IN_FLIGHT];
        scalar a[ENTRIES_IN_FLIGHT];
        for (int k = 0; k < ENTRIES_IN_FLIGHT; k++) {
            const int64_t index = first + (int64_t)k * team.size;
            j[k] = index < end ? LOAD_STREAMING(column + index) : -1;
            a[k] = index < end ? load_once(value + index) : (scalar)0;
        }
        for (int k = 0; k < ENTRIES_IN_FLIGHT; k++) {
            const scalar *operand = j[k] < own ? x + j[k] : ghost + (j[k] - own);
            sum += a[k] * (j[k] >= 0 ? *operand : (scalar)0);
        }
    }
    return sum;
}

KERNEL void sum_segments(team_work team, const uint8_t *restrict in_one_row,
                         const int32_t *restrict column, const scalar *restrict value, int64_t own,
                         const scalar *restrict x, const scalar *restrict ghost,
                         scalar *restrict segment_sum)
{
    const int64_t begin = team.item * WF_SEGMENT_SIZE;
    if (!in_one_row[team.item])
        return;
    const scalar sum = team_sum(
        team, sum_entries(team, begin, begin + WF_SEGMENT_SIZE, column, value, own, x, ghost));
    if (team.member == 0)
        segment_sum[team.item] = sum;
}

/* y += alpha A x, adding to the dots what that changes in them. */
KERNEL void remainder_product(team_work team, const wf_remainder_row *restrict row,
                              const int32_t *restrict column, const scalar *restrict value,
                              int64_t own, const scalar *restrict ghost,
                              const scalar *restrict segment_sum, wf_number alpha,
                              const scalar *restrict x, scalar *restrict y,
                              const scalar *restrict w)
{
    const wf_remainder_row mine = row[team.item];
    const int64_t end = mine.start + mine.length, end_segment = end / WF_SEGMENT_SIZE;
    const int64_t first_segment = (mine.start + WF_SEGMENT_SIZE - 1) / WF_SEGMENT_SIZE;
    const scalar before = y[mine.row];
    int64_t rest = mine.start;
    scalar part = 0;
    if (first_segment < end_segment) {
        part = sum_entries(team, mine.start, first_segment * WF_SEGMENT_SIZE, column, value, own, x,
                           ghost);
        UNROLL_BY(8)
        for (int64_t s = first_segment + team.member; s < end_segment; s += team.size)
            part += segment_sum[s];
        rest = end_segment * WF_SEGMENT_SIZE;
    }
    const scalar sum =
        team_sum(team, part + sum_entries(team, rest, end, column, value, own, x, ghost));
    if (team.member != 0)
        return;

    const scalar after = before + (scalar)from_number(alpha) * sum;
    y[mine.row] = after;
    if (w) {
        *sum_at(team.sums, DOT_WITH_W, 0) += inner(w[mine.row], after) - inner(w[mine.row], before);
        *sum_at(team.sums, DOT_WITH_Y, 0) += square((wide)after) - square((wide)before);
    }
}

KERNEL void conclude_remainder_product(const remainder_product_operands *operands,
                                       const wf_number *totals)
{
    store_dots(operands->dots, totals);
}

/* For rows too short to share, as those of a halo mostly are. */
KERNEL void short_remainder_product(solo_work solo, const wf_remainder_row *row,
                                    const int32_t *column, const scalar *value, int64_t own,
                                    const scalar *ghost, const scalar *segment_sum, wf_number alpha,
                                    const scalar *x, scalar *y, const scalar *w)
{
    remainder_product(solo, row, column, value, own, ghost, segment_sum, alpha, x, y, w);
}

KERNEL void conclude_short_remainder_product(const short_remainder_product_operands *operands,
                                             const wf_number *totals)
{
    store_dots(operands->dots, totals);
}
