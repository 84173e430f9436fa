/* Searches in a row whose columns rise. */
#pragma once

#include "operands.h"
#include "shapes.h"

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
