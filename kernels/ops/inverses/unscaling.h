/* The way of incomplete factors back to the pattern of their matrix. */
#pragma once

#include "../factors/triangles.h"

/* From D (I + L) (I + U), as elimination.h leaves it, to the entries of D L, D and D U. */
KERNEL void unscale_factors(entry_work entry, const int32_t *column, const int32_t *position,
                            int64_t count, const int64_t *factor_start,
                            const int32_t *factor_column, const scalar *factor_value,
                            const scalar *pivot, scalar *value)
{
    const triangles f = {1, count, factor_start, factor_column};
    const int32_t p = position[entry.row], q = position[column[entry.index]];
    const wide scaled = p == q ? make_wide(1, 0) : (wide)factor_value[find_block(f, p, q).index];
    value[entry.index] = (scalar)(scaled / (wide)pivot[p]);
}
