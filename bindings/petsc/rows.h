/* A rank's rows of an AIJ or BAIJ matrix on the host, as block CSR with global columns. */
#pragma once

#include "common.h"

/* One of PETSc's sequential matrices. Rows, columns and entries count blocks. */
typedef struct {
    Mat mat;
    PetscInt rows;
    const PetscInt *start, *column;
    const PetscScalar *value;
} part;

typedef struct {
    bool is_baij;
    PetscInt block_size, cols, entries;

    /* On several ranks, PETSc keeps the entries in a rank's own columns apart from the others. */
    part own, others;
    PetscInt first_column;
    const PetscInt *other_column; /* the global number of each column of `others` */

    /* A row has its own columns first, as in MatMPIAIJGetLocalMatMerge, and so is not sorted. */
    bool has_own_first;

    PetscInt *merged_start, *merged_column;
    PetscScalar *merged_value;
} local_rows;

/* Whether `mat` is AIJ or BAIJ, or of a type derived from them. */
PetscErrorCode rows_can_open(Mat mat, bool *can);

/* Reads no values, which may be on a device. */
PetscErrorCode rows_open(Mat mat, local_rows *rows);
PetscErrorCode rows_close(local_rows *rows);

/* Equal for equal patterns, and for different ones by a chance of 2^-64. */
uint64_t rows_fingerprint(const local_rows *rows);

/* These arrays last until rows_close. On one rank they are PETSc's own. Call each at most once. */
PetscErrorCode rows_get_pattern(local_rows *rows, const PetscInt **start, const PetscInt **column);
PetscErrorCode rows_get_values(local_rows *rows, const PetscScalar **value);
