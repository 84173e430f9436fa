/* The values of A B on a known pattern, by a team for each row. The columns of one step differ, so
 * the members add to the row's sums without atomics. Each sum takes its terms in the order of A's
 * row, which makes K K^T exactly symmetric. */
#pragma once

#include "rounding.h"
#include "walk.h"

/* Some entries of the row. */
typedef struct {
    int size;
    bool may_miss;   /* the row may have others */
    int32_t *column; /* filled up with INT32_MAX */
    scalar *sum;
    product_run *runs;
    scalar *factor; /* of each run */
} row_window;

KERNEL bool suits_team(int64_t row, const int64_t *a_start, const int64_t *start, int longest)
{
    return start[row + 1] - start[row] <= longest &&
           a_start[row + 1] - a_start[row] <= WF_LONGEST_WALK;
}

KERNEL void list_longer_sums(item_work item, const int32_t *list, const int64_t *a_start,
                             const int64_t *start, int longest, int32_t *left, uint64_t *left_count)
{
    const int64_t row = listed_row(list, item);
    if (!suits_team(row, a_start, start, longest))
        leave_row(row, left, left_count);
}

/* The last place whose column is not above `wanted`, or 0. The size is a constant, so this unrolls
 * into a few instructions a level. Unlike the probes of a hash table, it never diverges. */
KERNEL int place_in_window(row_window window, int32_t wanted)
{
    const int32_t *at = window.column;
    UNROLL_BY(16)
    for (int rest = window.size; rest > 1; rest -= rest / 2)
        at = at[rest / 2] <= wanted ? at + rest / 2 : at;
    return place_in_scratch(window.column, at);
}

KERNEL void add_steps(team_work team, run_walk *walk, const int32_t *b_column,
                      const scalar *b_value, row_window window)
{
    int32_t column[STEPS];
    scalar value[STEPS];
    int run[STEPS], place[STEPS];
    for (int step = 0; step < STEPS; step++) {
        const bool has_entry = take_run_step(team, walk);
        column[step] = has_entry ? b_column[walk->next] : -1;
        value[step] = has_entry ? b_value[walk->next] : (scalar)0;
        run[step] = walk->run;
    }
    for (int step = 0; step < STEPS; step++)
        place[step] = place_in_window(window, column[step]);
    for (int step = 0; step < STEPS; step++) {
        if (window.may_miss ? window.column[place[step]] == column[step] : column[step] >= 0)
            window.sum[place[step]] =
                plus_product(window.sum[place[step]], window.factor[run[step]], value[step]);
        sync_wave();
    }
}

/* Sums the products of `length` entries of A, from `first` on, that fall in the window. */
KERNEL void sum_window(team_work team, factor_patterns in, const scalar *a_value,
                       const scalar *b_value, int64_t first, int length, row_window window)
{
    for (int done = 0; any_in_wave(done < length); done += team.size) {
        run_walk walk = begin_walk(team, in, first + done, length - done, window.runs);
        if (done + team.member < length)
            window.factor[team.member] = a_value[first + done + team.member];
        sync_wave();
        while (any_in_wave(has_steps(&walk)))
            add_steps(team, &walk, in.b_column, b_value, window);
    }
}

/* It skips a row of over `longest` entries. A member clears the sums that it later writes out. */
KERNEL void sum_row(team_work team, factor_patterns in, scalar alpha, const scalar *a_value,
                    const scalar *b_value, const int64_t *start, const int32_t *column,
                    scalar *value, int longest, row_window window)
{
    const int64_t row = team.item == IDLE ? 0 : listed_row(in.list, team.item);
    const int64_t a_first = in.a_start[row];
    const int a_length = (int)(in.a_start[row + 1] - a_first);
    const bool is_mine = team.item != IDLE && suits_team(row, in.a_start, start, longest);
    int64_t first = start[row];
    int left = is_mine ? (int)(start[row + 1] - first) : 0;
    do {
        for (int done = 0; done < window.size; done += team.size) {
            const int i = done + team.member;
            window.column[i] = i < left ? column[first + i] : INT32_MAX;
            window.sum[i] = 0;
        }
        sum_window(team, in, a_value, b_value, a_first, left > 0 ? a_length : 0, window);
        for (int done = 0; done < window.size; done += team.size)
            if (done + team.member < left)
                value[first + done + team.member] =
                    product_of(alpha, window.sum[done + team.member]);
        first += window.size;
        left -= window.size;
    } while (window.may_miss && any_in_wave(left > 0));
}

#define VALUE_PARAMETERS                                                                           \
    FACTOR_PARAMETERS, wf_number alpha, const scalar *restrict a_value,                            \
        const scalar *restrict b_value, const int64_t *restrict start,                             \
        const int32_t *restrict column, scalar *restrict value

#define SUMMING_KERNEL(name, width, size, longest)                                                 \
    typedef struct {                                                                               \
        product_run runs[width];                                                                   \
        scalar factor[width], sum[size];                                                           \
        int32_t column[size];                                                                      \
    } name##_scratch;                                                                              \
    KERNEL void name(team_work team, VALUE_PARAMETERS)                                             \
    {                                                                                              \
        TEAM_SCRATCH(name##_scratch, own, width);                                                  \
        const factor_patterns in = {list, a_start, a_column, b_start, b_column};                   \
        const row_window window = {                                                                \
            size, (int)(longest) > (size), own->column, own->sum, own->runs, own->factor};         \
        sum_row(team, in, (scalar)from_number(alpha), a_value, b_value, start, column, value,      \
                longest, window);                                                                  \
    }

#define LARGEST_WINDOW ((int)(WF_WINDOW_BYTES / (sizeof(scalar) + sizeof(int32_t))) & -WF_WIDE_TEAM)

SUMMING_KERNEL(sum_short_products, WF_NARROW_TEAM, WF_SHORT_SUMS, WF_SHORT_SUMS)
SUMMING_KERNEL(sum_medium_products, WF_WIDE_TEAM, WF_MEDIUM_SUMS, WF_MEDIUM_SUMS)
SUMMING_KERNEL(sum_long_products, WF_WIDE_TEAM, LARGEST_WINDOW, WF_LONG_SUMS)
