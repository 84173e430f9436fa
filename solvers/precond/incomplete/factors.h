/* ILU(0) of a matrix, in any order and across lanes; see kernels/ops/factors/elimination.h. */
#pragma once

#include "order.h"

typedef struct {
    const weft_matrix *matrix;
    weft_type type;
    wf_nodes pattern;
    wf_order order;
    wf_extent entries; /* blocks off the diagonal */
    wf_array *start, *column, *value, *pivot;

    wf_array *mark, *bad; /* of the elimination */
    wf_halo_buffers upper_blocks;

    wf_array *forward, *backward; /* the sweeps' unknowns */
    wf_halo_buffers unknowns;
} wf_factors;

/* Collective. The symbolic phase, for factors in `type`. The matrix has full blocks of this size,
 * and must outlive them. */
void wf_factors_create(wf_factors *f, const weft_matrix *matrix, weft_type type, int block,
                       wf_ordering ordering, bool couples);
void wf_factors_destroy(wf_factors *f);

/* Collective. The numeric phase, for `factor` times the matrix; it allocates nothing. Returns the
 * first row that has no good pivot, or -1. */
int64_t wf_factors_eliminate(const wf_factors *f, double factor, wf_elimination how);

/* z = factor (L U)^-1 r */
void wf_factors_solve(wf_graph *graph, const wf_factors *f, double factor, const wf_array *r,
                      wf_array *z);

/* One sweep; see kernels/ops/factors/sweeps.h. `unknown` must be marked as pending. Several
 * interleaved vectors need blocks of 1, one phase, and no `other`. */
typedef struct {
    bool is_forward;
    int vectors;
    double factor;
    const wf_array *r;
    wf_array *unknown, *other, *z;
} wf_sweep;

void wf_factors_sweep(wf_graph *graph, const wf_factors *f, wf_sweep sweep);

/* The narrowest team of a GPU that covers a triangle's mean row in `steps`, and suits the longest.
 */
int wf_factors_team(const wf_factors *f, double steps);
wf_extent wf_phase_size(const weft_context *context, const wf_phase *phase);
