/* The test for symmetry. */
#include "preconditioner.h"

#include <float.h>
#include <math.h>

/* Compares u^H A v with v^H A u for two random vectors, which are weighted so that the rows count
 * alike, however they are scaled. */
bool wf_seems_hermitian(weft_matrix *matrix, const wf_options *options)
{
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    const int exponent = wf_exponent_of(matrix->largest_value, matrix->type);
    const wf_extent two = wf_each(context, 2);
    wf_array *product = wf_array_create(context, &rows->count, wf_size_of(matrix->type));
    wf_array *dots = wf_array_create(context, &two, sizeof(wf_number)), *probe[2];
    wf_number form[2] = {{0, 0}, {0, 0}};

    wf_preconditioner *jacobi = wf_preconditioner_create(matrix, options, "auto", matrix->type);
    for (int k = 0; k < 2; k++) {
        probe[k] = wf_array_create(context, &rows->count, wf_size_of(matrix->type));
        WF_RECORD(context->now, randomize, wf_variant_of(matrix->type), &rows->count,
                  .seed = (uint64_t)k + 1, .first = &rows->first, .factor = 1,
                  .weight = jacobi ? jacobi->diagonal : NULL, .y = probe[k]);
    }
    for (int k = 0; k < 2; k++) {
        wf_record_product(context->now, wf_exact_operator(matrix),
                          (wf_product){.alpha = {ldexp(1, -exponent), 0},
                                       .x = probe[k],
                                       .y = product,
                                       .w = probe[1 - k],
                                       .dots = dots});
        wf_array_peek(context, dots, sizeof form[k], &form[k]);
    }
    WF_DESTROY(product, dots, probe[0], probe[1]);
    wf_preconditioner_destroy(jacobi);

    const double epsilon = wf_is_single(matrix->type) ? 10 * FLT_EPSILON : 1e4 * DBL_EPSILON;
    const double typical = hypot(form[0].re, form[0].im) + sqrt((double)rows->size);
    return hypot(form[0].re - form[1].re, form[0].im + form[1].im) <= epsilon * typical;
}
