/* What the operations that Weft and cuSPARSE compete in have in common. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "device.h"
#include "support.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <weft/weft_algebra.h>

typedef struct {
    int64_t rows, entries;
    void *start, *column;
    double *value;
    cusparseIndexType_t index_type;
    cusparseSpMatDescr_t descriptor;
} device_csr;

/* Of an operation on vectors. */
typedef struct {
    int cols;
    bool is_by_rows, solves;
} dense_form;

/* One square matrix, on the GPU for each library. */
typedef struct {
    weft_context *context;
    weft_matrix *matrix;
    cusparseHandle_t sparse;
    cublasHandle_t blas;
    device_csr csr, wide_csr; /* with indices of 32 and of 64 bits */
    dense_form form;

    /* The same with each entry one column to the right, and without those of the last column. */
    weft_matrix *shifted;
    device_csr shifted_csr;
} problem;

typedef struct {
    double seconds;      /* infinite if the library could not do it */
    double norm;         /* of the result's values, on which the libraries must agree */
    const char *variant; /* one word for the algorithm */
} outcome;

/* Each side of an operation. To add one, write these two and list them in main.c. */
typedef outcome contestant(const problem *given);
contestant square_by_weft, square_by_cusparse;
contestant square_values_by_weft, square_values_by_cusparse;
contestant sum_by_weft, sum_by_cusparse;
contestant unlike_sum_by_weft, unlike_sum_by_cusparse;
contestant transpose_by_weft, transpose_by_cusparse;
contestant vectors_by_weft, vectors_by_cusparse;

/* The least time of a few runs, after one that warms up. `undo`, unless NULL, comes between them
 * and is not timed. Infinite if `run` returns false. */
double best_seconds(bool (*run)(void *state), void (*undo)(void *state), void *state);

/* Times a call of Weft that makes a matrix. */
outcome time_making(weft_status (*make)(const problem *given, weft_matrix **made),
                    const problem *given);

double norm_of_matrix(weft_matrix *matrix);
double norm_on_device(const problem *given, const double *values, int64_t count);

/* Memory for cuSPARSE. It comes from a pool, as Weft's does, so that neither waits for the driver
 * once it is warm. */
typedef struct {
    void *block[12];
    int count;
    bool has_run_out;
} workspace;

/* NULL, with `has_run_out` set, if there is no room. */
void *workspace_take(workspace *space, size_t bytes);
void workspace_return(workspace *space, void *block);
void workspace_empty(workspace *space);

/* Gives the pool's memory back to the driver. */
void workspace_trim(void);

#endif
