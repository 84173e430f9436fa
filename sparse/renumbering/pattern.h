/* Where a square matrix has entries, as CSR on the host. */
#pragma once

#include "failure.h"

typedef struct {
    int64_t rows;
    int64_t *start;
    int32_t *column;
} wf_pattern;

/* Empty rows, with room for `entries`. All zero on failure. */
wf_pattern wf_pattern_create(int64_t rows, int64_t entries, wf_failure *failure);

/* The pattern of A + A^T without its diagonal, and without the columns of A from `n` on. A row has
 * each column once, in no special order. All zero on failure. */
wf_pattern wf_symmetrise(int64_t n, const int64_t *start, const int32_t *column,
                         wf_failure *failure);

void wf_pattern_destroy(wf_pattern *pattern);

/* For a loop that is at row order[i], of `count`: asks the cache for the rows that follow. It is
 * always inlined, as GCC drops a call that only prefetches. */
__attribute__((always_inline)) static inline void
wf_prefetch_rows(const wf_pattern *pattern, const int32_t *order, int64_t i, int64_t count)
{
    enum { NEAR = 8, FAR = 16 };
    if (i + FAR < count) {
        __builtin_prefetch(pattern->start + order[i + FAR]);
        __builtin_prefetch(pattern->column + pattern->start[order[i + NEAR]]);
    }
}
