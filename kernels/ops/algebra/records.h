/* The records that these kernels and the host both read. */
#pragma once

#include "../matrices/records.h"

/* A global row and column. */
typedef struct {
    int64_t row, column;
} wf_position;

/* Of the keys in transposes.h. */
typedef struct {
    int column_bits, row_bits;
} wf_key_form;
