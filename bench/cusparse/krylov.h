/* Textbook Krylov methods with Jacobi's preconditioner, one library call to an operation. */
#ifndef BENCH_KRYLOV_H
#define BENCH_KRYLOV_H

#include "product.h"

#include <cublas_v2.h>

/* A x = b, in GPU memory. */
typedef struct {
    cublasHandle_t blas;
    int rows;
    const device_product *a;
    double *inverse_diagonal, *b;
} device_system;

typedef struct {
    const char *name;
    int work_vectors;
    /* Returns the number of iterations. x and the work vectors must be zero on entry. */
    int (*solve)(const device_system *system, double *work, double *x);
} krylov_method;

/* NULL if no method has this name. */
const krylov_method *krylov_find(const char *name);

/* The method's work vectors, zeroed, for device_free(). */
double *krylov_allocate_work(const krylov_method *method, const device_system *system);

#endif
