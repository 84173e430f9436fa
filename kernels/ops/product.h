/* What the storage formats share: which entries a main format takes, and how a product ends.
 *
 * A main format takes the entries in a lane's own columns of the rows with at most `longest`
 * entries; the format of diagonals takes only those on its diagonals. The rest is the remainder.
 *
 * A product is y = alpha A x + beta y. Given w, it also finds the dots w^H y and y^H y. */
#pragma once

#include "operands.h"
#include "shapes.h"

enum { DOT_WITH_W, DOT_WITH_Y };

KERNEL bool is_long(entry_work entry, int longest)
{
    return entry.row_end - entry.row_begin > longest;
}

/* The index of the diagonal with this offset, or -1. Full rows find theirs at `guess`. */
KERNEL int find_diagonal(const wf_diagonal_survey *survey, int count, int64_t offset, int64_t guess)
{
    if (guess < count && survey[guess].offset == offset)
        return (int)guess;
    int low = 0, high = count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (survey[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && survey[low].offset == offset ? low : -1;
}

KERNEL void store_product(wide *sums, int64_t slot, int64_t i, scalar sum, wf_number alpha,
                          wf_number beta, scalar *restrict y, const scalar *restrict w)
{
    scalar result = (scalar)from_number(alpha) * sum;
    if (beta.re != 0 || beta.im != 0)
        result += (scalar)from_number(beta) * y[i];
    y[i] = result;
    if (w) {
        *sum_at(sums, DOT_WITH_W, slot) += inner(w[i], result);
        *sum_at(sums, DOT_WITH_Y, slot) += square((wide)result);
    }
}

KERNEL void store_dots(wf_number *dots, const wf_number *totals)
{
    dots[DOT_WITH_W] = totals[DOT_WITH_W];
    dots[DOT_WITH_Y] = totals[DOT_WITH_Y];
}
