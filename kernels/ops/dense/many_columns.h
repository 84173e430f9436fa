/* Y = alpha A X + beta Y for up to WF_COLUMNS_AT_ONCE columns, in one pass over A's CSR.
 *
 * An item is the work of 32 threads. `across` of them share the columns of X, so that they load a
 * row of a row-major X together, and `along` such groups share a row of A. Given `stop`, the
 * rows are the cuts of long_rows.h, and end there. */
#pragma once

#include "panels.h"

enum { MOST_IN_FLIGHT = WF_ON_GPU ? 4 : 1 };

/* A thread's next entries; past the end of its row, their column is -1. */
typedef struct {
    int32_t column[MOST_IN_FLIGHT];
    scalar value[MOST_IN_FLIGHT];
} entry_batch;

/* The columns of X that one thread multiplies: `count` of them, `across` apart. */
typedef struct {
    int first, across, count;
    int64_t own;
    const scalar *x, *ghost; /* a ghost's row has WF_COLUMNS_AT_ONCE adjacent elements */
    wf_strides strides;
} held_columns;

KERNEL void load_entries(int64_t first, int64_t end, int along, int depth,
                         const int32_t *restrict column, const scalar *restrict value,
                         entry_batch *batch)
{
    UNROLL_BY(8)
    for (int k = 0; k < depth; k++) {
        const int64_t entry = first + (int64_t)k * along;
        batch->column[k] = entry < end ? column[entry] : -1;
        batch->value[k] = entry < end ? value[entry] : (scalar)0;
    }
}

KERNEL void gather_row(int32_t j, held_columns held, scalar *gathered)
{
    const bool is_own = j < held.own;
    const scalar *base = is_own ? held.x : held.ghost;
    const int64_t step = is_own ? held.strides.column : 1;
    int64_t at = is_own ? j * held.strides.row : (j - held.own) * WF_COLUMNS_AT_ONCE;
    at += held.first * step;
    UNROLL_BY(8)
    for (int h = 0; h < WF_COLUMNS_AT_ONCE / held.across; h++) {
        gathered[h] = j >= 0 && h < held.count ? base[at] : (scalar)0;
        at += held.across * step;
    }
}

/* All its loads are issued before the first is needed. */
KERNEL void add_entries(const entry_batch *batch, int depth, held_columns held, scalar *sum)
{
    scalar gathered[MOST_IN_FLIGHT][WF_COLUMNS_AT_ONCE];
    UNROLL_BY(8)
    for (int k = 0; k < depth; k++)
        gather_row(batch->column[k], held, gathered[k]);
    UNROLL_BY(8)
    for (int k = 0; k < depth; k++) {
        UNROLL_BY(8)
        for (int h = 0; h < WF_COLUMNS_AT_ONCE / held.across; h++)
            sum[h] += batch->value[k] * gathered[k][h];
    }
}

/* All 32 threads call it. */
KERNEL scalar sum_along(int member, int across, int along, scalar part)
{
#if WF_ON_GPU
    for (int distance = across; distance < across * along; distance *= 2)
        part += take_from_slice(part, member ^ distance);
#else
    (void)member, (void)across, (void)along;
#endif
    return part;
}

#define MANY_COLUMNS_PARAMETERS                                                                    \
    int64_t rows, const int64_t *restrict start, const int64_t *restrict stop, bool skips_long,    \
        const int32_t *restrict column, const scalar *restrict value, int64_t own,                 \
        const scalar *restrict ghost, int cols, int along, UPDATE_PARAMETERS
#define MANY_COLUMNS_ARGUMENTS                                                                     \
    rows, start, stop, skips_long, column, value, own, ghost, cols, along, UPDATE_ARGUMENTS

/* Each batch of entries is on its way while the one before it gathers X. */
KERNEL void multiply_as_member(int64_t item, int member, int across, MANY_COLUMNS_PARAMETERS)
{
    const int depth = WF_ON_GPU && across == 1 ? MOST_IN_FLIGHT / 2 : MOST_IN_FLIGHT;
    const int first_column = member % across, place = member / across & (along - 1);
    const int64_t i = item * (WF_SLICE_ROWS / across / along) + member / across / along;
    const int count = (cols - first_column + across - 1) / across;
    const held_columns held = {first_column, across, count, own, x + x_offset, ghost, x_strides};
    const int64_t begin = i < rows ? start[i] : 0,
                  last = i < rows ? (stop ? stop : start + 1)[i] : 0;
    const bool is_mine = i < rows && !(skips_long && last - begin > WF_CUT_SIZE);
    const int64_t end = is_mine ? last : 0;
    int64_t entry = begin + place;

    scalar sum[WF_COLUMNS_AT_ONCE], old[WF_COLUMNS_AT_ONCE];
    UNROLL_BY(8)
    for (int h = 0; h < WF_COLUMNS_AT_ONCE / across; h++)
        sum[h] = 0;
    entry_batch next;
    load_entries(entry, end, along, depth, column, value, &next);
    UNROLL_BY(1)
    while (entry < end) {
        const entry_batch batch = next;
        entry += (int64_t)depth * along;
        load_entries(entry, end, along, depth, column, value, &next);
        add_entries(&batch, depth, held, sum);
    }

    const int stored = is_mine && place == 0 ? count : 0;
    const scalar factor = FACTOR_OF(alpha), weight = FACTOR_OF(beta);
    UNROLL_BY(8)
    for (int h = 0; h < WF_COLUMNS_AT_ONCE / across; h++)
        old[h] = h < stored && !is_zero(weight) ? AT(y, i, first_column + h * across) : (scalar)0;
    UNROLL_BY(8)
    for (int h = 0; h < WF_COLUMNS_AT_ONCE / across; h++) {
        const scalar total = sum_along(member, across, along, sum[h]);
        if (h < stored)
            AT(y, i, first_column + h * across) = factor * total + weight * old[h];
    }
}

/* A core plays the 32 threads in turn, none of which then shares a row's entries. */
KERNEL void multiply_as_team(team_work team, int across, MANY_COLUMNS_PARAMETERS)
{
    along = WF_ON_GPU ? along : 1;
    for (int turn = 0; turn < WF_SLICE_ROWS / team.size; turn++)
        multiply_as_member(team.item, team.member + turn, across, MANY_COLUMNS_ARGUMENTS);
}

KERNEL void multiply_columns(team_work team, MANY_COLUMNS_PARAMETERS)
{
    multiply_as_team(team, 1, MANY_COLUMNS_ARGUMENTS);
}

KERNEL void multiply_adjacent_columns(team_work team, MANY_COLUMNS_PARAMETERS)
{
    multiply_as_team(team, WF_THREADS_ACROSS, MANY_COLUMNS_ARGUMENTS);
}
