/* The pattern of a matrix's blocks, or nodes, with the rows of each lane's ghosts. */
#pragma once

#include "ghost_rows.h"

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

/* Collective. The matrix must outlive the pattern. */
wf_nodes wf_nodes_create(const weft_matrix *matrix, int block, bool couples);
void wf_nodes_destroy(wf_nodes *pattern);
