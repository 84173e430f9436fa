/* Matrix Market and PETSc binary files, to and from host memory. */
#pragma once

#include "failure.h"

/* What a file holds. A lone vector is a matrix of one column. */
typedef struct {
    weft_arrays matrix; /* host arrays, 0-based, of WEFT_DOUBLE or WEFT_COMPLEX_DOUBLE values;
                           symmetric storage is expanded; entries may be unsorted or repeated */
    bool is_csr;        /* else COO */
    double *rhs;        /* NULL, or `matrix.rows` values of the matrix's type */
} wf_file;

/* On failure there is nothing to free, and the message names the file and the place in it. */
bool wf_file_read(const char *path, wf_file *file, wf_failure *failure);
void wf_file_free(wf_file *file);

/* The writers take values of any type. A name that ends in .mtx or .mtx.gz gets Matrix Market
 * that reads back exactly, any other PETSc binary. They replace a file only by a complete one. */

/* `csr` is in host memory, sorted, with 0-based 64-bit indices. */
bool wf_file_write_matrix(const char *path, const weft_arrays *csr, wf_failure *failure);
bool wf_file_write_vector(const char *path, weft_type type, int64_t size, const void *values,
                          wf_failure *failure);
