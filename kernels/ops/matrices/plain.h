/* The product straight from CSR, for a matrix that serves too few products to repay an analysis. */
#pragma once

#include "product.h"
#include "shared_row.h"

KERNEL void plain_product(solo_work thread, int shift, const int64_t *restrict start,
                          const int32_t *restrict column, const scalar *restrict value, int64_t own,
                          const scalar *restrict ghost, wf_number alpha, const scalar *restrict x,
                          wf_number beta, const scalar *restrict d, const scalar *v, scalar *y,
                          const scalar *restrict w)
{
    const team_work row = share_row(thread, shift);
    const int width = row.size;
    const int64_t end = start[row.item + 1];
    scalar sum = 0;
    if (ghost) {
        for (int64_t k = start[row.item] + row.member; k < end; k += width)
            sum += value[k] * *(column[k] < own ? x + column[k] : ghost + (column[k] - own));
    } else {
        UNROLL_BY(2)
        for (int64_t k = start[row.item] + row.member; k < end; k += width)
            sum += value[k] * x[column[k]];
    }
    sum = team_sum(row, sum);
    if (row.member == 0)
        y[row.item] = finish_row(row.sums, 0, row.item, sum, alpha, beta, d, v, w);
}

KERNEL void conclude_plain_product(const plain_product_operands *operands, const wf_number *totals)
{
    store_dots(operands->dots, totals);
}
