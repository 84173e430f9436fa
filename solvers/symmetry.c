#include "symmetry.h"

#include <float.h>
#include <math.h>

static wf_symmetry_test create_unweighted(const wf_problem *a, weft_type type)
{
    const wf_extent two = wf_each(a->context, 2);
    wf_symmetry_test test = {.a = a};
    test.image = wf_array_create(a->context, &a->rows->count, wf_size_of(type));
    test.dots = wf_array_create(a->context, &two, sizeof(wf_number));
    return test;
}

wf_symmetry_test wf_symmetry_test_create(const wf_problem *a, const wf_options *options)
{
    wf_symmetry_test test = create_unweighted(a, a->type);
    if (a->matrix)
        test.weights = wf_preconditioner_create(a->matrix, NULL, options, "diagonal", a->type);
    return test;
}

void wf_symmetry_test_destroy(wf_symmetry_test *test)
{
    wf_preconditioner_destroy(test->weights);
    WF_DESTROY(test->image, test->dots);
    *test = (wf_symmetry_test){0};
}

/* Compares u^H F v with v^H F u for two random vectors. */
static bool compare(const wf_symmetry_test *test, weft_type type, wf_map map,
                    wf_array *const probes[2])
{
    weft_context *context = test->a->context;
    const wf_array *weight = test->weights ? test->weights->diagonal : NULL;
    wf_number found[2][2] = {{{0, 0}}};
    for (int k = 0; k < 2; k++)
        wf_problem_randomize(test->a, type, k + 1, weight, probes[k]);
    for (int k = 0; k < 2; k++) {
        map.record(
            map.self, context->now,
            (wf_product){.x = probes[k], .y = test->image, .w = probes[1 - k], .dots = test->dots});
        wf_array_peek(context, test->dots, sizeof found[k], found[k]);
    }
    const wf_number form = found[0][DOT_WITH_W], mirror = found[1][DOT_WITH_W];
    const double epsilon = wf_is_single(type) ? 10 * FLT_EPSILON : 1e4 * DBL_EPSILON;
    const double typical = hypot(form.re, form.im) +
                           sqrt(weight ? (double)test->a->rows->size : found[0][DOT_WITH_Y].re);
    return hypot(form.re - mirror.re, form.im + mirror.im) <= epsilon * typical;
}

static bool compare_once(wf_symmetry_test test, weft_type type, wf_map map)
{
    wf_array *probes[2];
    for (int k = 0; k < 2; k++)
        probes[k] = wf_array_create(test.a->context, &test.a->rows->count, wf_size_of(type));
    const bool is_hermitian = compare(&test, type, map, probes);
    WF_DESTROY(probes[0], probes[1]);
    wf_symmetry_test_destroy(&test);
    return is_hermitian;
}

static void multiply_near_one(void *argument, wf_graph *graph, wf_product product)
{
    const wf_problem *a = argument;
    product.alpha.re = ldexp(1, -wf_problem_exponent(a));
    wf_problem_multiply(a, graph, product);
}

static bool remember(weft_matrix *matrix, bool is_hermitian)
{
    if (matrix) {
        matrix->symmetry.is_known = wf_agree(matrix->context);
        matrix->symmetry.is_hermitian = is_hermitian;
        matrix->symmetry.version = matrix->version;
    }
    return is_hermitian;
}

bool wf_symmetry_test_run(const wf_symmetry_test *test, wf_array *const probes[2])
{
    const wf_map map = {multiply_near_one, (void *)test->a};
    return test->a && remember(test->a->matrix, compare(test, test->a->type, map, probes));
}

bool wf_matrix_seems_hermitian(weft_matrix *matrix, const wf_options *options)
{
    if (matrix->symmetry.is_known && matrix->symmetry.version == matrix->version)
        return matrix->symmetry.is_hermitian;
    wf_problem a = wf_problem_of_matrix(matrix);
    return remember(matrix, compare_once(wf_symmetry_test_create(&a, options), a.type,
                                         (wf_map){multiply_near_one, &a}));
}

bool wf_map_seems_hermitian(const wf_problem *a, weft_type type, wf_map map)
{
    return compare_once(create_unweighted(a, type), type, map);
}
