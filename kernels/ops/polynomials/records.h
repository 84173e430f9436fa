/* The records that these kernels and the host both read. */
#pragma once

#include "../factors/records.h"

/* Two bounds on the eigenvalues, as the bits of doubles, which are ordered as their values are. */
typedef struct {
    uint64_t plain, balanced;
} wf_eigenvalue_bounds;
