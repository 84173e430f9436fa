/* The records that the matrices' kernels and the host both read. */
#pragma once

#include "launch.h"

/* ---- Assembly ---- */

/* The caller's indices are 32 or 64 bits wide, and count from 0 or 1. */
typedef struct {
    bool wide;
    int base;
} wf_index_form;

typedef struct {
    wf_first bad_start;                   /* row */
    wf_first bad_row, bad_column;         /* entry */
    wf_first bad_value;                   /* row */
    uint64_t longest_row;                 /* entries */
    uint64_t largest_value;               /* the bits of a double */
    uint64_t ghost_entries, ghosts_found; /* entries in other lanes' columns */
    int unsorted;
} wf_import_report;

/* Sums in which each entry cancels its mirror image. Rows take turns over many of them, so that
 * atomic additions do not queue at one address. */
enum { WF_ASYMMETRY_SUMS = 256 };
typedef struct {
    uint64_t transpose, adjoint;
} wf_asymmetry;

/* ---- Storage formats ---- */

enum {
    WF_MAX_DIAGONALS = 128,
    WF_NO_OFFSET = INT32_MIN,
    WF_MASK_BITS = 8,      /* constant diagonals that share a byte of each row's mask */
    WF_LONGEST_ROW = 255,  /* in a main format, which keeps lengths in a byte */
    WF_SEGMENT_SIZE = 256, /* entries of a long row that are summed as one piece */
};

/* A diagonal as the analysis sees it. */
typedef struct {
    int32_t offset;   /* column - row */
    int32_t witness;  /* a row that has an entry on it */
    int32_t opposite; /* for a lower diagonal, the index of the upper one facing it; else -1 */
    int varies, differs_from_opposite, differs_from_conjugate;
} wf_diagonal_survey;

/* A diagonal as the product reads it. Row i has value[start + i] on a stored diagonal, and
 * value[start] or nothing, as the row's mask says, on a constant one. */
typedef struct {
    int64_t start;
    int32_t offset;
    int16_t surveyed;          /* its index in the survey */
    bool borrowed, conjugated; /* it shares its opposite's values, or their conjugates */
} wf_diagonal;

/* 32 rows, ranked by falling length. Step k holds entry k of each row that has one, so nothing is
 * padded. A column is stored in 16 bits as the gap from the row's previous column, or from `base`;
 * in a wide slice, where that does not fit, as itself in 32. */
typedef struct {
    int64_t value_start;
    int64_t gap_start; /* in units of 16 bits */
    int32_t base;
    uint16_t entries;
    uint8_t steps;
    bool wide;
} wf_slice;

typedef struct {
    wf_first lowest_first;  /* of the rows' first columns */
    uint64_t highest_first; /* of the same */
    int has_wide_gap;
} wf_slice_survey;

typedef struct {
    uint8_t length[WF_SLICE_ROWS]; /* by rank */
    uint8_t row[WF_SLICE_ROWS];    /* by rank */
} wf_slice_ranking;

typedef struct {
    int64_t start;
    int32_t row, length;
} wf_remainder_row;
