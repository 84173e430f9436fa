/* The records that the preconditioners' kernels and the host both read. */
#pragma once

#include "launch.h"

typedef struct {
    wf_first zero; /* row */
    wf_number first_entry;
    int varies;
} wf_diagonal_report;

enum {
    WF_LARGEST_BLOCK = 8,
    WF_LARGEST_SMALL_BLOCK = 4,
    WF_COLOURING_GROUP = 64,     /* consecutive nodes, which are coloured at different times */
    WF_LONGEST_RANKED = 256,     /* entries of a row that is sorted by counting */
    WF_LONGEST_SPARSE_ROW = 4096 /* entries; no one thread walks a longer, dense row */
};

/* What a pass over a pattern has found. */
typedef struct {
    int has_changed, has_conflict;
    uint64_t count;
} wf_findings;

/* The entries of a row that elimination changes. */
typedef enum { WF_UPDATE_ALL, WF_UPDATE_DIAGONAL, WF_UPDATE_NONE } wf_updates;

typedef struct {
    double shift; /* the part of itself that is added to each diagonal entry */
    wf_updates updates;
    bool is_definite; /* a pivot must have the sign of its diagonal entry */
} wf_elimination;

/* Where a row is among the entries of all lanes. */
typedef struct {
    int64_t first_entry, length;
} wf_row_extent;
