/* The product with `factor` times a matrix, in its own type or in the single-precision form. */
#pragma once

#include "product.h"

typedef struct {
    weft_matrix *matrix;
    double factor;
    wf_operator narrowed; /* in single precision only */
    int64_t storage_version;
} wf_scaled_operator;

/* Collective. The matrix must outlive it. */
wf_scaled_operator wf_scaled_operator_create(weft_matrix *matrix, weft_type type, double factor);
void wf_scaled_operator_destroy(wf_scaled_operator *a);

/* Follows new values. Returns false if they changed the storage, so that it must be made anew. */
bool wf_scaled_operator_refresh(wf_scaled_operator *a);

/* What the products run on. */
const wf_operator *wf_scaled_operator_values(const wf_scaled_operator *a);

void wf_scaled_operator_multiply(const wf_scaled_operator *a, wf_graph *graph, wf_product product);
