/* Where a square matrix has entries, as CSR on the host. */
#pragma once

#include "failure.h"

typedef struct {
    int64_t rows;
    int64_t *start;
    int32_t *column;
} wf_pattern;

/* The pattern of A + A^T without its diagonal, and without the columns of A from `n` on. A row has
 * each column once, in no special order. All zero on failure. */
wf_pattern wf_symmetrise(int64_t n, const int64_t *start, const int32_t *column,
                         wf_failure *failure);

void wf_pattern_destroy(wf_pattern *pattern);
