/* The preconditioners, none and Jacobi. Both are diagonal, and the methods' kernels apply them. */
#pragma once

#include "matrix.h"

typedef struct {
    const char *name;
    wf_array *diagonal; /* of M^-1, in the matrix's type; NULL for the identity */
    bool is_uniform;    /* a multiple of the identity, which changes no Krylov iterate */
} wf_preconditioner;

/* `choice` is a value of the option pc. */
wf_preconditioner wf_preconditioner_create(const weft_matrix *matrix, const char *choice);
void wf_preconditioner_destroy(wf_preconditioner *preconditioner);

/* Returns the first row, from 0, whose diagonal entry has no inverse, or -1 once it
 * has succeeded. */
int64_t wf_jacobi_create(const weft_matrix *matrix, wf_preconditioner *jacobi);
