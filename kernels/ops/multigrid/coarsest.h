/* The inverse of the coarsest matrix, by Gauss and Jordan, dense and in double. It lies on one
 * lane. Its floor (see relaxation.h) is added to its diagonal, so a semidefinite one needs no
 * pivoting. */
#pragma once

#include "operands.h"
#include "shapes.h"

KERNEL void spread_coarsest(item_work row, const int64_t *start, const int32_t *column,
                            const scalar *value, int64_t own, const scalar *floor, wf_number *dense)
{
    dense += row * own;
    for (int64_t j = 0; j < own; j++)
        dense[j] = to_number(j == row ? (wide)floor[row] : (wide)0);
    for (int64_t k = start[row]; k < start[row + 1]; k++)
        dense[column[k]] = to_number(from_number(dense[column[k]]) + (wide)value[k]);
}

/* What the floor has added to a pivot by its turn, to first order. */
KERNEL wide floor_in_pivot(team_work team, int pivot, int64_t own, const scalar *floor,
                           const wf_number *dense)
{
    wide sum = 0;
    for (int64_t j = team.member; j < pivot; j += team.size)
        sum += (wide)floor[j] * from_number(dense[pivot * own + j]) *
               from_number(dense[j * own + pivot]);
    return (wide)floor[pivot] - (wide)team_sum(team, (scalar)sum);
}

/* An unknown whose pivot is lost in rounding is held at 0. So is one whose pivot is all floor, in
 * double: that floor is so low that its inverse would blow up the rounding in a residual. */
KERNEL void eliminate_column(team_work row, int pivot, int64_t own, const scalar *floor,
                             const wf_number *dense, wf_number *next)
{
    const wf_number *mine = dense + row.item * own, *of_pivot = dense + pivot * own;
    const wide entry = from_number(of_pivot[pivot]);
    const wide added = WF_SINGLE ? (wide)0 : floor_in_pivot(row, pivot, own, floor, dense);
    const bool is_lost = !(magnitude(entry) > magnitude((wide)floor[pivot]) / 8) ||
                         magnitude(entry - added) < magnitude(added) / 100;
    const wide inverse = is_lost ? (wide)0 : make_wide(1, 0) / entry;
    const bool is_pivot = row.item == pivot;
    const wide multiple = is_pivot ? inverse : (wide)0 - from_number(mine[pivot]) * inverse;
    for (int64_t j = row.member; j < own; j += row.size) {
        const wide old = is_pivot ? (wide)0 : from_number(mine[j]);
        next[row.item * own + j] =
            to_number(j == pivot ? multiple : old + multiple * from_number(of_pivot[j]));
    }
}

KERNEL void solve_coarsest(team_work row, int64_t own, const wf_number *inverse, double factor,
                           const source *b, source *x)
{
    wide sum = 0;
    for (int64_t j = row.member; j < own; j += row.size)
        sum += from_number(inverse[row.item * own + j]) * (wide)b[j];
    const scalar total = team_sum(row, (scalar)(sum * factor));
    if (row.member == 0)
        x[row.item] = (source)total;
}
