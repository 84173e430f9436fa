/* The records that the preconditioners' kernels and the host both read. */
#pragma once

#include "launch.h"

typedef struct {
    wf_first zero; /* row */
    wf_number first_entry;
    int varies;
} wf_diagonal_report;
