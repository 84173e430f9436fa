/* Rows of a pattern that other lanes own. */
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

/* The first operands of a kernel that visits each entry of some wf_node_rows. */
#define WF_ENTRIES_OF(some) .rows = &(some)->rows, .start = (some)->start
