/* The records that the Krylov methods' kernels and the host both read. */
#pragma once

#include "launch.h"

typedef enum {
    WF_RUNNING = 0,
    WF_CHECK, /* the method asks for the true residual */
    WF_BROKE_DOWN,
    WF_MET_INDEFINITE,
    WF_BLEW_UP
} wf_stop;

/* The stopping test of a run of iterations. Residual norms are squared. */
typedef struct {
    int stop;    /* a wf_stop; first, because graphs are guarded by an array's first int */
    int history; /* the length of a ring of the latest estimates, which follows the record; or 0 */
    int64_t iterations, limit;
    int64_t least;   /* iterations before the goal counts */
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

typedef struct {
    double cosine, sine;
} wf_rotation;

/* The latest column of MINRES's triangle, and the entry of the right-hand side in its last row. */
typedef struct {
    double top, middle, corner, target;
} wf_minres_column;

typedef struct {
    double sign;                   /* of M */
    double length, earlier_length; /* of the last two Lanczos vectors */
    double target;                 /* the part of the rotated right-hand side that is left */
    wf_rotation last, earlier;
    wf_minres_column column;
} wf_minres_state;

enum { WF_GMRES_GROUP = 8 }; /* basis vectors that one pass projects on */

/* What GMRES keeps for each basis vector. */
typedef struct {
    double length;    /* the vectors are not normalised */
    wf_number weight; /* its factor in the next linear combination */
    wf_number target; /* the rotated right-hand side of the least-squares problem */
    wf_number cosine; /* of its Givens rotation */
    double sine;
} wf_gmres_column;
