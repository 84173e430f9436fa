#include "symmetry.h"

#include <float.h>
#include <math.h>

wf_symmetry_test wf_symmetry_test_create(weft_matrix *matrix, const wf_options *options)
{
    weft_context *context = matrix->context;
    const wf_extent two = wf_each(context, 2);
    wf_symmetry_test test;
    test.weights = wf_preconditioner_create(matrix, NULL, options, "auto", matrix->type);
    test.product = wf_array_create(context, &matrix->rows.count, wf_size_of(matrix->type));
    test.dots = wf_array_create(context, &two, sizeof(wf_number));
    return test;
}

void wf_symmetry_test_destroy(wf_symmetry_test *test)
{
    wf_preconditioner_destroy(test->weights);
    WF_DESTROY(test->product, test->dots);
    *test = (wf_symmetry_test){0};
}

/* Compares u^H A v with v^H A u for two random vectors, which forgives the rounding errors of an
 * assembly. */
bool wf_seems_hermitian(const wf_symmetry_test *test, wf_array *const probes[2])
{
    if (!test->weights)
        return false;
    weft_matrix *matrix = test->weights->matrix;
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    const double factor = ldexp(1, -wf_exponent_of(matrix->largest_value, matrix->type));
    wf_number form[2] = {{0, 0}, {0, 0}};
    for (int k = 0; k < 2; k++)
        WF_RECORD(context->now, randomize, wf_variant_of(matrix->type), &rows->count,
                  .seed = (uint64_t)k + 1, .first = &rows->first, .factor = 1,
                  .weight = test->weights->diagonal, .y = probes[k]);
    for (int k = 0; k < 2; k++) {
        wf_record_product(context->now, wf_exact_operator(matrix),
                          (wf_product){.alpha = {factor, 0},
                                       .x = probes[k],
                                       .y = test->product,
                                       .w = probes[1 - k],
                                       .dots = test->dots});
        wf_array_peek(context, test->dots, sizeof form[k], &form[k]);
    }
    const double epsilon = wf_is_single(matrix->type) ? 10 * FLT_EPSILON : 1e4 * DBL_EPSILON;
    const double typical = hypot(form[0].re, form[0].im) + sqrt((double)rows->size);
    return hypot(form[0].re - form[1].re, form[0].im + form[1].im) <= epsilon * typical;
}

bool wf_matrix_seems_hermitian(weft_matrix *matrix, const wf_options *options)
{
    wf_symmetry_test test = wf_symmetry_test_create(matrix, options);
    wf_array *probes[2];
    for (int k = 0; k < 2; k++)
        probes[k] = wf_array_create(matrix->context, &matrix->rows.count, wf_size_of(matrix->type));
    const bool is_hermitian = wf_seems_hermitian(&test, probes);
    WF_DESTROY(probes[0], probes[1]);
    wf_symmetry_test_destroy(&test);
    return is_hermitian;
}
