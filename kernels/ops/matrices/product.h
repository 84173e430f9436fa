/* What the storage formats share: which entries a main format takes, and how a product ends.
 *
 * A main format takes the entries in a lane's own columns of the rows with at most `longest`
 * entries; the format of diagonals takes only those on its diagonals. The rest is the remainder.
 *
 * A product is y = alpha A x + beta diag(d) v, as wf_product says. Given w, it also finds the dots
 * w^H y and y^H y. */
#pragma once

#include "operands.h"
#include "shapes.h"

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

/* The new y[i], given row i of A x. `v` may be y, and is NULL if beta is 0. */
KERNEL scalar finish_row(wide *sums, int64_t slot, int64_t i, scalar sum, wf_number alpha,
                         wf_number beta, const scalar *restrict d, const scalar *v,
                         const scalar *restrict w)
{
    const scalar old = v ? v[i] : (scalar)0;
    const scalar weight = d ? d[i] * (scalar)from_number(beta) : (scalar)from_number(beta);
    const scalar other = w ? w[i] : (scalar)0;
    const scalar result = (scalar)from_number(alpha) * sum + weight * old;
    if (WF_ON_GPU || w) { /* a branch would keep a GPU's loads apart */
        *sum_at(sums, DOT_WITH_W, slot) += inner(other, result);
        *sum_at(sums, DOT_WITH_Y, slot) += square((wide)result);
    }
    return result;
}

KERNEL void store_dots(wf_number *dots, const wf_number *totals)
{
    dots[DOT_WITH_W] = totals[DOT_WITH_W];
    dots[DOT_WITH_Y] = totals[DOT_WITH_Y];
}
