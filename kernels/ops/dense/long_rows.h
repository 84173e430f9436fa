/* Rows that would outlast all the others in a pass of many_columns.h. They are cut up, a pass of
 * their own multiplies the cuts, and a team adds up each row's. */
#pragma once

#include "many_columns.h"

/* With no `rows`, it only counts. It lists them in no set order, which no result depends on. */
KERNEL void cut_long_rows(item_work i, const int64_t *start, wf_long_row_count *count,
                          wf_long_row *rows, int64_t *cut_start, int64_t *cut_stop)
{
    const int64_t begin = start[i], end = start[i + 1];
    const int64_t cuts = (end - begin + WF_CUT_SIZE - 1) / WF_CUT_SIZE;
    if (cuts < 2)
        return;
    const wf_long_row row = {(int64_t)fetch_add(&count->cuts, cuts), (int32_t)i, (int32_t)cuts};
    const uint64_t place = fetch_add(&count->rows, 1);
    if (!rows)
        return;
    rows[place] = row;
    for (int64_t k = 0; k < cuts; k++) {
        cut_start[row.first_cut + k] = begin + k * WF_CUT_SIZE;
        cut_stop[row.first_cut + k] = k + 1 < cuts ? begin + (k + 1) * WF_CUT_SIZE : end;
    }
}

/* X has a row of WF_COLUMNS_AT_ONCE sums for each cut. */
KERNEL void add_cuts(team_work team, const wf_long_row *restrict rows, int cols, UPDATE_PARAMETERS)
{
    const wf_long_row row = rows[team.item];
    const int across = WF_ON_GPU ? WF_COLUMNS_AT_ONCE : 1, along = team.size / across;
    const scalar weight = FACTOR_OF(beta);
    for (int done = 0; done < cols; done += across) {
        const int j = done + team.member % across;
        scalar part = 0;
        UNROLL_BY(16)
        for (int k = j < cols ? team.member / across : row.cuts; k < row.cuts; k += along)
            part += AT(x, row.first_cut + k, j);
        const scalar total = FACTOR_OF(alpha) * sum_along(team.member, across, along, part);
        if (j < cols && team.member < across)
            AT(y, row.row, j) = is_zero(weight) ? total : total + weight * AT(y, row.row, j);
    }
}
