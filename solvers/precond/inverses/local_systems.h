/* The small dense systems that give each row of G and H; see kernels/ops/inverses. */
#pragma once

#include "ghost_rows.h"

typedef struct {
    const weft_matrix *matrix;
    const wf_array *factors;
    weft_matrix *g, *h;
    wf_ghost_rows of_ghosts; /* the rows of the matrix that G's ghosts stand for */
    wf_halo_buffers ghost_values;
    int width; /* of a team */
    wf_extent teams;
    int64_t room; /* of each in `scratch` */
    wf_array *scratch, *report;
} wf_local_systems;

typedef struct {
    int64_t bad_row;  /* the first that is empty or too small for G's type, or -1 */
    bool is_negative; /* as is the whole diagonal */
} wf_local_outcome;

/* Collective. G and H have one lower pattern with a full diagonal; without H, the matrix is taken
 * to be Hermitian. If `factors` is given, it stands in for the matrix's values with those of L D, D
 * and D U, in G's type. All must outlive the systems. */
void wf_local_systems_create(wf_local_systems *systems, const weft_matrix *matrix,
                             const wf_array *factors, weft_matrix *g, weft_matrix *h);
void wf_local_systems_destroy(wf_local_systems *systems);

/* Collective. Writes the `value` of G and H for `factor` times the values; it allocates nothing. */
wf_local_outcome wf_local_systems_solve(const wf_local_systems *systems, double factor);
