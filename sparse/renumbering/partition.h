/* A copy P A P^T of a square matrix, numbered so that its lanes have small halos and its rows have
 * locality. */
#pragma once

#include "matrix.h"
#include "shuffle.h"

/* The shuffles are in the matrix's type. */
typedef struct {
    weft_matrix *matrix;
    wf_shuffle *values;   /* from the original's `value` to the copy's */
    wf_shuffle *in, *out; /* a vector, to the copy's numbering and back */
    int64_t *row;         /* on the host: the original's row for each of this rank's */
} wf_partition;

/* Collective. Whether a solve of some hundreds of iterations is likely to regain the time. */
bool wf_partition_pays(const weft_matrix *matrix);

/* Collective. All zero on failure, and also if neither the halos nor the busiest lane's work
 * would be much smaller. On one lane in all, the copy is only reordered. */
wf_partition wf_partition_create(weft_matrix *matrix);
void wf_partition_destroy(wf_partition *partition);

/* Whether the partitioner's integers can count the matrix. */
bool wf_partition_fits(const weft_matrix *matrix);

/* Collective. The ghosts of all lanes of all ranks. */
int64_t wf_all_ghosts(const weft_matrix *matrix);
