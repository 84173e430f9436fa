/* cuSPARSE's products y = A x, with 32-bit indices. */
#ifndef BENCH_PRODUCT_H
#define BENCH_PRODUCT_H

#include "host_matrix.h"

typedef enum { CSR_ALG1, CSR_ALG2, SLICED_ELL, PRODUCT_KINDS } product_kind;
typedef struct device_product device_product;

/* Copies `a` to the GPU and analyses it. NULL if the format would be mostly padding. */
device_product *product_create(const host_matrix *a, product_kind kind);
void product_destroy(device_product *product);

const char *product_name(const device_product *product);
void product_apply(const device_product *product, double *x, double *y);

#endif
