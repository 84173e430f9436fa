/* Smoothed aggregation's P = (I - damping D^-1 A) T (Vanek, Mandel and Brezina, Computing 56,
 * 1996).
 *
 * T puts the `modes` near-null vectors, mode[row modes + m], in the columns of each row's
 * aggregate. With no modes, it has a constant for each unknown of a node, and those are not mixed.
 * A row of P draws on a few aggregates, its sources. Its entries of A that lead to any other count
 * as leading to its own, which keeps the modes in the range of P. D is the 1-norm of the row so
 * filtered. */
#pragma once

#include "aggregates.h"

/* A node's own aggregate, and then those that most of its strong neighbours are in. */
KERNEL int choose_sources(int64_t node, int block, int64_t nodes, const uint8_t *degree,
                          const int32_t *neighbour, const int32_t *aggregate,
                          const int32_t *ghost_aggregate, int most, int32_t *sources)
{
    int votes[WF_MOST_NEIGHBOURS + 1], count = 1;
    sources[0] = aggregate[node * block];
    if (sources[0] == WF_NO_AGGREGATE)
        return 0;
    votes[0] = 2 * WF_MOST_NEIGHBOURS;
    for (int k = 0; k < degree[node]; k++) {
        const int32_t other =
            aggregate_of(neighbour[k * nodes + node], nodes * block, aggregate, ghost_aggregate);
        if (other == WF_NO_AGGREGATE)
            continue;
        int s = 0;
        while (s < count && sources[s] != other)
            s++;
        const int raised = s < count ? votes[s] + 1 : 1;
        count += s == count;
        for (; s > 0 && votes[s - 1] < raised; s--) {
            votes[s] = votes[s - 1];
            sources[s] = sources[s - 1];
        }
        votes[s] = raised;
        sources[s] = other;
    }
    return count < most ? count : most;
}

/* Counts the entries of a row or, given `p_column`, writes their global columns. */
KERNEL void list_sources(item_work row, int block, int64_t nodes, const uint8_t *degree,
                         const int32_t *neighbour, const int32_t *aggregate,
                         const int32_t *ghost_aggregate, int most, int modes, int64_t *p_start,
                         int64_t *p_column)
{
    const int64_t node = (int32_t)row / block;
    int32_t sources[WF_MOST_NEIGHBOURS + 1];
    const int count = choose_sources(node, block, nodes, degree, neighbour, aggregate,
                                     ghost_aggregate, most, sources);
    if (!p_column) {
        p_start[row] = (int64_t)count * (modes ? modes : 1);
        return;
    }
    for (int s = 0; s < count; s++) {
        int64_t rank = 0;
        for (int other = 0; other < count; other++)
            rank += sources[other] < sources[s];
        if (!modes)
            p_column[p_start[row] + rank] = (int64_t)sources[s] * block + (row - node * block);
        for (int m = 0; m < modes; m++)
            p_column[p_start[row] + rank * modes + m] = (int64_t)sources[s] * modes + m;
    }
}

typedef struct {
    int count, home;
    int32_t aggregate[WF_MOST_SOURCES];
} row_sources;

/* The source that an entry in this aggregate's columns leads to, or -1. */
KERNEL int find_source(const row_sources *sources, int32_t aggregate)
{
    int found = -1;
    for (int s = 0; s < sources->count; s++)
        found = sources->aggregate[s] == aggregate ? s : found;
    return found;
}

/* The row of T less `step` times that of A T, or where that is not finite, T's alone. */
KERNEL void write_row(const row_sources *sources, int modes, const scalar *mode, wide step,
                      const scalar *sum, scalar *p_value)
{
    const int width = modes ? modes : 1;
    for (int s = 0; s < sources->count; s++)
        for (int m = 0; m < width; m++) {
            const scalar plain = s != sources->home ? (scalar)0 : mode ? mode[m] : (scalar)1;
            const scalar smooth = (scalar)((wide)plain - step * (wide)sum[s * width + m]);
            p_value[s * width + m] = is_finite((wide)smooth) ? smooth : plain;
        }
}

KERNEL void smooth_interpolation(item_work row, int block, const int64_t *start,
                                 const int32_t *column, const scalar *value, int64_t own,
                                 const int64_t *ghost, const int32_t *aggregate,
                                 const int32_t *ghost_aggregate, int modes, const scalar *mode,
                                 const scalar *ghost_mode, double damping, const int64_t *p_start,
                                 const int32_t *p_column, int64_t p_first, int64_t p_own,
                                 const int64_t *p_ghost, scalar *p_value)
{
    const int width = modes ? modes : 1, coarse_block = modes ? modes : block;
    const int64_t first = p_start[row];
    scalar sum[WF_MOST_SOURCES * WF_LARGEST_BLOCK];
    const mode_view view = {modes, own, mode, ghost_mode};
    row_sources sources;
    sources.count = (int)(p_start[row + 1] - first) / width;
    if (sources.count == 0)
        return;
    for (int s = 0; s < sources.count; s++) {
        const int64_t j =
            global_column(p_column[first + (int64_t)s * width], p_first, p_own, p_ghost);
        sources.aggregate[s] = (int32_t)j / coarse_block;
    }
    sources.home = find_source(&sources, aggregate[row]);
    for (int k = 0; k < sources.count * width; k++)
        sum[k] = 0;

    wide diagonal = 0, lumped = 0;
    double norm = 0;
    /* A very long row keeps a diagonal of 0, and so stays plain. */
    const int64_t end = start[row + 1] - start[row] > WF_LONGEST_SPARSE_ROW ? 0 : start[row + 1];
    for (int64_t k = start[row]; k < end; k++) {
        const int32_t j = column[k];
        const bool is_alike =
            block == 1 || (j < own ? j % block : ghost[j - own] % block) == (int32_t)row % block;
        if (!is_alike && !modes)
            continue;
        const int32_t there = aggregate_of(j, own, aggregate, ghost_aggregate);
        int s = find_source(&sources, there);
        if (j == row)
            diagonal = (wide)value[k];
        else if (s < 0 && there != WF_NO_AGGREGATE && is_alike)
            lumped += (wide)value[k];
        else
            norm += modulus((wide)value[k]);
        if (there == WF_NO_AGGREGATE)
            continue;
        s = s < 0 ? sources.home : s;
        if (!modes)
            sum[s] += value[k];
        for (int m = 0; m < modes; m++)
            sum[s * modes + m] += value[k] * modes_of(view, j)[m];
    }

    norm += modulus(diagonal + lumped);
    const wide step = conjugate(diagonal) * (damping / (sqrt(square(diagonal)) * norm));
    write_row(&sources, modes, modes ? modes_of(view, row) : NULL, step, sum, p_value + first);
}

KERNEL wide inner_of_rows(team_work team, const scalar *x, const scalar *y, int64_t length)
{
    wide sum = 0;
    for (int64_t k = team.member; k < length; k += team.size)
        sum += inner(x[k], y[k]);
    return (wide)team_sum(team, (scalar)sum);
}

/* Gram-Schmidt on an aggregate's rows of P^H, which share their pattern. The factors are the
 * modes on the coarse level. A row that depends on those before it becomes 0. */
KERNEL void orthonormalise_rows(team_work team, int modes, const int64_t *start, scalar *value,
                                scalar *mode)
{
    const double least_part = WF_SINGLE ? 1e-8 : 1e-20; /* of the squared length */
    const int64_t first = team.item * modes, length = start[first + 1] - start[first];
    value += start[first];
    mode += first * modes;
    for (int m = 0; m < modes; m++) {
        scalar *row = value + m * length;
        const double before = real_part(inner_of_rows(team, row, row, length));
        for (int other = 0; other < modes; other++) {
            const scalar *earlier = value + other * length;
            wide factor = other <= m ? inner_of_rows(team, earlier, row, length) : (wide)0;
            if (other == m)
                factor = real_part(factor) > least_part * before ? sqrt(real_part(factor)) : 0;
            const double inverse = real_part(factor) > 0 ? 1 / real_part(factor) : 0;
            for (int64_t k = team.member; k < length && other <= m; k += team.size)
                row[k] = (scalar)(other == m ? (wide)row[k] * inverse
                                             : (wide)row[k] - factor * (wide)earlier[k]);
            if (team.member == 0)
                mode[other * modes + m] = (scalar)conjugate(factor);
        }
    }
}
