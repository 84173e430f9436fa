/* Searches in sorted lists and rows. Those named `find` return an index, or -1. */
#pragma once

#include "columns.h"
#include "operands.h"
#include "shapes.h"

KERNEL int find_position(const int32_t *sorted, int count, int32_t wanted)
{
    int low = 0;
    for (int rest = count; rest > 1;) {
        const int half = rest / 2;
        low += sorted[low + half] <= wanted ? half : 0;
        rest -= half;
    }
    return count > 0 && sorted[low] == wanted ? low : -1;
}

/* The first of sorted[begin, end) that is not below `wanted`, or `end`. */
KERNEL int64_t first_not_below(const int64_t *sorted, int64_t begin, int64_t end, int64_t wanted)
{
    while (begin < end) {
        const int64_t middle = (begin + end) / 2;
        if (sorted[middle] < wanted)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

KERNEL int64_t find_global(const int64_t *sorted, int64_t begin, int64_t end, int64_t wanted)
{
    const int64_t found = first_not_below(sorted, begin, end, wanted);
    return found < end && sorted[found] == wanted ? found : -1;
}

/* In a lane's row, whose columns are local but in the order of their global numbers. */
KERNEL int64_t find_global_column(const int32_t *column, int64_t begin, int64_t end,
                                  int64_t first_own, int64_t own, const int64_t *ghost,
                                  int64_t global)
{
    for (int64_t rest = end - begin; rest > 1;) {
        const int64_t half = rest / 2;
        begin += global_column(column[begin + half], first_own, own, ghost) <= global ? half : 0;
        rest -= half;
    }
    return begin < end && global_column(column[begin], first_own, own, ghost) == global ? begin
                                                                                        : -1;
}

KERNEL int64_t find_column(const int32_t *column, int64_t begin, int64_t end, int64_t first_own,
                           int64_t own, const int64_t *ghost, int32_t wanted)
{
    return find_global_column(column, begin, end, first_own, own, ghost,
                              global_column(wanted, first_own, own, ghost));
}

/* ---- In a row whose local columns rise ---- */

/* The row's first entry whose column is not below `wanted`, or its end. */
KERNEL int64_t entry_from(const int64_t *start, const int32_t *column, int64_t row, int32_t wanted)
{
    const int32_t *sorted = column + start[row];
    int low = 0;
    for (int rest = (int)(start[row + 1] - start[row]); rest > 0; rest /= 2)
        low += sorted[low + rest / 2] < wanted ? rest - rest / 2 : 0;
    return start[row] + low;
}

/* The row's entry in that column, or -1. It looks first at `guess`, which may be any number, and
 * then where the entry would be if the columns between the two were all there. */
KERNEL int64_t entry_near(const int64_t *start, const int32_t *column, int64_t row, int32_t wanted,
                          int64_t guess)
{
    const int64_t begin = start[row], end = start[row + 1];
    for (int look = 0; look < 2 && guess >= begin && guess < end; look++) {
        const int32_t gap = wanted - column[guess];
        if (gap == 0)
            return guess;
        guess += gap;
    }
    const int64_t found = entry_from(start, column, row, wanted);
    return found < end && column[found] == wanted ? found : -1;
}
