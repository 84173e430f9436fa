/* Every stronger factorisation is ILU(0) of a prepared matrix: a copy B = P A Q, with explicit
 * zeros where fill is allowed. The host chooses P, Q and the pattern once; new values then need
 * only a shuffle. Scalings guide those choices, but B is not scaled, as ILU(0) would not notice. */
#pragma once

#include "matrix.h"
#include "shuffle.h"

/* Alike on all ranks. Rows and columns move only within their rank. */
typedef struct {
    bool is_hermitian; /* a symmetric pattern stays so: P = Q^T, with no matching */
    bool matches;      /* puts large entries on the diagonal; threshold fill then also pivots */
    bool reorders;     /* by reverse Cuthill-McKee */
    int block_size;    /* 1 to 8: B is made of full blocks, and no lane ends within one */

    int levels;
    bool by_threshold; /* instead of by levels */
    double drop;       /* relative to a row's largest entry or, if less, its pivot; after scaling */
    double fill;       /* the most entries to add, as a multiple of A's, before blocks are filled */
    bool is_exact;     /* fill crosses the rank's lanes, however large the matrix */
} wf_preparation;

typedef struct {
    weft_matrix *matrix; /* B, with A's values and a whole diagonal */
    wf_shuffle *values;  /* from A's `value` to B's */

    /* From r to P r and from y to Q y, where r and Q y have A's lanes and the others B's. Each is
     * NULL if it would move nothing on any rank. */
    wf_shuffle *in, *out;
    int64_t *row; /* on the host: the global row of A for each of this rank's rows of B */
} wf_prepared;

/* Collective, for a square matrix. All NULL on failure. */
wf_prepared wf_prepare(weft_matrix *a, wf_preparation how, weft_type vector_type);
void wf_prepared_destroy(wf_prepared *prepared);
