/* Plain CSR in host memory, on which the algorithms of this folder work. */
#pragma once

#include "failure.h"

#include <complex.h>
#include <math.h>
#include <stddef.h>

typedef struct {
    int64_t count;
    int64_t *start;
    int32_t *column;
    double complex *value; /* NULL in a pattern */
    int64_t room;          /* for entries */
} wf_rows;

/* Empty rows. If this or an earlier step has failed, they are good only for wf_rows_destroy. */
wf_rows wf_rows_create(int64_t count, int64_t room, bool has_values, wf_failure *failure);
void wf_rows_destroy(wf_rows *rows);

/* The array with room for `count` elements; on failure, the array as it was. */
void *wf_grow(void *array, int64_t count, size_t size, wf_failure *failure);

/* Makes room for `entries` in all. */
bool wf_rows_reserve(wf_rows *rows, int64_t entries, wf_failure *failure);

/* Of a square matrix; the result's rows are sorted. */
wf_rows wf_rows_transposed(const wf_rows *a, wf_failure *failure);

/* The modulus, within a factor of sqrt 2. */
static inline double wf_rough_abs(double complex value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}
