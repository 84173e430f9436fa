/* Sparse vectors v_0, v_1, ... made by modified Gram-Schmidt: v_i starts as the unit vector e_i,
 * and for each j < i in turn loses (t_j . v_i) v_j, where t_j is the test vector of v_j.
 *
 * The tests are held by columns, so that a change to one entry of v_i updates just the multiples
 * t_j . v_i that it touches. The work thus grows with the entries that are kept. */
#pragma once

#include "../prepare/queue.h"
#include "../prepare/rows.h"
#include "accumulator.h"

typedef struct {
    wf_failure *failure;
    int64_t order;
    double drop;
    double usual_cut; /* the size below which recent vectors lost their entries */
    wf_rows vectors;  /* sorted, and so ending with their 1 */
    double *largest;  /* entry of each */
    struct wf_test_column *tests;

    wf_accumulator vector, multiples;
    double complex *unseen; /* changes to `vector` that are too small to have reached `multiples` */
    wf_queue due, ranking;
} wf_basis;

wf_basis wf_basis_create(int64_t order, double drop, wf_failure *failure);
void wf_basis_destroy(wf_basis *basis);

/* Makes v_i, with at most `most` entries besides its 1: the largest of those above `drop`. */
void wf_basis_add_vector(wf_basis *basis, int64_t i, int64_t most);

/* t_i = image / pivot */
void wf_basis_add_test(wf_basis *basis, int64_t i, const wf_accumulator *image,
                       double complex pivot);
