/* Kernels that turn entries in any order into sorted CSR.
 *
 * An entry's key is row << shift | column, and its tag is its place in the caller's arrays. After
 * the sort, the rank of a key counts the distinct keys before it. */
#pragma once

#include "import.h"

KERNEL void key_coo(item_work entry, wf_index_form form, const char *given_row,
                    const char *given_column, int64_t rows, int64_t cols, int shift, uint64_t *key,
                    int64_t *tag, wf_import_report *report)
{
    const int64_t row = given_index(form, given_row, entry);
    const int64_t column = given_index(form, given_column, entry);
    if (row < 0 || row >= rows)
        note_first(&report->bad_row, entry);
    if (column < 0 || column >= cols)
        note_first(&report->bad_column, entry);
    key[entry] = (uint64_t)row << shift | (uint64_t)column;
    tag[entry] = entry;
}

KERNEL void key_csr(entry_work entry, wf_index_form form, const char *given_column, int shift,
                    uint64_t *key, int64_t *tag)
{
    const int64_t column = given_index(form, given_column, entry.index);
    key[entry.index] = (uint64_t)entry.row << shift | (uint64_t)column;
    tag[entry.index] = entry.index;
}

/* Marks the last of each run of equal keys; a scan of the marks gives the ranks. */
KERNEL void mark_distinct(item_work i, int64_t count, const uint64_t *key, int64_t *mark)
{
    mark[i] = i + 1 == count || (i < count && key[i + 1] != key[i]);
}

/* The first of a run adds up the run, in the caller's order. */
KERNEL void merge_duplicates(item_work i, int64_t count, const uint64_t *key, const int64_t *tag,
                             const int64_t *rank, int shift, const scalar *given_value,
                             int64_t *column, scalar *value)
{
    if (i > 0 && key[i - 1] == key[i])
        return;
    wide sum = (wide)given_value[tag[i]];
    for (int64_t next = i + 1; next < count && key[next] == key[i]; next++)
        sum += (wide)given_value[tag[next]];
    column[rank[i]] = (int64_t)(key[i] & (((uint64_t)1 << shift) - 1));
    value[rank[i]] = (scalar)sum;
}

KERNEL void find_starts(item_work row, int64_t count, const uint64_t *key, const int64_t *rank,
                        int shift, int64_t *start)
{
    int64_t low = 0, high = count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if ((int64_t)(key[middle] >> shift) < row)
            low = middle + 1;
        else
            high = middle;
    }
    start[row] = rank[low];
}
