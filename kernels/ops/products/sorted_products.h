/* The rows of A B that no team can hold: expand, sort and compress (Bell, Dalton and Olson, 2012).
 *
 * The entries of the listed rows of A are numbered by `entry_start`, and their products by
 * `run_start`. A product's key is its row's place in the list << shift | its column. Its tag is its
 * place in A's row << 32 | its place in B's. */
#pragma once

#include "row_values.h"
#include "search.h"

KERNEL void count_listed_entries(item_work i, const int32_t *list, const int64_t *a_start,
                                 int64_t *length)
{
    length[i] = a_start[list[i] + 1] - a_start[list[i]];
}

KERNEL void count_listed_products(entry_work entry, const int32_t *list, const int64_t *a_start,
                                  const int32_t *a_column, const int64_t *b_start, int64_t *length)
{
    const int32_t k = a_column[a_start[list[entry.row]] + entry.index - entry.row_begin];
    length[entry.index] = b_start[k + 1] - b_start[k];
}

/* A batch starts with the first row whose products start at batch * size or later. */
KERNEL void cut_product_batches(item_work batch, int64_t rows, const int64_t *entry_start,
                                const int64_t *run_start, int64_t size, int64_t *cut)
{
    const int64_t entry = first_not_below(run_start, 0, entry_start[rows], batch * size);
    cut[batch] = run_start[entry_start[first_not_below(entry_start, 0, rows, entry)]];
}

KERNEL void key_products(item_work item, FACTOR_PARAMETERS, int64_t rows,
                         const int64_t *entry_start, const int64_t *run_start, int64_t first,
                         int shift, uint64_t *key, int64_t *tag)
{
    const int64_t entry = first_not_below(run_start, 0, entry_start[rows], first + item + 1) - 1;
    const int64_t i = first_not_below(entry_start, 0, rows, entry + 1) - 1;
    const int64_t in_a = entry - entry_start[i], in_b = first + item - run_start[entry];
    const int32_t column = b_column[b_start[a_column[a_start[list[i]] + in_a]] + in_b];
    key[item] = (uint64_t)i << shift | (uint64_t)column;
    tag[item] = in_a << 32 | in_b;
}

KERNEL int32_t column_of_key(uint64_t key, int shift)
{
    return (int32_t)(key & (((uint64_t)1 << shift) - 1));
}

/* With no `column`, it writes the rows' lengths to `start`. */
KERNEL void place_sorted_products(item_work item, const int32_t *list, const int64_t *entry_start,
                                  const int64_t *run_start, int64_t first, int shift,
                                  const uint64_t *key, const int64_t *rank, int64_t *start,
                                  int32_t *column)
{
    const int64_t i = (int64_t)(key[item] >> shift);
    const int64_t place = rank[item] - rank[run_start[entry_start[i]] - first];
    if (column && rank[item + 1] > rank[item])
        column[start[list[i]] + place] = column_of_key(key[item], shift);
    if (!column && first + item + 1 == run_start[entry_start[i + 1]])
        start[list[i]] = place + 1;
}

/* Adds up the products from `first` on that have its key, which the sort has left in order. */
KERNEL scalar add_products(scalar sum, int64_t first, int64_t end, factor_patterns in,
                           const scalar *a_value, const scalar *b_value, int shift,
                           const uint64_t *key, const int64_t *tag)
{
    const int64_t row_begin = in.a_start[in.list[key[first] >> shift]];
    for (int64_t next = first; next < end && key[next] == key[first]; next++) {
        const int64_t entry = row_begin + (tag[next] >> 32);
        sum = plus_product(sum, a_value[entry],
                           b_value[in.b_start[in.a_column[entry]] + (tag[next] & UINT32_MAX)]);
    }
    return sum;
}

/* A sum that is too long for one thread is cut into segments, counted from its first product, and a
 * rest that is never empty. Such sums come only from rows that no team walks, so K K^T is still
 * exactly symmetric. */
enum { SEGMENT = WF_LONGEST_WALK };

KERNEL bool starts_segment(int64_t item, int64_t count, const uint64_t *key)
{
    return item + SEGMENT < count && key[item + SEGMENT] == key[item];
}

/* At most one segment starts in each aligned window of that size, and it covers the window's end.
 */
KERNEL void sum_product_segments(item_work window, FACTOR_PARAMETERS, const scalar *a_value,
                                 const scalar *b_value, int64_t count, int shift,
                                 const uint64_t *key, const int64_t *tag, scalar *segment_sum)
{
    const factor_patterns in = {list, a_start, a_column, b_start, b_column};
    const int64_t last = (window + 1) * SEGMENT - 1;
    if (last >= count)
        return;
    const int64_t begin = first_not_below((const int64_t *)key, 0, last, (int64_t)key[last]);
    const int64_t first = last - (last - begin) % SEGMENT;
    if (starts_segment(first, count, key))
        segment_sum[window] =
            add_products((scalar)0, first, first + SEGMENT, in, a_value, b_value, shift, key, tag);
}

/* The first of equal keys makes their entry. `segment_sum` is NULL if no sum can have segments. */
KERNEL void sum_sorted_products(item_work item, VALUE_PARAMETERS, int64_t count, int shift,
                                const uint64_t *key, const int64_t *tag, const scalar *segment_sum)
{
    const factor_patterns in = {list, a_start, a_column, b_start, b_column};
    if (item > 0 && key[item - 1] == key[item])
        return;
    scalar sum = 0;
    int64_t rest = item;
    for (; segment_sum && starts_segment(rest, count, key); rest += SEGMENT)
        sum += segment_sum[rest / SEGMENT];
    sum = add_products(sum, rest, count, in, a_value, b_value, shift, key, tag);
    const int32_t row = list[key[item] >> shift];
    const int place = find_position(column + start[row], (int)(start[row + 1] - start[row]),
                                    column_of_key(key[item], shift));
    value[start[row] + place] = product_of((scalar)from_number(alpha), sum);
}
