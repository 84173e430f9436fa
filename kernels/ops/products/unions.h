/* The sum of two matrices X and Y with sorted rows.
 *
 * Their entries are merged as two long lists, by row and column, in pieces of equal work whatever
 * the rows' lengths: the merge path of Odeh and others (2012). Piece p starts after WF_PIECE_SIZE p
 * entries of the two, or one more if that would part two in the same place. `before[p]` counts the
 * entries of the sum in earlier pieces. */
#pragma once

#include "rounding.h"
#include "teams.h"

KERNEL void copy_and_compare(strip_work strip, const uint32_t *restrict x,
                             const uint32_t *restrict y, uint32_t *restrict copy, uint64_t *differ)
{
    uint32_t word[STRIP_ITEMS] = {0}, difference = 0;
    FOR_STRIP (i, strip) {
        word[slot_of(strip, i)] = x[i];
        difference |= x[i] ^ y[i];
    }
    FOR_STRIP (i, strip)
        copy[i] = word[slot_of(strip, i)];
    if (difference)
        raise_to(differ, 1);
}

/* ---- The merge ---- */

/* The last row in [low, high] that starts after no more than `merged` entries of the two. */
KERNEL int64_t row_after(int64_t merged, const int64_t *x_start, const int64_t *y_start,
                         int64_t low, int64_t high)
{
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (x_start[middle] + y_start[middle] <= merged)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* What is left of a row of one term. */
typedef struct {
    const int32_t *next, *end;
} row_rest;

KERNEL row_rest whole_row(const int64_t *start, const int32_t *column, int64_t row)
{
    const row_rest rest = {column + start[row], column + start[row + 1]};
    return rest;
}

KERNEL int32_t next_column(row_rest rest)
{
    return rest.next < rest.end ? *rest.next : INT32_MAX;
}

/* Drops the first `count` of the two rows' merged entries, and then one of Y that has lost its
 * partner. */
KERNEL void skip_merged(int64_t count, row_rest *x, row_rest *y)
{
    int64_t low = count > y->end - y->next ? count - (y->end - y->next) : 0;
    int64_t high = count < x->end - x->next ? count : x->end - x->next;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (x->next[middle] <= y->next[count - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    x->next += low;
    y->next += count - low;
    y->next += low > 0 && x->next[-1] == next_column(*y);
}

KERNEL void merge_piece(item_work p, int64_t rows, const int64_t *restrict x_start,
                        const int32_t *restrict x_column, const int64_t *restrict y_start,
                        const int32_t *restrict y_column, wf_merged_piece *restrict pieces,
                        int64_t *restrict length)
{
    const int64_t first = p * WF_PIECE_SIZE, all = x_start[rows] + y_start[rows];
    const int64_t end = first + WF_PIECE_SIZE < all ? first + WF_PIECE_SIZE : all;
    wf_merged_piece piece = {x_start[rows], y_start[rows], 0, 0};
    if (first < all) {
        int64_t row = row_after(first, x_start, y_start, 0, rows);
        row_rest x = whole_row(x_start, x_column, row), y = whole_row(y_start, y_column, row);
        skip_merged(first - x_start[row] - y_start[row], &x, &y);
        piece.x_first = x.next - x_column;
        piece.y_first = y.next - y_column;
        int left = (int)(end - piece.x_first - piece.y_first);
        for (uint32_t bit = 1; left > 0; bit <<= 1) {
            if (x.next == x.end && y.next == y.end) {
                row++;
                if (x_start[row + 1] + y_start[row + 1] == end - left) /* it is empty */
                    row = row_after(end - left, x_start, y_start, row, rows);
                x.end = x_column + x_start[row + 1];
                y.end = y_column + y_start[row + 1];
            }
            const int32_t of_x = next_column(x), of_y = next_column(y);
            const bool takes_x = of_x <= of_y, takes_y = of_y <= of_x;
            piece.in_x |= takes_x ? bit : 0;
            piece.in_y |= takes_y ? bit : 0;
            x.next += takes_x;
            y.next += takes_y;
            left -= takes_x + takes_y;
        }
    }
    pieces[p] = piece;
    length[p] = count_bits(piece.in_x | piece.in_y);
}

KERNEL void start_united_rows(item_work row, const int64_t *x_start, const int64_t *y_start,
                              const wf_merged_piece *pieces, const int64_t *before, int64_t *start)
{
    const int64_t merged = x_start[row] + y_start[row], p = merged / WF_PIECE_SIZE;
    const wf_merged_piece piece = pieces[p];
    int place = 0;
    for (int step = WF_PIECE_SIZE / 2; step > 0; step /= 2) {
        const uint32_t below = (1U << (place + step)) - 1;
        const int taken = count_bits(piece.in_x & below) + count_bits(piece.in_y & below);
        const bool exists = (piece.in_x | piece.in_y) >> (place + step - 1);
        place += exists && piece.x_first + piece.y_first + taken <= merged ? step : 0;
    }
    start[row] = before[p] + place;
}

/* ---- Passes over a merge, with an item for each bit of each piece ---- */

/* An entry of the sum, and those of the terms that it has. Any may be -1, for none. */
typedef struct {
    int64_t place, x, y;
} merged_entry;

KERNEL merged_entry entry_of_merge(int64_t item, const wf_merged_piece *restrict pieces,
                                   const int64_t *restrict before)
{
    const uint64_t p = (uint64_t)item / WF_PIECE_SIZE, place = (uint64_t)item % WF_PIECE_SIZE;
    const wf_merged_piece piece = pieces[p];
    const int64_t first = before[p];
    const uint32_t bit = 1U << place;
    const merged_entry entry = {
        (piece.in_x | piece.in_y) & bit ? first + (int64_t)place : -1,
        piece.in_x & bit ? piece.x_first + count_bits(piece.in_x & (bit - 1)) : -1,
        piece.in_y & bit ? piece.y_first + count_bits(piece.in_y & (bit - 1)) : -1};
    return entry;
}

KERNEL void unite_columns(strip_work strip, const wf_merged_piece *restrict pieces,
                          const int64_t *restrict before, const int32_t *restrict x_column,
                          const int32_t *restrict y_column, int32_t *restrict column)
{
    int64_t place[STRIP_ITEMS] = {0}; /* so that no load awaits a store */
    int32_t found[STRIP_ITEMS] = {0};
    FOR_STRIP (i, strip) {
        const merged_entry entry = entry_of_merge(i, pieces, before);
        const int32_t *from = entry.x >= 0 ? x_column + entry.x : y_column + entry.y;
        place[slot_of(strip, i)] = entry.place;
        found[slot_of(strip, i)] = entry.place >= 0 ? *from : 0;
    }
    FOR_STRIP (i, strip)
        if (place[slot_of(strip, i)] >= 0)
            column[place[slot_of(strip, i)]] = found[slot_of(strip, i)];
}

/* alpha X + beta Y at an entry. With no X it adds to `value`, and with no Y it adds nothing. Both
 * terms are rounded, so that c A + c A^T is exactly symmetric. */
KERNEL scalar sum_of_terms(merged_entry entry, wf_number alpha, const scalar *restrict x,
                           wf_number beta, const scalar *restrict y, const scalar *value)
{
    const bool has_x = entry.x >= 0, has_y = y && entry.y >= 0;
    const scalar of_x = has_x ? (x ? x : value)[x ? entry.x : entry.place] : (scalar)0;
    const scalar of_y = has_y ? y[entry.y] : (scalar)0;
    return (x && has_x ? plus_product(0, (scalar)from_number(alpha), of_x) : of_x) +
           (has_y ? plus_product(0, (scalar)from_number(beta), of_y) : of_y);
}

KERNEL void add_merged_terms(strip_work strip, const wf_merged_piece *restrict pieces,
                             const int64_t *restrict before, wf_number alpha,
                             const scalar *restrict x, wf_number beta, const scalar *restrict y,
                             scalar *restrict value)
{
    int64_t place[STRIP_ITEMS] = {0};
    scalar sum[STRIP_ITEMS] = {0};
    FOR_STRIP (i, strip) {
        const merged_entry entry = entry_of_merge(i, pieces, before);
        place[slot_of(strip, i)] = entry.place;
        sum[slot_of(strip, i)] = sum_of_terms(entry, alpha, x, beta, y, value);
    }
    FOR_STRIP (i, strip)
        if (place[slot_of(strip, i)] >= 0)
            value[place[slot_of(strip, i)]] = sum[slot_of(strip, i)];
}

/* The same for terms with one pattern, with an item for each entry. */
KERNEL void add_alike_terms(strip_work strip, wf_number alpha, const scalar *restrict x,
                            wf_number beta, const scalar *restrict y, scalar *restrict value)
{
    FOR_STRIP (i, strip) {
        const merged_entry entry = {i, i, i};
        put(strip, 0, value, i, sum_of_terms(entry, alpha, x, beta, y, value));
    }
}
