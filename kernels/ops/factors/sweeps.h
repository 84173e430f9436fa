/* The triangular solves with the factors of elimination.h, each in one launch whatever the order.
 *
 * Forward, y = factor D^-1 r - L y; backward, x = y - U x, and z = x. r and z are in the matrix's
 * order, y and x in that of elimination. On a GPU each value is its own flag, and each sweep marks
 * the other's vector as pending again.
 *
 * Either sweep alone, given r and z but no other vector, solves with one triangle of the matrix. */
#pragma once

#include "operands.h"
#include "shapes.h"

typedef struct {
    bool is_forward;
    int spacing;          /* of the elements of a vector */
    int64_t first, end;   /* positions */
    const int64_t *start; /* of this triangle's rows */
    const int32_t *column, *node;
    const scalar *value, *pivot, *r;
    real factor;
    scalar *unknown, *other, *z;
} sweep_arrays;

enum {
    ENTRIES_AT_ONCE = 4, /* of a GPU's thread, with blocks of 1 */
    MOST_ELEMENTS = WF_LARGEST_BLOCK * WF_LARGEST_BLOCK
};

/* A thread's next few entries. They are loaded before the unknowns that they multiply are ready. */
typedef struct {
    int next; /* in the row, counted from its far end, where the unknowns are the oldest */
    int32_t column[ENTRIES_AT_ONCE];
    scalar a[MOST_ELEMENTS], x[WF_LARGEST_BLOCK];
} batch;

/* The loops below run to the constant `most`, so that they unroll and the batch stays in
 * registers. */
#define FOR_BLOCK(r, b, most) UNROLL_BY(8) for (int r = 0; (r) < (most); (r)++) if ((r) < (b))
#define FOR_BATCH(k, most)                                                                         \
    UNROLL_BY(4) for (int k = 0; (k) < ((most) == 1 ? ENTRIES_AT_ONCE : 1); (k)++)

KERNEL int64_t place_in_vector(const sweep_arrays *s, int b, int64_t node, int row)
{
    return (node * b + row) * s->spacing;
}

KERNEL void load_batch(chain_work team, int b, int most, const sweep_arrays *s, int64_t begin,
                       int length, batch *mine)
{
    FOR_BATCH(k, most)
    {
        const int along = mine->next + k * team.size;
        const int entry = s->is_forward ? along : length - 1 - along;
        const scalar *value = s->value + begin * b * b + entry;
        mine->column[k] = along < length ? s->column[begin + entry] : -1;
        FOR_BLOCK(r, b, most)
        FOR_BLOCK(c, b, most)
        mine->a[k + r * most + c] =
            along < length ? value[(int64_t)(r * b + c) * length] : (scalar)0;
    }
    /* A value in the cache is final unless it is pending. */
    FOR_BATCH(k, most)
    FOR_BLOCK(c, b, most)
    mine->x[k + c] =
        mine->column[k] >= 0 ? s->unknown[place_in_vector(s, b, mine->column[k], c)] : (scalar)0;
}

KERNEL bool poll_batch(int b, int most, const sweep_arrays *s, batch *mine)
{
    bool is_ready = true;
    FOR_BATCH(k, most)
    FOR_BLOCK(c, b, most)
    if (is_pending(mine->x[k + c]))
        mine->x[k + c] = load_fresh(&s->unknown[place_in_vector(s, b, mine->column[k], c)]);
    FOR_BATCH(k, most)
    FOR_BLOCK(c, b, most)
    is_ready &= !is_pending(mine->x[k + c]);
    return is_ready;
}

/* This member's part of the right-hand side. */
KERNEL void begin_row(chain_work team, int b, int most, const sweep_arrays *s, int64_t p,
                      int64_t node, scalar *sum)
{
    FOR_BLOCK(c, b, most)
    {
        if ((c & (team.size - 1)) != team.member)
            continue;
        if (s->r) {
            const scalar given = s->r[place_in_vector(s, b, node, c)] * s->factor;
            FOR_BLOCK(r, b, most)
            sum[r] += s->pivot[(p * b + r) * b + c] * given;
        } else {
            sum[c] = s->other[place_in_vector(s, b, p, c)];
        }
    }
}

KERNEL void end_row(chain_work team, int b, int most, const sweep_arrays *s, int64_t p,
                    int64_t node, const scalar *total)
{
    FOR_BLOCK(r, b, most)
    {
        if ((r & (team.size - 1)) != team.member)
            continue;
        publish(&s->unknown[place_in_vector(s, b, p, r)], total[r]);
        if (s->other)
            set_pending(&s->other[place_in_vector(s, b, p, r)]);
        if (s->z)
            s->z[place_in_vector(s, b, node, r)] = total[r];
    }
}

/* A core finds every unknown ready, and needs no batches. `step` is 1 or -1, a constant. */
KERNEL void subtract_row(int b, int most, const sweep_arrays *s, int64_t begin, int length,
                         int step, scalar *restrict sum)
{
    const int32_t *column = s->column + begin;
    const scalar *value = s->value + begin * b * b;
    for (int64_t entry = step > 0 ? 0 : length - 1, left = length; left > 0;
         left--, entry += step) {
        const scalar *x = &s->unknown[place_in_vector(s, b, column[entry], 0)];
        FOR_BLOCK(r, b, most)
        FOR_BLOCK(c, b, most)
        sum[r] -= value[entry + (int64_t)(r * b + c) * length] * x[(int64_t)c * s->spacing];
    }
}

KERNEL void sweep_row(chain_work team, int b, int most, const sweep_arrays *s)
{
    bool is_done = team.item == IDLE;
    const int64_t p = is_done         ? s->first
                      : s->is_forward ? s->first + team.item
                                      : s->end - 1 - team.item;
    const int64_t begin = s->start[p], node = s->node[p];
    const int length = is_done ? 0 : (int)(s->start[p + 1] - begin);
    scalar sum[WF_LARGEST_BLOCK], total[WF_LARGEST_BLOCK] = {0};
    FOR_BLOCK(r, b, most)
    sum[r] = 0;
    if (!WF_ON_GPU) {
        begin_row(team, b, most, s, p, node, sum);
        if (s->is_forward)
            subtract_row(b, most, s, begin, length, 1, sum);
        else
            subtract_row(b, most, s, begin, length, -1, sum);
        end_row(team, b, most, s, p, node, sum);
        return;
    }
    batch mine;
    mine.next = team.member;
    load_batch(team, b, most, s, begin, length, &mine);
    if (!is_done)
        begin_row(team, b, most, s, p, node, sum);
    do {
        while (mine.next < length && poll_batch(b, most, s, &mine)) {
            FOR_BATCH(k, most)
            FOR_BLOCK(r, b, most)
            FOR_BLOCK(c, b, most)
            sum[r] -= mine.a[k + r * most + c] * mine.x[k + c];
            mine.next += team.size * (most == 1 ? ENTRIES_AT_ONCE : 1);
            if (mine.next < length)
                load_batch(team, b, most, s, begin, length, &mine);
        }
        const bool is_ready = all_in_team(team, mine.next >= length) && !is_done;
        FOR_BLOCK(r, b, most)
        total[r] = sum_in_team(team, sum[r]);
        if (is_ready)
            end_row(team, b, most, s, p, node, total);
        is_done |= is_ready;
    } while (any_in_wave(!is_done));
}

/* The kernels differ in the registers that they need. */
#define SWEEP_PARAMETERS                                                                           \
    bool is_forward, int block, int64_t first, int64_t end, int64_t first_row,                     \
        const int64_t *restrict start, const int32_t *restrict column,                             \
        const int32_t *restrict node, const scalar *restrict value, const scalar *restrict pivot,  \
        double factor, const scalar *restrict r, scalar *unknown, scalar *other, scalar *z
#define SWEEP_ARRAYS                                                                               \
    {                                                                                              \
        is_forward, 1, first, end, start + first_row, column, node, value, pivot, r, (real)factor, \
            unknown, other, z                                                                      \
    }

KERNEL void sweep(chain_work team, SWEEP_PARAMETERS)
{
    const sweep_arrays s = SWEEP_ARRAYS;
    (void)block;
    sweep_row(team, 1, 1, &s);
}

/* For `block` interleaved vectors, with blocks of 1. Neighbouring teams share their row. */
KERNEL void sweep_vectors(chain_work team, SWEEP_PARAMETERS)
{
    sweep_arrays s = SWEEP_ARRAYS;
    const int vector = team.item == IDLE ? 0 : (int)(team.item % block);
    team.item = team.item == IDLE ? team.item : team.item / block;
    s.spacing = block;
    s.r += vector;
    s.unknown += vector;
    s.z += vector;
    sweep_row(team, 1, 1, &s);
}

KERNEL void sweep_small_blocks(chain_work team, SWEEP_PARAMETERS)
{
    const sweep_arrays s = SWEEP_ARRAYS;
    if (block == 2)
        sweep_row(team, 2, 2, &s);
    else if (block == 3)
        sweep_row(team, 3, 3, &s);
    else
        sweep_row(team, WF_LARGEST_SMALL_BLOCK, WF_LARGEST_SMALL_BLOCK, &s);
}

KERNEL void sweep_large_blocks(chain_work team, SWEEP_PARAMETERS)
{
    const sweep_arrays s = SWEEP_ARRAYS;
    sweep_row(team, block, WF_LARGEST_BLOCK, &s);
}

KERNEL void mark_pending(item_work i, scalar *x)
{
    set_pending(&x[i]);
}

/* Between the nodes of a halo and their positions. */
KERNEL void pack_unknowns(item_work i, int block, const int32_t *index, const int32_t *position,
                          const scalar *unknown, scalar *sent)
{
    for (int r = 0; r < block; r++)
        sent[i * block + r] = unknown[(int64_t)position[index[i]] * block + r];
}

KERNEL void unpack_unknowns(item_work g, int block, int64_t own, const int32_t *position,
                            const scalar *ghost, scalar *unknown)
{
    for (int r = 0; r < block; r++)
        publish(&unknown[(int64_t)position[own + g] * block + r], ghost[g * block + r]);
}
