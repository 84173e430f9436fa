#include "scaled_operator.h"

wf_scaled_operator wf_scaled_operator_create(weft_matrix *matrix, weft_type type, double factor)
{
    wf_scaled_operator a = {.matrix = matrix, .factor = factor};
    const wf_operator *exact = wf_exact_operator(matrix);
    if (exact && type != matrix->type)
        a.narrowed = wf_operator_narrow(exact, factor);
    a.storage_version = matrix->storage_version;
    return a;
}

void wf_scaled_operator_destroy(wf_scaled_operator *a)
{
    wf_operator_destroy(&a->narrowed);
}

bool wf_scaled_operator_refresh(wf_scaled_operator *a)
{
    const wf_operator *exact = wf_exact_operator(a->matrix);
    if (!exact || a->storage_version != a->matrix->storage_version)
        return false;
    if (a->narrowed.matrix)
        wf_operator_renarrow(&a->narrowed, exact, a->factor);
    return true;
}

const wf_operator *wf_scaled_operator_values(const wf_scaled_operator *a)
{
    return a->narrowed.matrix ? &a->narrowed : wf_exact_operator(a->matrix);
}

void wf_scaled_operator_multiply(const wf_scaled_operator *a, wf_graph *graph, wf_product product)
{
    if (!a->narrowed.matrix) {
        product.alpha.re *= a->factor;
        product.alpha.im *= a->factor;
    }
    wf_record_product(graph, wf_scaled_operator_values(a), product);
}
