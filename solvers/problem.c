#include "problem.h"

#include "precond/preconditioner.h"

#include <float.h>
#include <math.h>

wf_problem wf_problem_of_matrix(weft_matrix *matrix)
{
    return (wf_problem){matrix->context, matrix->type, &matrix->rows, matrix, NULL};
}

wf_problem wf_problem_of_user(wf_user_operator *user)
{
    const wf_operator_setting *setting = &user->setting;
    return (wf_problem){setting->context, setting->type, &setting->rows, NULL, user};
}

void wf_problem_multiply(const wf_problem *a, wf_graph *graph, wf_product product)
{
    if (a->matrix)
        wf_record_product(graph, wf_exact_operator(a->matrix), product);
    else
        wf_user_operator_record(a->user, graph, product);
}

static void randomize(const wf_problem *a, weft_type type, int seed, const wf_array *weight,
                      wf_array *y)
{
    WF_RECORD(a->context->now, randomize, wf_variant_of(type), &a->rows->count,
              .seed = (uint64_t)seed, .first = &a->rows->first, .factor = 1, .weight = weight,
              .y = y);
}

void wf_problem_gauge(const wf_problem *a, wf_array *x, wf_array *y, wf_array *record)
{
    if (!a->user)
        return;
    randomize(a, a->type, 1, NULL, x);
    wf_problem_multiply(a, a->context->now, (wf_product){.alpha = {1, 0}, .x = x, .y = y});
    const double norm =
        wf_measure_of(a->context, a->type, &a->rows->count, y, NULL, 0, record).norm;
    const double gain = norm / sqrt((double)a->rows->size);
    a->user->gain = isfinite(gain) ? gain : 1;
}

int wf_problem_exponent(const wf_problem *a)
{
    return wf_exponent_of(a->matrix ? a->matrix->largest_value : a->user->gain, a->type);
}

int64_t wf_problem_layout_version(const wf_problem *a)
{
    return a->matrix ? a->matrix->storage_version : a->user->layout_version;
}

/* Compares u^H F v with v^H F u for two random vectors, which forgives the rounding errors of an
 * assembly. */
bool wf_map_seems_hermitian(const wf_problem *a, weft_type type, wf_map map, const wf_array *weight)
{
    weft_context *context = a->context;
    const wf_extent two = wf_each(context, 2);
    wf_array *image = wf_array_create(context, &a->rows->count, wf_size_of(type));
    wf_array *dots = wf_array_create(context, &two, sizeof(wf_number)), *probe[2];
    wf_number found[2][2] = {{{0, 0}}};
    for (int k = 0; k < 2; k++) {
        probe[k] = wf_array_create(context, &a->rows->count, wf_size_of(type));
        randomize(a, type, k + 1, weight, probe[k]);
    }
    for (int k = 0; k < 2; k++) {
        map.record(map.self, context->now,
                   (wf_product){.x = probe[k], .y = image, .w = probe[1 - k], .dots = dots});
        wf_array_peek(context, dots, sizeof found[k], found[k]);
    }
    WF_DESTROY(image, dots, probe[0], probe[1]);

    const wf_number form = found[0][DOT_WITH_W], mirror = found[1][DOT_WITH_W];
    const double epsilon = wf_is_single(type) ? 10 * FLT_EPSILON : 1e4 * DBL_EPSILON;
    const double typical =
        hypot(form.re, form.im) + sqrt(weight ? (double)a->rows->size : found[0][DOT_WITH_Y].re);
    return hypot(form.re - mirror.re, form.im + mirror.im) <= epsilon * typical;
}

static void multiply_near_one(void *argument, wf_graph *graph, wf_product product)
{
    const wf_problem *a = argument;
    product.alpha.re = ldexp(1, -wf_problem_exponent(a));
    wf_problem_multiply(a, graph, product);
}

bool wf_problem_seems_hermitian(wf_problem a, const wf_options *options)
{
    wf_preconditioner *jacobi =
        a.matrix ? wf_preconditioner_create(a.matrix, options, "auto", a.type) : NULL;
    const bool is_hermitian = wf_map_seems_hermitian(&a, a.type, (wf_map){multiply_near_one, &a},
                                                     jacobi ? jacobi->diagonal : NULL);
    wf_preconditioner_destroy(jacobi);
    return is_hermitian;
}
