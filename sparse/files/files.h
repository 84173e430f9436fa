/* Reads Matrix Market and PETSc binary files into host memory. */
#pragma once

#include "share.h"

#define WF_UNKNOWN_BINARY                                                                          \
    "the file is neither ASCII or UTF-8 text nor a PETSc Mat or Vec; if it is an archive, such "   \
    "as a .tar.gz or a .zip, unpack it first"

/* A share of what a file holds. A lone vector is a matrix of one column. */
typedef struct {
    int64_t rows;      /* of all shares */
    int64_t first_row; /* of this one, which has `matrix.rows` */

    /* As a rank gives them to weft_matrix_create_csr or _coo: host arrays, 0-based, of WEFT_DOUBLE
     * or WEFT_COMPLEX_DOUBLE values. Symmetric storage is expanded. Entries may be unsorted or
     * repeated, and those of COO may lie in any rank's rows. */
    weft_arrays matrix;
    bool is_csr; /* else COO */
    double *rhs; /* NULL, or `matrix.rows` values of the matrix's type */
} wf_file;

/* Collective. On failure there is nothing to free, and the message names the file and the place in
 * it. */
bool wf_file_read(weft_context *context, const char *path, wf_file *file);
void wf_file_free(wf_file *file);
