/* A level of a multigrid hierarchy, and the steps that make and use one. All are collective. */
#pragma once

#include "../preconditioner.h"
#include "scaled_operator.h"

enum { WF_MOST_DENSE_ROWS = 128 };

/* The strong connections between nodes; see kernels/ops/multigrid/aggregates.h. */
typedef struct {
    wf_extent nodes;
    wf_array *degree, *neighbour;
} wf_strong_graph;

#define WF_STRONG_GRAPH(level, graph)                                                              \
    .block = (level)->block, .nodes = &(graph)->nodes, .degree = (graph)->degree,                  \
    .neighbour = (graph)->neighbour

#define WF_VALUES_OF(matrix)                                                                       \
    .start = (matrix)->start, .column = (matrix)->column, .value = (matrix)->value

typedef struct wf_level {
    weft_context *context;
    weft_type type;
    int depth;
    bool is_hermitian;
    weft_matrix *a;
    wf_scaled_operator product; /* on the finest level, from the storage of the solver's matrix */
    int block, modes;           /* rows of a node; near-null vectors, or 0 for constants */
    wf_array *mode, *floor;     /* see kernels/ops/multigrid */

    /* The way to the next level. With modes, P is `smoothed` with orthonormal columns. Without
     * them, R is the adjoint of the unsmoothed `tentative` unless the level is Hermitian. */
    struct wf_level *coarser;
    wf_array *aggregate;
    wf_halo_buffers ghost_aggregate, ghost_mode;
    double damping;
    weft_matrix *tentative, *smoothed, *p, *r, *ap;

    /* Jacobi's weights, and in their place perhaps a preconditioner or A's dense inverse. */
    wf_array *weight, *bad_row;
    wf_preconditioner *smoother;
    wf_array *dense[2];

    wf_array *b, *x, *residual, *correction;
} wf_level;

const wf_halo *wf_level_halo(const wf_level *level);

/* ---- aggregates.c ---- */

/* Sets `aggregate` and its ghosts, and returns how the lanes share the roots. If `keeps_nodes`,
 * each node is an aggregate. */
wf_layout wf_aggregate(wf_level *level, bool keeps_nodes, wf_strong_graph *graph);

/* ---- transfer.c ---- */

/* Makes P, R and the `coarser` level's matrix, modes and floor. Returns false if there is nothing
 * to gain by that. */
bool wf_coarsen(wf_level *level);

/* The same for new values of A, on the patterns that they have. */
void wf_coarsen_again(wf_level *level);

/* ---- smoothing.c ---- */

/* Makes the level's own solver or, from the second call on, refreshes it. Returns false if the
 * values do not allow it. The finest level finds its floor here. */
bool wf_prepare_smoothing(wf_level *level, const wf_options *options, int64_t *bad_row);

/* ---- cycle.c ---- */

/* z = factor M^-1 r, for vectors of `type`: the level's, or twice its precision. */
void wf_cycle(const wf_level *level, wf_graph *graph, int sweeps, weft_type type, double factor,
              const wf_array *r, wf_array *z);
