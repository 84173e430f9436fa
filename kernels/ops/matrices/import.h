/* Kernels between the caller's CSR arrays and a lane's. */
#pragma once

#include "columns.h"
#include "operands.h"
#include "shapes.h"

enum { UNNUMBERED_GHOST = -1 };

KERNEL int64_t given_index(wf_index_form form, const char *indices, int64_t i)
{
    const int64_t index = form.wide ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
    return index < form.base ? -1 : index - form.base;
}

/* Item i is start i, up to and including start `rows`. */
KERNEL void import_starts(item_work i, wf_index_form form, const char *given, int64_t rows,
                          int64_t origin, int64_t entries, int64_t *start, wf_import_report *report)
{
    const int64_t begin = given_index(form, given, i) - origin;
    const int64_t end = i < rows ? given_index(form, given, i + 1) - origin : entries;
    start[i] = begin;
    if (begin < 0 || end < begin || (i == 0 && begin != 0) || (i == rows && begin != entries))
        note_first(&report->bad_start, i);
    else
        raise_to(&report->longest_row, (uint64_t)(end - begin));
}

KERNEL void import_entries(entry_work entry, wf_index_form form, const char *restrict given_column,
                           const scalar *restrict given_value, int64_t cols, int64_t first_own,
                           int64_t own, int32_t *restrict column, scalar *restrict value,
                           wf_import_report *restrict report)
{
    const int64_t global = given_index(form, given_column, entry.index);
    const scalar given = given_value[entry.index];
    const bool is_own = global >= first_own && global - first_own < own;
    column[entry.index] = is_own ? (int32_t)(global - first_own) : UNNUMBERED_GHOST;
    value[entry.index] = given;

    if (global < 0 || global >= cols)
        note_first(&report->bad_column, entry.index);
    else if (!is_own)
        fetch_add(&report->ghost_entries, 1);
    if (entry.index > entry.row_begin && given_index(form, given_column, entry.index - 1) >= global)
        raise_flag(&report->unsorted);
    if (is_finite((wide)given))
        raise_to(&report->largest_value, bits_of(magnitude((wide)given)));
    else
        note_first(&report->bad_value, entry.row);
}

/* Lists the ghost entries, in no set order, to be sorted by global column. */
KERNEL void list_ghosts(item_work entry, wf_index_form form, const char *given_column,
                        const int32_t *column, uint64_t *key, int64_t *tag,
                        wf_import_report *report)
{
    if (column[entry] == UNNUMBERED_GHOST) {
        const uint64_t place = fetch_add(&report->ghosts_found, 1);
        key[place] = (uint64_t)given_index(form, given_column, entry);
        tag[place] = entry;
    }
}

KERNEL void number_ghosts(item_work i, const uint64_t *key, const int64_t *tag, const int64_t *rank,
                          int64_t own, int32_t *column, int64_t *ghost)
{
    column[tag[i]] = (int32_t)(own + rank[i]);
    if (rank[i + 1] > rank[i])
        ghost[rank[i]] = (int64_t)key[i];
}

KERNEL void export_columns(item_work entry, const int32_t *column, int64_t first_own, int64_t own,
                           const int64_t *ghost, int64_t *global)
{
    global[entry] = global_column(column[entry], first_own, own, ghost);
}

/* Adding 0 turns -0 into 0, so that equal values hash alike. */
KERNEL uint64_t hash_entry(uint64_t place, wide value)
{
    return scramble(scramble(place + bits_of(real_part(value) + 0.0)) +
                    bits_of(imaginary_part(value) + 0.0));
}

/* Adds the hash of each entry at its place and subtracts it at the mirrored place. The sums over
 * all lanes are 0 for a symmetric matrix, and for any other with a chance of 2^-64. No lane needs
 * another's rows. */
KERNEL void hash_asymmetry(entry_work entry, int64_t first_row, const int32_t *column,
                           int64_t first_own, int64_t own, const int64_t *ghost,
                           const scalar *value, wf_asymmetry *asymmetry)
{
    const uint64_t i = (uint64_t)(first_row + entry.row);
    const uint64_t j = (uint64_t)global_column(column[entry.index], first_own, own, ghost);
    const uint64_t place = scramble(scramble(i + 1) + j), mirror = scramble(scramble(j + 1) + i);
    const wide a = (wide)value[entry.index];
    if (is_zero(value[entry.index]))
        return;
    const uint64_t hash = hash_entry(place, a);
    wf_asymmetry *sum = &asymmetry[entry.row % WF_ASYMMETRY_SUMS];
    fetch_add(&sum->transpose, hash - hash_entry(mirror, a));
    fetch_add(&sum->adjoint, hash - hash_entry(mirror, conjugate(a)));
}
