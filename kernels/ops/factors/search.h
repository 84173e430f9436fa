/* Searches in the sorted rows of a pattern. Each returns an index, or -1. */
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
KERNEL int64_t find_column(const int32_t *column, int64_t begin, int64_t end, int64_t first_own,
                           int64_t own, const int64_t *ghost, int32_t wanted)
{
    const int64_t global = global_column(wanted, first_own, own, ghost);
    for (int64_t rest = end - begin; rest > 1;) {
        const int64_t half = rest / 2;
        begin += global_column(column[begin + half], first_own, own, ghost) <= global ? half : 0;
        rest -= half;
    }
    return begin < end && column[begin] == wanted ? begin : -1;
}
