/* The numeric phase of ILU(0), row by row, on the triangles of triangles.h.
 *
 * It leaves A = D (I + L) (I + U) on the pattern, with the inverse of D in `pivot`. Both triangular
 * solves then need only subtractions while they wait for each other. */
#pragma once

#include "pivots.h"
#include "triangles.h"

/* A row of one triangle. */
typedef struct {
    const int32_t *column;
    scalar *value;
    int length;
} half_row;

typedef struct {
    int32_t p;
    half_row lower, upper;
    scalar *diagonal;
    int *entry_in; /* on a CPU, for each column, 1 + the row's entry in it, or 0 */
} factor_row;

/* Element (r, c) of a block of size b is at[(r b + c) stride]. */
typedef struct {
    scalar *at; /* NULL if there is no such block */
    int stride;
} block_view;

KERNEL half_row half_row_of(triangles f, scalar *value, int64_t row)
{
    const int64_t begin = f.start[row];
    const half_row half = {f.column + begin, value + begin * f.block * f.block,
                           (int)(f.start[row + 1] - begin)};
    return half;
}

KERNEL block_view block_at(half_row half, int entry)
{
    const block_view view = {entry < 0 ? NULL : half.value + entry, half.length};
    return view;
}

KERNEL scalar *element(block_view view, int b, int r, int c)
{
    return view.at + (int64_t)(r * b + c) * view.stride;
}

/* These two count the row's entries through the lower triangle, and on through the upper one. */
KERNEL block_view block_of(factor_row row, int entry)
{
    return entry < row.lower.length ? block_at(row.lower, entry)
                                    : block_at(row.upper, entry - row.lower.length);
}

KERNEL int32_t column_of(factor_row row, int entry)
{
    return entry < row.lower.length ? row.lower.column[entry]
                                    : row.upper.column[entry - row.lower.length];
}

KERNEL void note_entries(factor_row row, bool are_present)
{
    for (int entry = 0; !WF_ON_GPU && entry < row.lower.length + row.upper.length; entry++)
        row.entry_in[column_of(row, entry)] = are_present ? entry + 1 : 0;
}

/* A GPU's many teams have no room for a table of the columns each, and search the row. */
KERNEL block_view block_in_column(factor_row row, int32_t q)
{
    const block_view diagonal = {row.diagonal, 1};
    if (q == row.p)
        return diagonal;
    if (!WF_ON_GPU)
        return block_of(row, row.entry_in[q] - 1);
    const half_row half = q < row.p ? row.lower : row.upper;
    return block_at(half, find_position(half.column, half.length, q));
}

KERNEL double largest_in_row(factor_row row, int b, int r)
{
    double largest = 0;
    for (int c = 0; c < b; c++) {
        largest = fmax(largest, magnitude((wide)row.diagonal[r * b + c]));
        UNROLL_BY(1)
        for (int entry = 0; entry < row.lower.length + row.upper.length; entry++)
            largest = fmax(largest, magnitude((wide)*element(block_of(row, entry), b, r, c)));
    }
    return largest;
}

/* A row's size is its diagonal entry or, where that is 0, its largest. */
KERNEL void shift_diagonal(factor_row row, int b, double shift, wide *size)
{
    UNROLL_BY(1)
    for (int r = 0; r < b; r++) {
        scalar *entry = &row.diagonal[r * b + r];
        size[r] = is_zero(*entry) ? make_wide(largest_in_row(row, b, r), 0) : (wide)*entry;
        *entry = (scalar)((wide)*entry + size[r] * shift);
    }
}

/* Column c of target -= left right, where another team has stored `right`. */
KERNEL void subtract_product(int b, int c, block_view left, block_view right, block_view target)
{
    scalar factor[WF_LARGEST_BLOCK], sum[WF_LARGEST_BLOCK];
    for (int m = 0; m < b; m++)
        factor[m] = load_fresh(element(right, b, m, c));
    for (int r = 0; r < b; r++) {
        sum[r] = *element(target, b, r, c);
        for (int m = 0; m < b; m++)
            sum[r] -= *element(left, b, r, m) * factor[m];
    }
    for (int r = 0; r < b; r++)
        *element(target, b, r, c) = sum[r];
}

/* Subtracts from the row its entry `step` times `other`, the upper row of that entry's column. It
 * walks that row, unless its own is far shorter, so that a dense row costs only those it fills. */
KERNEL void eliminate_entry(chain_work team, int b, factor_row row, int step, half_row other,
                            wf_updates updates)
{
    const block_view left = block_at(row.lower, step);
    const int rest = updates == WF_UPDATE_ALL ? row.lower.length + row.upper.length - step : 1;
    const bool walks_other = updates == WF_UPDATE_ALL && other.length / 8 <= rest;
    UNROLL_BY(1)
    for (int part = team.member; part < (walks_other ? other.length : rest) * b;
         part += team.size) {
        const int k = part / b;
        const int32_t q = walks_other ? other.column[k] : k == 0 ? row.p : column_of(row, step + k);
        const block_view right =
            block_at(other, walks_other ? k : find_position(other.column, other.length, q));
        const block_view target = block_in_column(row, q);
        if (right.at && target.at)
            subtract_product(b, part % b, left, right, target);
    }
}

/* Multiplies the row by its inverted pivot; returns whether this member's part stays finite. */
KERNEL bool scale_row(chain_work team, int b, factor_row row)
{
    bool stays_finite = true;
    UNROLL_BY(1)
    for (int part = team.member; part < (row.lower.length + row.upper.length) * b;
         part += team.size) {
        const block_view view = block_of(row, part / b);
        scalar given[WF_LARGEST_BLOCK];
        for (int m = 0; m < b; m++)
            given[m] = *element(view, b, m, part % b);
        for (int r = 0; r < b; r++) {
            scalar sum = 0;
            for (int m = 0; m < b; m++)
                sum += row.diagonal[r * b + m] * given[m];
            *element(view, b, r, part % b) = sum;
            stays_finite &= is_finite((wide)sum);
        }
    }
    return stays_finite;
}

/* The whole wave calls it, and keeps in step, but only a team that `is_due` does anything. */
KERNEL void eliminate_row(chain_work team, bool is_due, triangles f, scalar *value, factor_row row,
                          wf_elimination how, wf_first *bad)
{
    const int b = f.block, steps = is_due && how.updates != WF_UPDATE_NONE ? row.lower.length : 0;
    const bool leads = is_due && team.member == 0;
    wide size[WF_LARGEST_BLOCK];
    if (leads)
        shift_diagonal(row, b, how.shift, size);
    half_row next = steps > 0 ? half_row_of(f, value, f.count + row.lower.column[0]) : row.upper;
    if (steps > 0)
        note_entries(row, true);
    sync_wave();
    for (int step = 0; any_in_wave(step < steps); step++) {
        const half_row other = next;
        if (step + 1 < steps)
            next = half_row_of(f, value, f.count + row.lower.column[step + 1]);
        if (step < steps)
            eliminate_entry(team, b, row, step, other, how.updates);
        sync_wave();
    }
    if (steps > 0)
        note_entries(row, false);
    const int failed = leads ? invert_pivot(b, row.diagonal, size, how.is_definite) : -1;
    sync_wave();
    if ((is_due && !scale_row(team, b, row)) || failed >= 0)
        note_first(bad, (int64_t)row.p * b + (failed >= 0 ? failed : b - 1));
    sync_wave();
}

/* Item i is position first + i; those before `first` are complete. `mark` starts cleared: a GPU
 * flags complete rows there, and a CPU keeps its `entry_in`.
 * `bad` notes the first position, counted in rows, that has no good pivot. */
#define ELIMINATION_PARAMETERS                                                                     \
    int64_t first, int64_t count, const int64_t *restrict start, const int32_t *restrict column,   \
        wf_elimination how, scalar *value, scalar *pivot, int *mark, wf_first *bad
#define ELIMINATION_ARGUMENTS first, count, start, column, how, value, pivot, mark, bad

KERNEL void eliminate_large_blocks(chain_work team, int block, ELIMINATION_PARAMETERS)
{
    bool is_done = team.item == IDLE;
    const triangles f = {block, count, start, column};
    const int32_t p = (int32_t)(is_done ? first : first + team.item);
    const factor_row row = {p, half_row_of(f, value, p), half_row_of(f, value, count + p),
                            pivot + (int64_t)p * block * block, mark};
    int awaited = WF_ON_GPU && !is_done ? team.member : row.lower.length;
    do {
        while (awaited < row.lower.length && (row.lower.column[awaited] < first ||
                                              is_announced(&mark[row.lower.column[awaited]])))
            awaited += team.size;
        const bool is_due = all_in_team(team, awaited >= row.lower.length) && !is_done;
        if (any_in_wave(is_due))
            eliminate_row(team, is_due, f, value, row, how, bad);
        if (WF_ON_GPU && is_due && team.member == 0)
            announce(&mark[p]);
        is_done |= is_due;
    } while (any_in_wave(!is_done));
}

/* The same with sizes that the compiler knows. */
KERNEL void eliminate_small_blocks(chain_work team, int block, ELIMINATION_PARAMETERS)
{
    if (block == 2)
        eliminate_large_blocks(team, 2, ELIMINATION_ARGUMENTS);
    else if (block == 3)
        eliminate_large_blocks(team, 3, ELIMINATION_ARGUMENTS);
    else
        eliminate_large_blocks(team, WF_LARGEST_SMALL_BLOCK, ELIMINATION_ARGUMENTS);
}

KERNEL void eliminate(chain_work team, int block, ELIMINATION_PARAMETERS)
{
    (void)block;
    eliminate_large_blocks(team, 1, ELIMINATION_ARGUMENTS);
}
