/* The records that these kernels and the host both read. */
#pragma once

#include "ops/matrices/records.h"

/* Elements from one row to the next, and from one column to the next. */
typedef struct {
    int64_t row, column;
} wf_strides;

enum {
    WF_COLUMNS_AT_ONCE = 8, /* that one pass over a sparse matrix multiplies */
    WF_THREADS_ACROSS = 4,  /* that share them, if they are adjacent in memory */
    WF_CUT_SIZE = 64        /* entries in each cut of a long row, but its last */
};

/* A row with more entries than one cut has. */
typedef struct {
    int64_t first_cut;
    int32_t row, cuts;
} wf_long_row;

typedef struct {
    uint64_t rows, cuts;
} wf_long_row_count;

typedef struct {
    wf_first outside;  /* position */
    wf_first repeated; /* index */
} wf_index_report;
