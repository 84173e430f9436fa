/* The rows of a factorised sparse approximate inverse (Kolotilina and Yeremin, 1993).
 *
 * Row i has the columns J, which end with i. With A[J, J] = L D U, row i of G is the last row of
 * L^-1 and row i of H is that of U^-H, each scaled so that (G A H^H)_ii = 1. For a Hermitian A
 * there is no H: G is scaled so that |G A G^H|_ii = 1.
 *
 * A team solves one row after another, in double, in its own piece of scratch. The whole wave keeps
 * in step, so a team that has run out of rows goes on with systems of order 0. */
#pragma once

#include "../factors/pivots.h"
#include "rows.h"

typedef struct {
    const int64_t *start, *ghost_start, *ghost_column;
    const int32_t *column;
    const source *value, *ghost_value;
    column_names names;
    double factor;
} gathered_matrix;

/* Side 0 is the lower triangle of A[J, J] and, unless that is Hermitian, side 1 is the lower
 * triangle of its conjugate transpose. They become L D and (D U)^H, with the inverses of all pivots
 * but the last on their diagonals. */
typedef struct {
    int order, sides;
    const int32_t *index; /* J */
    column_names names;
    wide *triangles;
} local_system;

/* A side is packed by columns, so that the members, which take rows, load adjacent elements. */
KERNEL wide *column_of(local_system s, int side, int b)
{
    return s.triangles + (side * s.order * (s.order + 1) + b * (2 * s.order - b - 1)) / 2;
}

KERNEL sparse_row row_of_column(gathered_matrix a, int32_t j)
{
    if (j < a.names.own)
        return own_row(a.start, a.column, a.value, a.names, j);
    const int64_t *start = a.ghost_start + (j - a.names.own);
    const sparse_row row = {(int)(start[1] - start[0]), a.ghost_value + start[0],
                            a.ghost_column + start[0], NULL, a.names};
    return row;
}

/* Merges J with row J[a] of the matrix. A search skips what precedes J in all but short rows. A
 * long row is searched throughout, or it would cost its whole length for every row that it meets.
 */
KERNEL void gather_row(gathered_matrix matrix, local_system s, int a)
{
    enum { LONGEST_SHORT = 32, LONGEST_MERGED = 256 };
    const sparse_row row = row_of_column(matrix, s.index[a]);
    const int end = s.sides == 1 ? a + 1 : s.order;
    int k = row.length > LONGEST_SHORT ? first_from(row, name_of(s.names, s.index[0])) : 0;
    for (int b = 0; b < end;) {
        const int64_t wanted = name_of(s.names, s.index[b]), found = column_at(row, k);
        if (found < wanted) {
            k = row.length > LONGEST_MERGED ? first_from(row, wanted) : k + 1;
            continue;
        }
        const wide value = found == wanted ? (wide)row.value[k++] * matrix.factor : make_wide(0, 0);
        if (b <= a)
            column_of(s, 0, b)[a] = value;
        if (b >= a && s.sides == 2)
            column_of(s, 1, a)[b] = conjugate(value);
        b++;
    }
}

/* Column b, less the terms of the first `earlier` columns. A bad pivot gets the inverse 0, which
 * takes its index out of J. */
KERNEL void eliminate_column(chain_work team, local_system s, int side, int b, int earlier)
{
    wide *column = column_of(s, side, b);
    UNROLL_BY(1)
    for (int a = b + team.member; a < s.order; a += team.size) {
        const wide *left = column_of(s, side, 0), *right = column_of(s, s.sides - 1 - side, 0);
        const wide given = column[a];
        wide sum = given;
        UNROLL_BY(4)
        for (int c = 0, at = 0; c < earlier; at += s.order - ++c)
            sum -= left[at + a] * (left[at + c] * conjugate(right[at + b]));
        if (a == b && b < s.order - 1)
            sum = is_good_pivot(sum, given, s.sides == 1) ? make_wide(1, 0) / sum : make_wide(0, 0);
        column[a] = sum;
    }
}

/* Element b of the last row of the side's inverse, once the later ones have been substituted. */
KERNEL wide solution_at(local_system s, int side, int b)
{
    const wide *column = column_of(s, side, b);
    return b == s.order - 1 ? make_wide(1, 0) : make_wide(0, 0) - column[b] * column[s.order - 1];
}

KERNEL void substitute(chain_work team, local_system s, int side, int a)
{
    const wide known = solution_at(s, side, a);
    UNROLL_BY(1)
    for (int b = team.member; b < a; b += team.size)
        column_of(s, side, b)[s.order - 1] += known * column_of(s, side, b)[a];
}

KERNEL void solve_system(chain_work team, gathered_matrix matrix, local_system s, bool is_factored)
{
    UNROLL_BY(1)
    for (int a = team.member; a < s.order; a += team.size)
        gather_row(matrix, s, a);
    sync_wave();
    for (int b = 0; any_in_wave(b < s.order); b++) {
        UNROLL_BY(1)
        for (int side = 0; side < s.sides && b < s.order; side++)
            eliminate_column(team, s, side, b, is_factored ? 0 : b);
        sync_wave();
    }
    for (int a = s.order - 2; any_in_wave(a > 0); a--) {
        UNROLL_BY(1)
        for (int side = 0; side < s.sides && a > 0; side++)
            substitute(team, s, side, a);
        sync_wave();
    }
}

/* Stores the solution from index `first` on, and zeros before it. Returns whether this member's
 * part is finite. */
KERNEL bool store_solution(chain_work team, local_system s, wide pivot, int first, scalar *g,
                           scalar *h)
{
    const wide inverse = make_wide(1, 0) / pivot;
    const double root = sqrt(magnitude(inverse));
    bool stays_finite = true;
    UNROLL_BY(1)
    for (int part = team.member; part < s.sides * s.order; part += team.size) {
        const int side = part >= s.order, b = part - side * s.order;
        const wide scale = side == s.sides - 1 ? make_wide(root, 0) : inverse * (1 / root);
        const scalar entry = b < first ? (scalar)0 : (scalar)(solution_at(s, side, b) * scale);
        (side ? h : g)[b] = entry;
        stays_finite &= is_finite((wide)entry);
    }
    return stays_finite;
}

/* Without a good last pivot or a finite solution, the row keeps only its diagonal entry. */
KERNEL void store_row(chain_work team, gathered_matrix matrix, local_system s, int64_t i, scalar *g,
                      scalar *h, wf_inverse_report *report)
{
    wide size = make_wide(1, 0);
    bool is_stored = s.order == 0;
    if (!is_stored) {
        const sparse_row row = row_of_column(matrix, (int32_t)i);
        const wide diagonal = value_in(row, matrix.names.first_own + i);
        const wide pivot = column_of(s, 0, s.order - 1)[s.order - 1];
        size = size_of_row(row, diagonal) * matrix.factor;
        if (real_part(size) > 0)
            raise_flag(&report->has_positive);
        is_stored = is_good_pivot(pivot, size, s.sides == 1 && magnitude(diagonal) > 0) &&
                    store_solution(team, s, pivot, 0, g, h);
    }
    if (all_in_team(team, is_stored))
        return;
    if (!is_good_pivot(size, size, false)) {
        note_first(&report->bad_row, i);
        size = make_wide(1, 0);
    }
    store_solution(team, s, size, s.order - 1, g, h);
}

/* There is an item, and `room` in `scratch`, for each of the `teams`. If the matrix `is_factored`,
 * it holds L D, D and D U, and the rows are those of their incomplete inverses (Anzt, Huckle,
 * Braeckle and Dongarra, 2018). The pattern has ghosts of its own, whose rows are given. */
KERNEL void solve_local_systems(chain_work team, int64_t teams, const int64_t *start,
                                const int32_t *column, const source *value, int64_t first_own,
                                int64_t own, const int64_t *ghost, const int64_t *ghost_start,
                                const int64_t *ghost_column, const source *ghost_value,
                                double factor, bool is_factored, const int64_t *pattern_start,
                                const int32_t *pattern_column, const int64_t *pattern_ghost,
                                int64_t room, wide *scratch, scalar *g, scalar *h,
                                wf_inverse_report *report)
{
    const gathered_matrix matrix = {
        start, ghost_start, ghost_column, column, value, ghost_value, {first_own, own, ghost},
        factor};
    for (int64_t i = team.item == IDLE ? own : team.item; any_in_wave(i < own); i += teams) {
        const int64_t first = i < own ? pattern_start[i] : 0;
        const local_system s = {i < own ? (int)(pattern_start[i + 1] - first) : 0,
                                h ? 2 : 1,
                                pattern_column + first,
                                {first_own, own, pattern_ghost},
                                scratch + (i < own ? team.item * room : 0)};
        solve_system(team, matrix, s, is_factored);
        store_row(team, matrix, s, i, g + first, h ? h + first : NULL, report);
        sync_wave();
    }
}
