/* The records that kernels and the host both read. None depends on the scalar type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A scalar of any type, as an argument or a result. */
typedef struct {
    double re, im;
} wf_number;

/* The least of the positions that threads have noted. It is stored inverted, so that cleared
 * memory holds none and an atomic maximum finds the least. */
typedef uint64_t wf_first;

static inline int64_t wf_first_position(wf_first noted)
{
    return (int64_t)~noted;
}

/* ---- Vectors and assembly ---- */

typedef struct {
    double norm, other_size;
    bool other_is_finite;
} wf_measure;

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
    WF_SLICE_ROWS = 32,    /* a power of two that divides both vendors' waves */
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
    int16_t surveyed; /* its index in the survey, or -1 if it shares its opposite's values */
    int16_t conjugated;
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

/* ---- Solvers ---- */

typedef struct {
    wf_first zero; /* row */
    wf_number first_entry;
    int varies;
} wf_diagonal_report;

typedef enum {
    WF_RUNNING = 0,
    WF_CHECK, /* the method asks for the true residual */
    WF_BROKE_DOWN,
    WF_MET_INDEFINITE,
    WF_BLEW_UP
} wf_stop;

/* The stopping test of a run of iterations. Residual norms are squared. */
typedef struct {
    int stop; /* a wf_stop; first, because graphs are guarded by an array's first int */
    int64_t iterations, limit;
    double estimate; /* of the residual, by the method's recurrence */
    double peak;     /* the largest estimate of this run */
    double goal;     /* stop at this estimate, */
    double drop;     /* or at this fraction of the peak */
    double ceiling;  /* above it the run has blown up */
} wf_progress;

typedef struct {
    double rho, alpha, beta;
    double first_curvature;
} wf_cg_state;

typedef struct {
    double rho, beta;
    double coupling, curvature; /* z^H A p and p^H A p */
} wf_cg_single_state;

typedef struct {
    wf_number rho, beta, omega;
} wf_bicgstab_state;

enum { WF_GMRES_GROUP = 8 }; /* basis vectors that one pass projects on */

/* What GMRES keeps for each basis vector. */
typedef struct {
    double length;    /* the vectors are not normalised */
    wf_number weight; /* its factor in the next linear combination */
    wf_number target; /* the rotated right-hand side of the least-squares problem */
    wf_number cosine; /* of its Givens rotation */
    double sine;
} wf_gmres_column;
