/* Kernels on up to WF_MOST_SUMS vectors that lie `stride` apart. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* dots[at + k] = v_k^H x */
KERNEL void find_parts(strip_work strip, int count, int64_t stride, const scalar *restrict basis,
                       const scalar *restrict x)
{
    UNROLL_BY(8)
    for (int k = 0; k < WF_MOST_SUMS; k++)
        if (k < count)
            FOR_STRIP (i, strip)
                add_to_sum(strip, k, i, inner(basis[k * stride + i], x[i]));
}

KERNEL void conclude_find_parts(const find_parts_operands *operands, const wf_number *totals)
{
    for (int k = 0; k < operands->count; k++)
        operands->dots[operands->at + k] = totals[k];
}

/* x -= the sum of dots[k] v_k */
KERNEL void remove_parts(strip_work strip, int count, int64_t stride, const scalar *restrict basis,
                         const wf_number *restrict dots, scalar *restrict x)
{
    scalar rest[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        rest[slot_of(strip, i)] = x[i];
    for (int k = 0; k < count; k++) {
        const scalar part = (scalar)from_number(dots[k]);
        FOR_STRIP (i, strip)
            rest[slot_of(strip, i)] -= part * basis[k * stride + i];
    }
    FOR_STRIP (i, strip)
        put(strip, 0, x, i, rest[slot_of(strip, i)]);
}
