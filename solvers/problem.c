#include "problem.h"

#include "precond/preconditioner.h"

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

void wf_problem_fill(const wf_problem *a, double value, wf_array *y)
{
    WF_RECORD(a->context->now, fill, wf_variant_of(a->type), &a->rows->count, .value = {value, 0},
              .y = y);
}

void wf_problem_copy(const wf_problem *a, const wf_array *x, wf_array *y)
{
    WF_RECORD(a->context->now, copy, wf_variant_of(a->type), &a->rows->count, .x = x, .y = y);
}

void wf_problem_combine(const wf_problem *a, wf_number alpha, const wf_array *x, double beta,
                        wf_array *y)
{
    wf_record_combination(a->context->now, a->type, &a->rows->count, NULL,
                          (wf_product){.alpha = alpha, .x = x, .beta = {beta, 0}, .y = y});
}

void wf_problem_randomize(const wf_problem *a, weft_type type, int seed, const wf_array *weight,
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
    wf_problem_randomize(a, a->type, 1, NULL, x);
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
