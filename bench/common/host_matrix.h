/* A square matrix as plain CSR arrays in host memory. */
#ifndef BENCH_HOST_MATRIX_H
#define BENCH_HOST_MATRIX_H

#include <weft/weft.h>

typedef struct {
    int64_t rows;
    int64_t *start; /* rows + 1 of them; the last is the number of entries */
    int64_t *column;
    double *value;
} host_matrix;

/* Zeroed arrays with room for `entries`. */
host_matrix host_matrix_allocate(int64_t rows, int64_t entries);
void host_matrix_free(host_matrix *a);

/* The source's matrix, with sorted rows. */
host_matrix host_matrix_from_source(weft_source *source);

/* ||y - A x|| / ||y||, which checks a product and a solution alike. */
double host_matrix_mismatch(const host_matrix *a, const double *x, const double *y);

#endif
