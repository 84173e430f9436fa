/* Kernels that order the nodes for a factorisation.
 *
 * A node's key is its phase, then whether it is the lane's own, then its stage. Lanes exchange
 * their ghosts between phases. Within a phase, a node depends only on earlier stages. */
#pragma once

#include "search.h"

/* ---- Phases ---- */

/* A node that is in the phase of a later lane's node moves on. So does, if `yields_to_earlier`, one
 * that an earlier lane's node has failed to see. */
KERNEL void separate_phases(item_work i, const int64_t *start, const int32_t *column,
                            int64_t first_own, int64_t own, const int64_t *ghost,
                            const int32_t *ghost_phase, bool yields_to_earlier, int32_t *phase,
                            wf_findings *findings)
{
    bool meets_earlier = false, meets_later = false;
    for (int64_t entry = start[i]; entry < start[i + 1]; entry++) {
        const int64_t g = column[entry] - own;
        if (g >= 0 && ghost_phase[g] == phase[i])
            *(ghost[g] < first_own ? &meets_earlier : &meets_later) = true;
    }
    if (meets_earlier)
        raise_flag(&findings->has_conflict);
    if (meets_later || (meets_earlier && yields_to_earlier)) {
        raise_flag(&findings->has_changed);
        phase[i]++;
    }
}

KERNEL void copy_indices(item_work i, const int32_t *x, int32_t *y)
{
    y[i] = x[i];
}

KERNEL void number_phases(item_work i, int64_t lane, int32_t *phase)
{
    phase[i] = (int32_t)lane;
}

/* ---- Stages. Each is stored plus one, so that 0 means that it is not yet known. ---- */

/* Each group is rotated at random, and its members are coloured in turn with those of all other
 * groups. That is as parallel as a random order (Jones and Plassmann, 1993), and needs no sort. */
KERNEL uint32_t rotation_of(uint32_t group)
{
    group *= 0x9e3779b1U;
    return (group ^ group >> 15) * 0x85ebca6bU >> 26;
}

KERNEL uint32_t turn_of(uint32_t node)
{
    return (node + rotation_of(node / WF_COLOURING_GROUP)) % WF_COLOURING_GROUP;
}

typedef struct {
    int64_t next, end;
    uint64_t taken; /* the stages up to 64 of the neighbours that went before */
    int32_t latest;
} neighbour_scan;

/* Goes on as far as the stages are known; returns whether that is the end. */
KERNEL bool scan_neighbours(neighbour_scan *scan, int64_t i, bool by_colour, int64_t own,
                            const int32_t *restrict column, const int32_t *stage)
{
    const uint32_t turn = by_colour ? turn_of((uint32_t)i) : 0;
    for (; scan->next < scan->end; scan->next++) {
        const int32_t j = column[scan->next];
        const uint32_t its_turn = by_colour ? turn_of((uint32_t)j) : 0;
        if (j >= own || its_turn > turn || (its_turn == turn && j >= i))
            continue;
        const int32_t its_stage = LOAD_FRESH(&stage[j]);
        if (its_stage == 0)
            return false;
        scan->taken |= its_stage <= 64 ? (uint64_t)1 << (its_stage - 1) : 0;
        scan->latest = its_stage > scan->latest ? its_stage : scan->latest;
    }
    return true;
}

/* A node's stage is the first colour that its neighbours leave or, keeping the given order, the
 * level after theirs. `other_start` and `other_column` may list more neighbours.
 *
 * Dense rows look at no neighbour, and have a colour of their own: the first, or else the 64th. */
KERNEL void find_stages(chain_work team, bool by_colour, bool dense_first, int64_t own,
                        const int64_t *start, const int32_t *column, const int64_t *other_start,
                        const int32_t *other_column, int32_t *stage, wf_findings *findings)
{
    const uint32_t groups = (uint32_t)((own + WF_COLOURING_GROUP - 1) / WF_COLOURING_GROUP);
    int64_t i = team.item;
    if (by_colour && i != IDLE) {
        const uint32_t group = (uint32_t)i % groups, turn = (uint32_t)i / groups;
        i = group * WF_COLOURING_GROUP + (turn - rotation_of(group)) % WF_COLOURING_GROUP;
    }
    bool is_done = i == IDLE || i >= own;
    neighbour_scan mine = {is_done ? 0 : start[i], is_done ? 0 : start[i + 1], 0, 0};
    if (by_colour && mine.end - mine.next > WF_LONGEST_SPARSE_ROW) {
        mine.next = mine.end;
        mine.latest = dense_first ? 0 : 63;
        mine.taken = ((uint64_t)1 << mine.latest) - 1;
    } else if (by_colour) {
        mine.taken = mine.latest = 1;
    }
    neighbour_scan other = {0, 0, 0, 0};
    if (other_start && !is_done) {
        other.next = other_start[i];
        other.end = other_start[i + 1];
    }
    do {
        if (!is_done && scan_neighbours(&mine, i, by_colour, own, column, stage) &&
            scan_neighbours(&other, i, by_colour, own, other_column, stage)) {
            const int32_t latest = mine.latest > other.latest ? mine.latest : other.latest;
            const uint64_t taken = mine.taken | other.taken;
            int32_t found = by_colour && ~taken ? 1 : latest + 1;
            while (found <= latest && taken >> (found - 1) & 1)
                found++;
            STORE_FRESH(&stage[i], found);
            raise_to(&findings->count, (uint64_t)found);
            is_done = true;
        }
    } while (any_in_wave(!is_done));
}

/* In an unsymmetric pattern, a node may not have seen an earlier one that depends on it. These
 * three find such a case, and list for each node the earlier ones in whose rows it stands. */
KERNEL void check_levels(entry_work entry, const int32_t *restrict column, int64_t own,
                         const int32_t *restrict stage, wf_findings *restrict findings)
{
    const int32_t j = column[entry.index];
    if (j > entry.row && j < own && stage[j] <= stage[entry.row])
        raise_flag(&findings->has_conflict);
}

KERNEL void count_above(entry_work entry, const int32_t *column, int64_t own, int64_t *count)
{
    if (column[entry.index] > entry.row && column[entry.index] < own)
        fetch_add((uint64_t *)&count[column[entry.index]], 1);
}

KERNEL void list_above(entry_work entry, const int32_t *column, int64_t own,
                       const int64_t *above_start, uint64_t *listed, int32_t *above)
{
    const int32_t j = column[entry.index];
    if (j > entry.row && j < own)
        above[above_start[j] + (int64_t)fetch_add(&listed[j], 1)] = (int32_t)entry.row;
}

/* ---- Positions ---- */

/* No `phase` or no `stage` stands for zeros. */
KERNEL void key_nodes(item_work i, int64_t own, int stage_bits, const int32_t *phase,
                      const int32_t *stage, uint64_t *key, int64_t *tag)
{
    const uint64_t run = 2 * (uint64_t)(phase ? phase[i] : 0) + (i < own);
    key[i] = run << stage_bits | (uint64_t)(stage ? stage[i] - 1 : 0);
    tag[i] = i;
}

KERNEL void place_nodes(item_work p, const int64_t *tag, int32_t *node, int32_t *position)
{
    node[p] = (int32_t)tag[p];
    position[tag[p]] = (int32_t)p;
}

/* Run 2 f holds the ghosts of phase f, and run 2 f + 1 the lane's own nodes. */
KERNEL void find_runs(item_work run, int64_t count, int stage_bits, const uint64_t *key,
                      int64_t *run_start)
{
    run_start[run] = first_not_below((const int64_t *)key, 0, count, run << stage_bits);
}
