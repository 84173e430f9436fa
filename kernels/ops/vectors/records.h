/* The records that the vectors' kernels and the host both read. */
#pragma once

#include "launch.h"

typedef struct {
    double norm, other_size;
    bool other_is_finite;
} wf_measure;
