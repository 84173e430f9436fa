/* The format for unstructured matrices: jagged slices of 32 rows (see wf_slice).
 *
 * Rows are ranked only within their slice, so neighbouring threads still gather neighbouring
 * parts of x. */
#pragma once

#include "product.h"

#if WF_ON_GPU
#include "gpu/slice_sums.h"
#else
#include "cpu/slice_sums.h"
#endif

/* A row's own columns are adjacent, between its ghosts. */
KERNEL bool is_first_own(entry_work entry, const int32_t *column, int64_t own)
{
    return entry.index == entry.row_begin || column[entry.index - 1] >= own;
}

KERNEL void survey_slices(entry_work entry, const int32_t *restrict column, int64_t own,
                          int longest, wf_slice_survey *restrict survey)
{
    const int32_t j = column[entry.index];
    if (is_long(entry, longest) || j >= own)
        return;
    survey += entry.row / WF_SLICE_ROWS;
    if (is_first_own(entry, column, own)) {
        note_first(&survey->lowest_first, j);
        raise_to(&survey->highest_first, (uint64_t)j);
    } else if (j - column[entry.index - 1] > UINT16_MAX) {
        raise_flag(&survey->has_wide_gap);
    }
}

/* Ranks the rows of slice s, and leaves its sizes where a scan will turn them into starts. */
KERNEL void rank_slices(item_work s, int64_t rows, const int64_t *start, const int64_t *left_start,
                        const wf_slice_survey *survey, wf_slice *slice, wf_slice_ranking *ranking,
                        uint8_t *rank, int64_t *value_start, int64_t *gap_start)
{
    int length[WF_SLICE_ROWS], entries = 0, steps = 0;
    for (int member = 0; member < WF_SLICE_ROWS; member++) {
        const int64_t i = s * WF_SLICE_ROWS + member;
        length[member] =
            i < rows ? (int)(start[i + 1] - start[i] - (left_start[i + 1] - left_start[i])) : 0;
        entries += length[member];
        steps = length[member] > steps ? length[member] : steps;
    }
    for (int member = 0; member < WF_SLICE_ROWS; member++) {
        int ahead = 0;
        for (int other = 0; other < WF_SLICE_ROWS; other++)
            ahead += length[other] + (other < member) > length[member];
        ranking[s].length[ahead] = (uint8_t)length[member];
        ranking[s].row[ahead] = (uint8_t)member;
        rank[s * WF_SLICE_ROWS + member] = (uint8_t)ahead;
    }

    const int64_t base = entries ? (int64_t)~survey[s].lowest_first : 0;
    const bool is_wide =
        survey[s].has_wide_gap || (int64_t)survey[s].highest_first - base > UINT16_MAX;
    slice[s].base = (int32_t)base;
    slice[s].entries = (uint16_t)entries;
    slice[s].steps = (uint8_t)steps;
    slice[s].wide = is_wide;
    value_start[s] = entries;
    gap_start[s] = is_wide ? 2 * entries : entries + entries % 2; /* keeps wide slices aligned */
}

KERNEL void place_slices(item_work s, const int64_t *value_start, const int64_t *gap_start,
                         wf_slice *slice)
{
    slice[s].value_start = value_start[s];
    slice[s].gap_start = gap_start[s];
}

KERNEL void fill_slices(entry_work entry, const int32_t *restrict column,
                        const scalar *restrict given, int64_t own, int longest,
                        const wf_slice *restrict slice, const wf_slice_ranking *restrict ranking,
                        const uint8_t *restrict rank, uint16_t *restrict gap,
                        scalar *restrict value)
{
    if (is_long(entry, longest) || column[entry.index] >= own)
        return;
    int64_t first_own = entry.row_begin;
    while (column[first_own] >= own)
        first_own++;
    const uint8_t step = (uint8_t)(entry.index - first_own);

    const int64_t s = entry.row / WF_SLICE_ROWS;
    int place = rank[entry.row];
    for (int member = 0; member < WF_SLICE_ROWS; member++)
        place += ranking[s].length[member] < step ? ranking[s].length[member] : step;

    const int32_t distance = column[entry.index] - (step ? column[entry.index - 1] : slice[s].base);
    value[slice[s].value_start + place] = given[entry.index];
    if (slice[s].wide)
        ((int32_t *)(gap + slice[s].gap_start))[place] = column[entry.index];
    else
        gap[slice[s].gap_start + place] = (uint16_t)distance;
}

KERNEL void slices_product(slice_work team, int64_t rows, const wf_slice *restrict slice,
                           const wf_slice_ranking *restrict ranking, const uint16_t *restrict gap,
                           const scalar *restrict value, wf_number alpha, const scalar *restrict x,
                           wf_number beta, const scalar *restrict d, const scalar *v, scalar *y,
                           const scalar *restrict w)
{
    const wf_slice mine = slice[team.item];
    scalar sum[RANKS_PER_THREAD];
    ranking += team.item;
    gap += mine.gap_start;
    value += mine.value_start;
    if (mine.wide)
        sum_slice(team.member, true, mine, ranking->length, gap, value, x, sum);
    else
        sum_slice(team.member, false, mine, ranking->length, gap, value, x, sum);

    for (int k = 0; k < RANKS_PER_THREAD; k++) {
        const int64_t i = team.item * WF_SLICE_ROWS + ranking->row[team.member + k];
        if (i < rows)
            y[i] = finish_row(team.sums, k, i, sum[k], alpha, beta, d, v, w);
    }
}

KERNEL void conclude_slices_product(const slices_product_operands *operands,
                                    const wf_number *totals)
{
    store_dots(operands->dots, totals);
}
