/* Aggregates around roots that are three strong connections apart (Bell, Dalton and Olson, SISC 34,
 * 2012). A node is `block` adjacent rows, and each of them holds the node's key and aggregate, so
 * any one of them, own or ghost, stands for it. Keys follow from global numbers, which makes the
 * aggregates the same on any number of lanes.
 *
 * Neighbour k of a node, the strongest first, is neighbour[k nodes + node]. */
#pragma once

#include "search.h"

/* Any other key is the priority of a node that is yet undecided. */
#define NO_ROOT 0U
#define ROOT UINT32_MAX

KERNEL void set_key(uint32_t *key, int block, int64_t node, uint32_t value)
{
    for (int c = 0; c < block; c++)
        key[node * block + c] = value;
}

/* In falling order. A place that is not yet taken has a strength of 0. */
typedef struct {
    float contrary; /* the largest connection of the wrong sign */
    float strength[WF_MOST_NEIGHBOURS];
    int32_t column[WF_MOST_NEIGHBOURS];
} strongest;

/* A GPU visits every place, so that they stay in registers. */
KERNEL void offer(strongest *kept, float threshold, float strength, int32_t column)
{
    kept->contrary = -strength > kept->contrary ? -strength : kept->contrary;
    if (!(strength > threshold * kept->strength[0]))
        return;
    UNROLL_BY(12)
    for (int k = WF_MOST_NEIGHBOURS - 1; k >= 0; k--) {
        if (!(kept->strength[k] < strength)) {
            if (!WF_ON_GPU)
                break;
            continue;
        }
        const int before = k > 0 ? k - 1 : 0;
        const bool moves_down = k > 0 && kept->strength[before] < strength;
        kept->column[k] = moves_down ? kept->column[before] : column;
        kept->strength[k] = moves_down ? kept->strength[before] : strength;
    }
}

/* The near-null vectors, as interpolation.h has them. */
typedef struct {
    int count;
    int64_t own;
    const scalar *of_own, *of_ghost;
} mode_view;

KERNEL const scalar *modes_of(mode_view modes, int64_t column)
{
    return column < modes.own ? modes.of_own + column * modes.count
                              : modes.of_ghost + (column - modes.own) * modes.count;
}

typedef struct {
    double diagonal;  /* its size */
    double dominance; /* over the other entries */
} weighing;

/* A scalar's strong connections are those that oppose its diagonal entry, in the product with the
 * first mode. */
KERNEL weighing rank_entries(strongest *kept, float threshold, int64_t row, const int64_t *start,
                             const int32_t *column, const scalar *value, int64_t first_own,
                             const int64_t *ghost, mode_view modes)
{
    const int64_t begin = start[row];
    const bool is_long = start[row + 1] - begin > WF_LONGEST_SPARSE_ROW;
    const int64_t end = is_long ? begin + WF_LONGEST_SPARSE_ROW : start[row + 1];
    const int64_t at =
        find_column(column, begin, start[row + 1], first_own, modes.own, ghost, (int32_t)row);
    scalar diagonal = at < 0 ? (scalar)0 : value[at];
    if (modes.count)
        diagonal = diagonal * *modes_of(modes, row);
    const scalar against = (scalar)-1 / diagonal;
    double others = 0;
    for (int64_t k = begin; k < end; k++)
        if (column[k] != row) {
            const wide ratio =
                (wide)((modes.count ? value[k] * *modes_of(modes, column[k]) : value[k]) * against);
            others += magnitude(ratio);
            offer(kept, threshold, (float)real_part(ratio), column[k]);
        }
    const weighing found = {magnitude((wide)diagonal), is_long ? 0 : 1 / others};
    return found;
}

/* The same for blocks, by the sums of their diagonals. The node's rows are merged as they go. */
KERNEL weighing rank_blocks(strongest *kept, float threshold, int block, int64_t node,
                            const int64_t *start, const int32_t *column, const scalar *value,
                            int64_t first_own, int64_t own, const int64_t *ghost)
{
    int64_t next[WF_LARGEST_BLOCK];
    double size = 0, others = 0;
    start += node * block;
    for (int c = 0; c < block; c++)
        next[c] = start[c];
    for (;;) {
        int64_t first = INT64_MAX;
        int32_t witness = 0;
        for (int c = 0; c < block; c++)
            if (next[c] < start[c + 1] &&
                global_column(column[next[c]], first_own, own, ghost) < first) {
                witness = column[next[c]];
                first = global_column(witness, first_own, own, ghost);
            }
        if (first == INT64_MAX) {
            const weighing found = {size, size / others};
            return found;
        }
        first -= first % block;
        double trace = 0;
        for (int c = 0; c < block; c++)
            for (; next[c] < start[c + 1]; next[c]++) {
                const int64_t j = global_column(column[next[c]], first_own, own, ghost) - first;
                if (j >= block)
                    break;
                trace += j == c ? magnitude((wide)value[next[c]]) : 0;
            }
        if (first == first_own + node * block) {
            size = trace;
        } else {
            others += trace;
            offer(kept, threshold, (float)trace, witness);
        }
    }
}

/* By the power of 4 that is near `stiffness`, and then by chance. */
KERNEL uint32_t priority_of(int64_t row, float stiffness)
{
    enum { HASH_BITS = 23 };
    uint32_t bits;
    memcpy(&bits, &stiffness, sizeof bits);
    return (bits >> 24 << HASH_BITS | (uint32_t)(scramble((uint64_t)row) >> (64 - HASH_BITS))) + 1;
}

/* Relaxation alone deals with a node whose diagonal dominates, so it joins no aggregate. With a
 * `most` of 0, every node is a root. */
KERNEL void find_neighbours(item_work node, int block, int64_t nodes, const int64_t *start,
                            const int32_t *column, const scalar *value, int64_t first_own,
                            int64_t own, const int64_t *ghost, int modes, const scalar *mode,
                            const scalar *ghost_mode, double threshold, int most,
                            bool favours_stiff, uint8_t *degree, int32_t *neighbour, uint32_t *key,
                            uint32_t *best)
{
    const double most_dominance = 5;
    const mode_view view = {modes, own, mode, ghost_mode};
    strongest kept = {0, {0}, {0}};
    const weighing found = block == 1 ? rank_entries(&kept, (float)threshold, node, start, column,
                                                     value, first_own, ghost, view)
                                      : rank_blocks(&kept, (float)threshold, block, node, start,
                                                    column, value, first_own, own, ghost);
    /* On stretched elements, contrary entries cancel others that look strong. */
    const float least = (float)threshold * kept.strength[0] + kept.contrary / 4;
    int count = 0;
    UNROLL_BY(12)
    for (int k = 0; k < WF_MOST_NEIGHBOURS; k++)
        if (k < most && found.dominance < most_dominance && kept.strength[k] > (k ? least : 0)) {
            neighbour[k * nodes + node] = kept.column[k];
            count++;
        }
    degree[node] = (uint8_t)count;
    const uint32_t priority =
        priority_of(first_own + node * block, favours_stiff ? (float)found.diagonal : 0);
    set_key(key, block, node, most == 0 ? ROOT : count ? priority : NO_ROOT);
    set_key(best, block, node, priority);
}

KERNEL uint32_t largest_around(int64_t node, int block, int64_t nodes, const uint8_t *degree,
                               const int32_t *neighbour, const uint32_t *key,
                               const uint32_t *ghost_key)
{
    const int64_t own = nodes * block;
    const int count = degree[node];
    uint32_t largest = key[node * block];
    UNROLL_BY(4)
    for (int k = 0; k < count; k++) {
        const int32_t j = neighbour[k * nodes + node];
        const uint32_t other = *(j < own ? key + j : ghost_key + (j - own));
        largest = other > largest ? other : largest;
    }
    return largest;
}

/* `best` is the largest key within one connection. Once it is a decided one, it stays. */
KERNEL void spread_keys(item_work node, int block, int64_t nodes, const uint8_t *degree,
                        const int32_t *neighbour, const uint32_t *key, const uint32_t *ghost_key,
                        uint32_t *best)
{
    if (best[node * block] != ROOT && best[node * block] != NO_ROOT)
        set_key(best, block, node,
                largest_around(node, block, nodes, degree, neighbour, key, ghost_key));
}

/* `findings`, if given, hears of a node that stays undecided. */
KERNEL void elect_roots(item_work node, int block, int64_t nodes, const uint8_t *degree,
                        const int32_t *neighbour, const uint32_t *best, const uint32_t *ghost_best,
                        uint32_t *key, wf_findings *findings)
{
    const uint32_t mine = key[node * block];
    if (mine == ROOT || mine == NO_ROOT)
        return;
    const uint32_t largest =
        best[node * block] == ROOT
            ? ROOT
            : largest_around(node, block, nodes, degree, neighbour, best, ghost_best);
    if (largest == ROOT || largest == mine)
        set_key(key, block, node, largest == mine ? ROOT : NO_ROOT);
    else if (findings)
        raise_flag(&findings->has_changed);
}

KERNEL void mark_roots(item_work node, int block, const uint32_t *key, int64_t *mark)
{
    mark[node] = key[node * block] == ROOT;
}

KERNEL void number_roots(item_work node, int block, const int64_t *roots_before, int64_t first_root,
                         int32_t *aggregate)
{
    const bool is_root = roots_before[node + 1] > roots_before[node];
    for (int c = 0; c < block; c++)
        aggregate[node * block + c] =
            is_root ? (int32_t)(first_root + roots_before[node]) : (int32_t)WF_NO_AGGREGATE;
}

KERNEL int32_t aggregate_of(int32_t column, int64_t own, const int32_t *aggregate,
                            const int32_t *ghost_aggregate)
{
    return *(column < own ? aggregate + column : ghost_aggregate + (column - own));
}

/* A node that has no aggregate takes that of its strongest neighbour that has one. */
KERNEL void join_aggregates(item_work node, int block, int64_t nodes, const uint8_t *degree,
                            const int32_t *neighbour, const int32_t *known,
                            const int32_t *ghost_known, int32_t *aggregate)
{
    int32_t found = known[node * block];
    for (int k = 0; k < degree[node] && found == WF_NO_AGGREGATE; k++)
        found = aggregate_of(neighbour[k * nodes + node], nodes * block, known, ghost_known);
    for (int c = 0; c < block; c++)
        aggregate[node * block + c] = found;
}
