/* Kernels that write a lane's rows in the caller's formats. They only move values, which they see
 * as so many `words`. Outputs that are NULL are left out. */
#pragma once

#include "../matrices/values.h"

KERNEL void move_value(int words, const uint32_t *given, int64_t from, uint32_t *value, int64_t to)
{
    for (int word = 0; word < words; word++)
        value[to * words + word] = given[from * words + word];
}

KERNEL void export_starts(item_work i, const int64_t *start, int64_t before, wf_index_form form,
                          char *exported)
{
    set_index(form, exported, i, before + start[i] + form.base);
}

KERNEL void export_indices(entry_work entry, int64_t first_row, const int32_t *column,
                           int64_t first_own, int64_t own, const int64_t *ghost, wf_index_form form,
                           char *to_row, char *to_column)
{
    if (to_row)
        set_index(form, to_row, entry.index, first_row + entry.row + form.base);
    if (to_column)
        set_index(form, to_column, entry.index,
                  global_column(column[entry.index], first_own, own, ghost) + form.base);
}

/* Zeros in lines of `length` values, which start `stride` apart. */
KERNEL void clear_lines(item_work i, int64_t length, int64_t stride, int words, uint32_t *value)
{
    const int64_t place = length == stride ? i : i / length * stride + i % length;
    for (int word = 0; word < words; word++)
        value[place * words + word] = 0;
}

KERNEL void export_dense(entry_work entry, const int32_t *column, int64_t first_own, int64_t own,
                         const int64_t *ghost, bool by_rows, int64_t stride, int words,
                         const uint32_t *given, uint32_t *value)
{
    const int64_t i = entry.row, j = global_column(column[entry.index], first_own, own, ghost);
    move_value(words, given, entry.index, value, by_rows ? i * stride + j : i + j * stride);
}

/* The key names the entry's block, as in ../matrices/sorting.h. The tag holds its index, and its
 * place in the block. */
KERNEL void key_by_block(entry_work entry, const int32_t *column, int64_t first_own, int64_t own,
                         const int64_t *ghost, int64_t size, int shift, uint64_t *key, int64_t *tag)
{
    const int64_t i = entry.row, j = global_column(column[entry.index], first_own, own, ghost);
    key[entry.index] = (uint64_t)(i / size) << shift | (uint64_t)(j / size);
    tag[entry.index] = (entry.index * size + i % size) * size + j % size;
}

KERNEL void export_blocks(item_work i, const uint64_t *key, const int64_t *tag, const int64_t *rank,
                          int64_t area, int shift, wf_index_form form, char *to_column, int words,
                          const uint32_t *given, uint32_t *value)
{
    if (to_column && rank[i + 1] > rank[i])
        set_index(form, to_column, rank[i],
                  (int64_t)(key[i] & (((uint64_t)1 << shift) - 1)) + form.base);
    if (value)
        move_value(words, given, tag[i] / area, value, rank[i] * area + tag[i] % area);
}
