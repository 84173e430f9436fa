/* Kernels that split a bipartite matrix into red and black rows, and eliminate the red.
 *
 * A lane finds its connected parts by hooking and jumping (Shiloach and Vishkin, 1982). A node's
 * link is twice an ancestor, plus 1 if their colours differ. A label is the same for the first
 * global row that is known to be connected, which is red. */
#pragma once

#include "jacobi.h"
#include "pivots.h"

KERNEL void link_to_first(item_work i, int64_t own, const int64_t *start, const int32_t *column,
                          uint32_t *link)
{
    int64_t entry = i < own ? start[i] : 0;
    const int64_t end = i < own ? start[i + 1] : 0;
    while (entry < end && column[entry] >= own)
        entry++;
    link[i] = entry < end && column[entry] < i ? 2 * (uint32_t)column[entry] + 1 : 2 * (uint32_t)i;
}

/* Earlier nodes have mostly arrived. Each step is stored, so that the jumps of the others double.
 */
KERNEL void jump_to_root(chain_work team, uint32_t *link)
{
    const int64_t i = team.item;
    if (i == IDLE)
        return;
    uint32_t mine = link[i];
    for (uint32_t next; (next = LOAD_FRESH(&link[mine / 2])) / 2 != mine / 2;) {
        mine = next ^ (mine & 1);
        STORE_FRESH(&link[i], mine);
    }
}

/* A conflict is a cycle of odd length. */
KERNEL void hook_roots(item_work i, const int64_t *restrict start, const int32_t *restrict column,
                       uint32_t *link, wf_findings *findings)
{
    const uint32_t mine = link[i];
    for (int64_t entry = start[i]; entry < start[i + 1] && !findings->has_conflict; entry++) {
        const uint32_t its = link[column[entry]] ^ (column[entry] != i);
        if (its / 2 != mine / 2) {
            const uint32_t lower = its < mine ? its : mine, higher = its < mine ? mine : its;
            lower_to(&link[higher / 2], lower ^ (higher & 1));
            raise_flag(&findings->has_changed);
        } else if (its != mine) {
            raise_flag(&findings->has_conflict);
        }
    }
}

/* `heard`, unless NULL, has for each root the least label that other lanes have told of. */
KERNEL int64_t label_of(uint32_t link, int64_t first_own, const wf_first *heard)
{
    const uint64_t own = 2 * (uint64_t)(first_own + link / 2);
    const uint64_t other = heard ? ~heard[link / 2] : UINT64_MAX;
    return (int64_t)((other < own ? other : own) ^ (link & 1));
}

KERNEL void tell_labels(item_work i, const int32_t *index, const uint32_t *link, int64_t first_own,
                        const wf_first *heard, int64_t *sent)
{
    sent[i] = label_of(link[index[i]], first_own, heard);
}

/* A conflict counts only in a round that changes nothing. */
KERNEL void hear_labels(item_work g, const int64_t *label, int64_t own, const uint32_t *link,
                        int64_t first_own, wf_first *heard, wf_findings *findings)
{
    const uint32_t mine = link[own + g];
    const int64_t known = label_of(mine, first_own, heard);
    if (label[g] / 2 < known / 2) {
        note_first(&heard[mine / 2], label[g] ^ (mine & 1));
        raise_flag(&findings->has_changed);
    } else if (label[g] % 2 != known % 2) {
        raise_flag(&findings->has_conflict);
    }
}

KERNEL void mark_black(item_work i, const uint32_t *link, int64_t first_own, const wf_first *heard,
                       int64_t *mark)
{
    mark[i] = label_of(link[i], first_own, heard) % 2;
}

/* A row's place is its number among the black, or the complement of that among the red. Its
 * `number` counts over all lanes. The lengths leave out the diagonal. */
KERNEL void place_colours(item_work i, const int64_t *restrict black_before,
                          const int64_t *restrict start, const int32_t *restrict column,
                          int64_t first_red, int64_t first_black, int32_t *restrict place,
                          int64_t *restrict number, int64_t *restrict red_length,
                          int64_t *restrict black_length)
{
    const bool is_black = black_before[i + 1] > black_before[i];
    const int64_t own = is_black ? black_before[i] : i - black_before[i];
    int64_t length = 0;
    for (int64_t entry = start[i]; entry < start[i + 1]; entry++)
        length += column[entry] != i;
    place[i] = (int32_t)(is_black ? own : ~own);
    number[i] = own + (is_black ? first_black : first_red);
    (is_black ? black_length : red_length)[own] = length;
}

/* The index of an entry off the diagonal in the matrix of its row's colour. Its columns ascend. */
KERNEL int64_t index_in_colour(entry_work entry, int32_t place, bool is_above,
                               const int64_t *red_start, const int64_t *black_start)
{
    const int64_t *start = place < 0 ? red_start + ~place : black_start + place;
    return is_above ? start[1] - (entry.row_end - entry.index)
                    : start[0] + (entry.index - entry.row_begin);
}

KERNEL bool is_above_diagonal(int64_t row, int32_t j, int64_t first_own, int64_t own,
                              const int64_t *ghost)
{
    return global_column(j, first_own, own, ghost) > first_own + row;
}

KERNEL void split_columns(entry_work entry, const int32_t *restrict column, int64_t first_own,
                          int64_t own, const int64_t *restrict ghost, const int32_t *restrict place,
                          const int64_t *restrict red_start, const int64_t *restrict black_start,
                          const int64_t *restrict number, const int64_t *restrict ghost_number,
                          int64_t *restrict red_column, int64_t *restrict black_column)
{
    const int32_t j = column[entry.index], mine = place[entry.row];
    if (j == entry.row)
        return;
    const bool is_above = is_above_diagonal(entry.row, j, first_own, own, ghost);
    (mine < 0 ? red_column
              : black_column)[index_in_colour(entry, mine, is_above, red_start, black_start)] =
        j < own ? number[j] : ghost_number[j - own];
}

/* Red rows are divided by their diagonal entry, and black ones multiplied by `factor`. */
KERNEL void split_values(entry_work entry, const int32_t *restrict column, int64_t first_own,
                         int64_t own, const int64_t *restrict ghost, const int32_t *restrict place,
                         const int64_t *restrict red_start, const int64_t *restrict black_start,
                         const source *restrict value, const source *restrict inverse,
                         double factor, scalar *restrict red_value, scalar *restrict black_value,
                         wf_findings *findings)
{
    const int32_t j = column[entry.index], mine = place[entry.row];
    if (j == entry.row)
        return;
    const bool is_above = is_above_diagonal(entry.row, j, first_own, own, ghost);
    const wide a = (wide)value[entry.index];
    const scalar scaled = (scalar)(mine < 0 ? a * (wide)inverse[entry.row] : a * factor);
    (mine < 0 ? red_value
              : black_value)[index_in_colour(entry, mine, is_above, red_start, black_start)] =
        scaled;
    if (!is_finite((wide)scaled))
        raise_flag(&findings->has_conflict);
}

/* Keeps each diagonal entry, and inverts those of red rows. `inverse` is in the matrix's order. */
KERNEL void invert_red(item_work i, const int64_t *restrict start, const int32_t *restrict column,
                       const source *restrict value, int64_t first_own, int64_t own,
                       const int64_t *restrict ghost, const int32_t *restrict place, double factor,
                       source *restrict inverse, scalar *restrict red_inverse,
                       scalar *restrict black_diagonal, wf_findings *findings)
{
    const wide diagonal = diagonal_entry(i, start, column, value, first_own, own, ghost);
    if (place[i] >= 0) {
        black_diagonal[place[i]] = (scalar)(diagonal * factor);
        return;
    }
    inverse[i] = (source)(make_wide(1, 0) / diagonal);
    red_inverse[~place[i]] = (scalar)(make_wide(1, 0) / (diagonal * factor));
    if (!is_good_pivot(diagonal * factor, diagonal * factor, false))
        raise_flag(&findings->has_conflict);
}

/* Inverts the diagonal of D - F E, for a black row i of F; E's ghost rows have global columns. */
KERNEL void invert_black(item_work i, const int64_t *restrict start, const int32_t *restrict column,
                         const scalar *restrict value, int64_t reds,
                         const int64_t *restrict red_start, const int32_t *restrict red_column,
                         const scalar *restrict red_value, int64_t first_own, int64_t own,
                         const int64_t *restrict ghost, const int64_t *restrict ghost_start,
                         const int64_t *restrict ghost_column, const scalar *restrict ghost_value,
                         wf_elimination how, const scalar *restrict diagonal,
                         scalar *restrict inverse, wf_findings *findings)
{
    wide pivot = (wide)diagonal[i];
    for (int64_t entry = start[i]; entry < start[i + 1] && how.updates != WF_UPDATE_NONE; entry++) {
        const int64_t k = column[entry], g = k - reds;
        const int64_t mirror =
            g < 0 ? find_column(red_column, red_start[k], red_start[k + 1], first_own, own, ghost,
                                (int32_t)i)
                  : find_global(ghost_column, ghost_start[g], ghost_start[g + 1], first_own + i);
        if (mirror >= 0)
            pivot -= (wide)value[entry] * (wide)(g < 0 ? red_value : ghost_value)[mirror];
    }
    inverse[i] = (scalar)(make_wide(1, 0) / pivot);
    if (!is_good_pivot(pivot, is_zero(diagonal[i]) ? pivot : (wide)diagonal[i], how.is_definite))
        raise_flag(&findings->has_conflict);
}

/* red = diag(red_inverse) factor x on the red rows, and black = factor x on the black. */
KERNEL void split_colours(item_work i, const int32_t *restrict place,
                          const scalar *restrict red_inverse, double factor,
                          const scalar *restrict x, scalar *restrict red, scalar *restrict black)
{
    const scalar given = x[i] * (real)factor;
    if (place[i] < 0)
        red[~place[i]] = red_inverse[~place[i]] * given;
    else
        black[place[i]] = given;
}

KERNEL void join_colours(strip_work strip, const int32_t *restrict place,
                         const scalar *restrict red, const scalar *restrict black,
                         scalar *restrict y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i, *(place[i] < 0 ? &red[~place[i]] : &black[place[i]]));
}
