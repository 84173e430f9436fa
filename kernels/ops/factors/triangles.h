/* The pattern of incomplete factors, and the way of values into it.
 *
 * Rows and columns are positions in the order of elimination. Of `count` positions, row p of the
 * strict lower triangle is row p of a CSR pattern, and that of the upper one is row count + p. A
 * ghost has only an upper row. The pivots stand apart. The blocks of a row are interleaved: each
 * element of the first block is followed by the same element of the others. */
#pragma once

#include "search.h"
#include "shared_row.h"

typedef struct {
    int block;
    int64_t count;
    const int64_t *start;
    const int32_t *column;
} triangles;

/* Element (r, c) of a block of size b is at index + (r b + c) stride. */
typedef struct {
    int64_t index; /* -1 if there is no such block */
    int64_t stride;
} block_place;

KERNEL block_place place_in_row(triangles f, int64_t row, int entry)
{
    const int64_t begin = f.start[row];
    const block_place place = {entry < 0 ? -1 : begin * f.block * f.block + entry,
                               f.start[row + 1] - begin};
    return place;
}

/* For a block off the diagonal. */
KERNEL block_place find_block(triangles f, int32_t p, int32_t q)
{
    const int64_t row = q < p ? p : f.count + p, begin = f.start[row];
    return place_in_row(f, row,
                        find_position(f.column + begin, (int)(f.start[row + 1] - begin), q));
}

/* The position of column j if the factors keep it in the row at position p, else -1. They leave
 * out what couples two lanes in one phase; with no `phase`, all that couples them. */
KERNEL int32_t kept_position(int64_t i, int32_t p, int32_t j, int64_t own, const int32_t *phase,
                             const int32_t *position)
{
    if (j < 0 || j == i || (j >= own && (!phase || (i < own && phase[j] == phase[i]))))
        return -1;
    const int32_t q = position[j];
    return i < own || q > p ? q : -1;
}

/* Row i is node first + i. `findings` counts the entries of rows too long to rank. */
KERNEL void count_triangles(solo_work thread, int shift, int64_t first,
                            const int64_t *restrict start, const int32_t *restrict column,
                            int64_t own, const int32_t *restrict phase,
                            const int32_t *restrict position, int64_t count,
                            int64_t *restrict length, wf_findings *findings)
{
    const team_work team = share_row(thread, shift);
    const int64_t i = team.item;
    const int32_t p = position[first + i];
    int lower = 0, upper = 0;
    UNROLL_BY(4)
    for (int64_t entry = start[i] + team.member; entry < start[i + 1]; entry += team.size) {
        const int32_t q = kept_position(first + i, p, column[entry], own, phase, position);
        lower += q >= 0 && q < p;
        upper += q > p;
    }
    lower = (int)team_sum_real(team, lower);
    upper = (int)team_sum_real(team, upper);
    if (team.member > 0)
        return;
    length[p] = lower;
    length[count + p] = upper;
    if (start[i + 1] - start[i] > WF_LONGEST_RANKED)
        fetch_add(&findings->count, (uint64_t)lower + (uint64_t)upper);
}

/* An entry finds its place by counting those before it. Those of long rows are listed instead, in
 * no set order, to be sorted by their `key`. */
KERNEL void fill_triangles(entry_work entry, int64_t first, const int32_t *restrict column,
                           int64_t own, const int32_t *restrict phase,
                           const int32_t *restrict position, int64_t count,
                           const int64_t *restrict factor_start, int32_t *restrict factor_column,
                           uint64_t *restrict key, wf_findings *findings)
{
    const int64_t i = first + entry.row;
    const int32_t p = position[i];
    const int32_t q = kept_position(i, p, column[entry.index], own, phase, position);
    if (q < 0)
        return;
    const int64_t row = q < p ? p : count + p;
    if (entry.row_end - entry.row_begin > WF_LONGEST_RANKED) {
        key[fetch_add(&findings->count, 1)] = (uint64_t)row << 31 | (uint64_t)q;
        return;
    }
    const int32_t least = q < p ? 0 : p;
    int before = 0;
    UNROLL_BY(4)
    for (int64_t other = entry.row_begin; other < entry.row_end; other++) {
        const int32_t its = kept_position(i, p, column[other], own, phase, position);
        before += its >= least && its < q;
    }
    factor_column[factor_start[row] + before] = q;
}

KERNEL void fill_long_rows(item_work i, const uint64_t *key, const int64_t *factor_start,
                           int32_t *factor_column)
{
    const int64_t row = (int64_t)(key[i] >> 31);
    const int64_t first = first_not_below((const int64_t *)key, 0, i, row << 31);
    factor_column[factor_start[row] + i - first] = (int32_t)(key[i] & INT32_MAX);
}

/* Copies factor A into the triangles and the pivots, which start cleared. */
KERNEL void load_triangles(entry_work entry, const int32_t *restrict column,
                           const source *restrict given, double factor, int block,
                           const int32_t *restrict position, int64_t count,
                           const int64_t *restrict factor_start,
                           const int32_t *restrict factor_column, scalar *restrict value,
                           scalar *restrict pivot)
{
    const uint32_t row = (uint32_t)entry.row, j = (uint32_t)column[entry.index],
                   b = (uint32_t)block;
    const uint32_t node = b == 1 ? row : row / b, other = b == 1 ? j : j / b;
    if (other >= count)
        return;
    const int32_t p = position[node], q = position[other];
    const int64_t element = (row - node * b) * b + j - other * b;
    const scalar a = (scalar)((wide)given[entry.index] * factor);
    if (p == q) {
        pivot[(int64_t)p * b * b + element] = a;
        return;
    }
    const triangles f = {block, count, factor_start, factor_column};
    const block_place place = find_block(f, p, q);
    if (place.index >= 0)
        value[place.index + element * place.stride] = a;
}

/* ---- The upper rows of ghosts travel as one block for each entry of the pattern ---- */

KERNEL block_place find_upper_block(triangles f, const int32_t *position, int64_t i, int32_t j)
{
    const block_place none = {-1, 0};
    return j >= 0 && position[j] > position[i] ? find_block(f, position[i], position[j]) : none;
}

KERNEL void pack_upper_blocks(item_work i, const int32_t *index, int64_t own, const int64_t *start,
                              const int32_t *column, int block, const int32_t *position,
                              int64_t count, const int64_t *factor_start,
                              const int32_t *factor_column, const scalar *value, scalar *sent)
{
    const triangles f = {block, count, factor_start, factor_column};
    const int64_t row = first_not_below(start, 0, own + 1, (int64_t)index[i] + 1) - 1;
    const block_place place = find_upper_block(f, position, row, column[index[i]]);
    for (int element = 0; element < block * block; element++)
        sent[i * block * block + element] =
            place.index < 0 ? (scalar)0 : value[place.index + element * place.stride];
}

KERNEL void unpack_upper_blocks(entry_work entry, int64_t own, const int32_t *column, int block,
                                const int32_t *position, int64_t count, const int64_t *factor_start,
                                const int32_t *factor_column, const scalar *arrived, scalar *value)
{
    const triangles f = {block, count, factor_start, factor_column};
    const block_place place = find_upper_block(f, position, own + entry.row, column[entry.index]);
    for (int element = 0; place.index >= 0 && element < block * block; element++)
        value[place.index + element * place.stride] =
            arrived[entry.index * block * block + element];
}
