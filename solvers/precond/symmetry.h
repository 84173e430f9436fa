/* A cheap test of whether a matrix is Hermitian up to rounding, which can be repeated for new
 * values with no allocation. */
#pragma once

#include "preconditioner.h"

typedef struct {
    wf_preconditioner *weights; /* so that the rows count alike, however they are scaled */
    wf_array *product, *dots;
} wf_symmetry_test;

wf_symmetry_test wf_symmetry_test_create(weft_matrix *matrix, const wf_options *options);
void wf_symmetry_test_destroy(wf_symmetry_test *test);

/* Collective. It spoils the two `probes`, vectors of the matrix's type. */
bool wf_seems_hermitian(const wf_symmetry_test *test, wf_array *const probes[2]);

/* The same, once. */
bool wf_matrix_seems_hermitian(weft_matrix *matrix, const wf_options *options);
