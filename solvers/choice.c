/* What `auto` means for the method and the precision. */
#include "solver.h"

#include <float.h>
#include <math.h>

enum {
    /* Below these the matrix lies in cache, and float saves less than its extra iterations cost. */
    LEAST_MIXED_ENTRIES_ON_GPU = 2000000,
    LEAST_MIXED_ENTRIES_ON_CPU = 250000, /* of each lane */
    MOST_LATENCY_ROWS_ON_GPU = 10000000,
    MOST_LATENCY_ROWS_ON_CPU = 20000,
    /* A tighter max-it is taken to be meant exactly, and float may overrun it. */
    LEAST_MIXED_MAX_IT = 1000
};

/* Compares u^H A v with v^H A u for two random vectors, which forgives the rounding errors of an
 * assembly. The vectors are weighted so that the rows count alike, however they are scaled. */
static bool seems_hermitian(weft_solver *solver)
{
    weft_matrix *matrix = solver->matrix;
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    const int exponent = wf_exponent_of(matrix->largest_value, matrix->type);
    const wf_extent two = wf_each(context, 2);
    wf_array *product = wf_array_create(context, &rows->count, wf_size_of(matrix->type));
    wf_array *dots = wf_array_create(context, &two, sizeof(wf_number));
    wf_array *const probe[2] = {solver->residual, solver->best};
    wf_number form[2] = {{0, 0}, {0, 0}};

    for (int k = 0; k < 2; k++)
        WF_RECORD(context->now, randomize, wf_variant_of(matrix->type), &rows->count,
                  .seed = (uint64_t)k + 1, .first = &rows->first, .factor = ldexp(1, exponent),
                  .weight = solver->preconditioner.diagonal, .y = probe[k]);
    for (int k = 0; k < 2; k++) {
        wf_record_product(context->now, wf_exact_operator(matrix),
                          (wf_product){.alpha = {ldexp(1, -exponent), 0},
                                       .x = probe[k],
                                       .y = product,
                                       .w = probe[1 - k],
                                       .dots = dots});
        wf_array_peek(context, dots, sizeof form[k], &form[k]);
    }
    wf_array_destroy(product);
    wf_array_destroy(dots);

    const double epsilon = wf_is_single(matrix->type) ? 10 * FLT_EPSILON : 1e4 * DBL_EPSILON;
    const double typical = hypot(form[0].re, form[0].im) + sqrt((double)rows->size);
    return hypot(form[0].re - form[1].re, form[0].im + form[1].im) <= epsilon * typical;
}

static bool tries_mixed(const weft_solver *solver)
{
    const weft_matrix *matrix = solver->matrix;
    weft_context *context = matrix->context;
    const wf_options *options = &solver->options;
    if (wf_is_single(matrix->type) || wf_chose(options->precision, "double"))
        return false;
    const int64_t least = context->on_gpu ? LEAST_MIXED_ENTRIES_ON_GPU : LEAST_MIXED_ENTRIES_ON_CPU;
    const int64_t lanes = wf_ranks_sum(context, context->lanes);
    return wf_chose(options->precision, "mixed") ||
           (matrix->all_entries >= least * lanes &&
            (options->max_it == 0 || options->max_it >= LEAST_MIXED_MAX_IT));
}

/* Whether a sum over the ranks takes longer than one more pass over a lane's rows. */
static bool is_bound_by_latency(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const int64_t most = context->on_gpu ? MOST_LATENCY_ROWS_ON_GPU : MOST_LATENCY_ROWS_ON_CPU;
    return context->ranks > 1 && matrix->rows.size <= most * wf_ranks_sum(context, context->lanes);
}

static void add_method(weft_solver *solver, const wf_method *method)
{
    if (tries_mixed(solver))
        solver->recipes[solver->recipe_count++] = (wf_recipe){method, true};
    solver->recipes[solver->recipe_count++] = (wf_recipe){method, false};
}

void wf_choose_recipes(weft_solver *solver)
{
    const wf_method *named = wf_method_named(solver->options.ksp);
    if (named) {
        add_method(solver, named);
    } else {
        if (seems_hermitian(solver))
            add_method(solver, is_bound_by_latency(solver->matrix) ? &wf_cg_single : &wf_cg);
        add_method(solver, &wf_bicgstab);
        add_method(solver, &wf_gmres);
    }
}
