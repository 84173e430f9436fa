/* Kernels that find a matrix's blocks, and fetch the rows of its ghosts. */
#pragma once

#include "search.h"

/* Whether the matrix consists of full, aligned blocks of this size. */
KERNEL void check_blocks(entry_work entry, const int32_t *restrict column, int64_t first_own,
                         int64_t own, const int64_t *restrict ghost, int block,
                         const int64_t *restrict row_start, wf_findings *restrict findings)
{
    const int64_t global = global_column(column[entry.index], first_own, own, ghost);
    const int64_t length = entry.row_end - entry.row_begin;
    bool fits;
    if ((uint32_t)entry.row % (uint32_t)block != 0)
        fits = entry.row_begin - row_start[entry.row - 1] == length &&
               column[entry.index - length] == column[entry.index];
    else if ((uint32_t)(entry.index - entry.row_begin) % (uint32_t)block != 0)
        fits = global_column(column[entry.index - 1], first_own, own, ghost) + 1 == global;
    else
        fits = global % block == 0 && length % block == 0 &&
               row_start[entry.row + block] - entry.row_begin == block * length;
    if (!fits)
        raise_flag(&findings->has_conflict);
}

KERNEL void start_nodes(item_work node, int block, const int64_t *row_start, int64_t *start)
{
    start[node] = row_start[node * block] / ((int64_t)block * block);
}

KERNEL void link_nodes(entry_work entry, int block, const int32_t *restrict row_column,
                       int32_t *restrict column)
{
    const int64_t corner = (entry.row_begin * (block - 1) + entry.index) * block;
    column[entry.index] = row_column[corner] / block;
}

KERNEL void name_ghost_nodes(item_work g, int block, const int64_t *row_ghost, int64_t *ghost)
{
    ghost[g] = row_ghost[g * block] / block;
}

/* ---- The rows of ghosts: where they are, which entries that makes, and their columns ---- */

KERNEL void describe_rows(item_work i, const int32_t *index, const int64_t *start,
                          int64_t first_entry, wf_row_extent *sent)
{
    const wf_row_extent row = {first_entry + start[index[i]],
                               start[index[i] + 1] - start[index[i]]};
    sent[i] = row;
}

KERNEL void measure_ghost_rows(item_work g, const wf_row_extent *row, int64_t *length)
{
    length[g] = row[g].length;
}

KERNEL void list_ghost_entries(entry_work entry, const wf_row_extent *row, int64_t *wanted)
{
    wanted[entry.index] = row[entry.row].first_entry + entry.index - entry.row_begin;
}

KERNEL void pack_columns(item_work i, const int32_t *index, const int32_t *column,
                         int64_t first_own, int64_t own, const int64_t *ghost, int64_t *sent)
{
    sent[i] = global_column(column[index[i]], first_own, own, ghost);
}

/* A column that this lane does not use becomes -1. */
KERNEL void look_up_columns(item_work entry, const int64_t *global, int64_t first_own, int64_t own,
                            const int64_t *ghost, int64_t ghosts, int32_t *column)
{
    const int64_t mine = global[entry] - first_own;
    const int64_t g = find_global(ghost, 0, ghosts, global[entry]);
    column[entry] = (int32_t)(mine >= 0 && mine < own ? mine : g >= 0 ? own + g : -1);
}
