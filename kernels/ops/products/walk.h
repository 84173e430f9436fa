/* How a team visits the products of one row of A B. Each entry of A's row picks a row of B: a run.
 * The team takes the runs in order, and a run in steps of one entry for each member. */
#pragma once

#include "teams.h"

/* That are taken together. A CPU overlaps them by itself. */
enum { STEPS = WF_ON_GPU ? WF_STEPS_IN_FLIGHT : 1 };

/* Row list[item] is the item's, or with no list, row `item`. */
typedef struct {
    const int32_t *list;
    const int64_t *a_start;
    const int32_t *a_column;
    const int64_t *b_start;
    const int32_t *b_column;
} factor_patterns;

#define FACTOR_PARAMETERS                                                                          \
    const int32_t *restrict list, const int64_t *restrict a_start,                                 \
        const int32_t *restrict a_column, const int64_t *restrict b_start,                         \
        const int32_t *restrict b_column

KERNEL int64_t listed_row(const int32_t *list, int64_t item)
{
    return list ? list[item] : item;
}

/* In no set order, which no result depends on. */
KERNEL void leave_row(int64_t row, int32_t *left, uint64_t *left_count)
{
    left[fetch_add(left_count, 1)] = (int32_t)row;
}

typedef struct __attribute__((aligned(16))) {
    int64_t first;
    int length;
} product_run;

typedef struct {
    const product_run *runs;
    int count, run; /* of `runs`, and the one under way */
    int left;       /* of its entries */
    int64_t next;   /* this member's entry of B */
} run_walk;

/* Each member looks up one run, from A's entry `first` on, of which `count` remain. The wave must
 * sync before the walk. */
KERNEL run_walk begin_walk(team_work team, factor_patterns in, int64_t first, int count,
                           product_run *runs)
{
    if (team.member < count) {
        const int64_t *start = in.b_start + in.a_column[first + team.member];
        const product_run run = {start[0], (int)(start[1] - start[0])};
        runs[team.member] = run;
    }
    const run_walk walk = {runs, count < team.size ? count : team.size, -1, 0, 0};
    return walk;
}

KERNEL bool has_steps(const run_walk *walk)
{
    return walk->left > 0 || walk->run + 1 < walk->count;
}

/* Returns whether this member has an entry in the step, which is then `next`. */
KERNEL bool take_run_step(team_work team, run_walk *walk)
{
    walk->next += team.size;
    if (walk->left <= 0 && walk->run + 1 < walk->count) {
        const product_run run = walk->runs[++walk->run];
        walk->next = run.first + team.member;
        walk->left = run.length;
    }
    const bool has_entry = team.member < walk->left;
    walk->left -= team.size;
    return has_entry;
}
