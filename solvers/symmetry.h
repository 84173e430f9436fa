/* Cheap tests of whether a map is Hermitian but for the rounding errors of an assembly. All are
 * collective. */
#pragma once

#include "precond/preconditioner.h"
#include "problem.h"

/* A test of A that can be repeated for new values with no allocation. */
typedef struct {
    const wf_problem *a;        /* NULL once it is destroyed */
    wf_preconditioner *weights; /* so that a matrix's rows count alike, however they are scaled */
    wf_array *image, *dots;
} wf_symmetry_test;

wf_symmetry_test wf_symmetry_test_create(const wf_problem *a, const wf_options *options);
void wf_symmetry_test_destroy(wf_symmetry_test *test);

/* It spoils the two `probes`, vectors like A's. */
bool wf_symmetry_test_run(const wf_symmetry_test *test, wf_array *const probes[2]);

/* The same once: for a matrix, and for a map on vectors like A's, but of `type`. */
bool wf_matrix_seems_hermitian(weft_matrix *matrix, const wf_options *options);
bool wf_map_seems_hermitian(const wf_problem *a, weft_type type, wf_map map);
