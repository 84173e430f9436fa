/* The records that these kernels and the host both read. */
#pragma once

#include "../factors/records.h"

/* What the local systems have found. */
typedef struct {
    wf_first bad_row;
    int has_positive; /* a row's size has a positive real part */
} wf_inverse_report;
