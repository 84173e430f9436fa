/* The records that these kernels and the host both read. */
#pragma once

#include "ops/matrices/records.h"

/* Elements from one row to the next, and from one column to the next. */
typedef struct {
    int64_t row, column;
} wf_strides;

enum {
    WF_COLUMNS_AT_ONCE = 8, /* that one pass over a sparse matrix multiplies */
    WF_THREADS_ACROSS = 4   /* that share them, if they are adjacent in memory */
};

typedef struct {
    wf_first outside;  /* position */
    wf_first repeated; /* index */
} wf_index_report;
