/* The pattern of a matrix's blocks, or nodes, with the rows of each lane's ghosts. */
#pragma once

#include "halo.h"
#include "matrix.h"

/* Some rows of a pattern, whose columns are numbered as a matrix's are. */
typedef struct {
    wf_extent rows, entries;
    wf_array *start, *column;
} wf_node_rows;

/* The rows that another pattern's ghosts stand for. */
typedef struct {
    wf_extent entries;
    wf_array *start;
    wf_array *column; /* global, as int64_t */
    wf_halo halo;     /* of the entries, to fetch their values */
} wf_ghost_rows;

/* Collective. `halo` has the wanted rows of `own`, whose columns are `cols` and `ghost`. */
wf_ghost_rows wf_ghost_rows_fetch(const wf_halo *halo, const wf_node_rows *own,
                                  const wf_layout *cols, const wf_array *ghost);
void wf_ghost_rows_destroy(wf_ghost_rows *rows);

typedef struct {
    weft_context *context;
    int block;
    wf_layout layout;
    wf_node_rows own; /* with a block of 1, the matrix's arrays, */
    wf_array *ghost;  /* as is this */

    /* All empty if the lanes are not coupled. A column that the lane does not use is -1. */
    wf_halo halo;
    wf_node_rows of_ghosts;
    wf_halo entry_halo;
} wf_nodes;

/* Collective. Whether a square matrix consists of full blocks of this size that no lane cuts. */
bool wf_has_blocks(const weft_matrix *matrix, int block);

/* Collective. The largest size for which it does. */
int wf_find_block_size(const weft_matrix *matrix);

/* Collective. The matrix must outlive the pattern. */
wf_nodes wf_nodes_create(const weft_matrix *matrix, int block, bool couples);
void wf_nodes_destroy(wf_nodes *pattern);

/* The first operands of a kernel that visits each entry of some wf_node_rows, and those that name a
 * lane's columns. */
#define WF_ENTRIES_OF(some) .rows = &(some)->rows, .start = (some)->start
#define WF_COLUMNS(layout, ghost_)                                                                 \
    .first_own = &(layout)->first, .own = &(layout)->count, .ghost = (ghost_)
