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
    MOST_PIPELINED_ROWS_ON_GPU = 1000000,
    MOST_PIPELINED_ROWS_ON_CPU = 3000,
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

    wf_preconditioner *jacobi =
        wf_preconditioner_create(matrix, &solver->options, "auto", matrix->type);
    for (int k = 0; k < 2 && jacobi; k++)
        WF_RECORD(context->now, randomize, wf_variant_of(matrix->type), &rows->count,
                  .seed = (uint64_t)k + 1, .first = &rows->first, .factor = 1,
                  .weight = jacobi->diagonal, .y = probe[k]);
    for (int k = 0; k < 2; k++) {
        wf_record_product(context->now, wf_exact_operator(matrix),
                          (wf_product){.alpha = {ldexp(1, -exponent), 0},
                                       .x = probe[k],
                                       .y = product,
                                       .w = probe[1 - k],
                                       .dots = dots});
        wf_array_peek(context, dots, sizeof form[k], &form[k]);
    }
    WF_DESTROY(product, dots);
    wf_preconditioner_destroy(jacobi);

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

/* A sum over the ranks may take longer than a few more passes over a lane's rows. Between nodes
 * it may even be worth hiding, but pipelining is too delicate for float. */
static const wf_method *choose_cg(const weft_matrix *matrix, bool is_mixed)
{
    weft_context *context = matrix->context;
    const int64_t rows = matrix->rows.size / wf_ranks_sum(context, context->lanes);
    if (context->spans_nodes && !is_mixed && !wf_is_single(matrix->type) &&
        rows <= (context->on_gpu ? MOST_PIPELINED_ROWS_ON_GPU : MOST_PIPELINED_ROWS_ON_CPU))
        return &wf_cg_pipelined;
    const int64_t most = context->on_gpu ? MOST_LATENCY_ROWS_ON_GPU : MOST_LATENCY_ROWS_ON_CPU;
    return context->ranks > 1 && rows <= most ? &wf_cg_single : &wf_cg;
}

/* Adds a recipe in double, after the same in float if it `is_mixed`. */
static void add_recipes(weft_solver *solver, wf_recipe recipe)
{
    if (recipe.is_mixed)
        solver->recipes[solver->recipe_count++] = recipe;
    recipe.is_mixed = false;
    solver->recipes[solver->recipe_count++] = recipe;
}

void wf_choose_recipes(weft_solver *solver)
{
    const wf_method *named = wf_method_named(solver->options.ksp);
    const bool is_mixed = tries_mixed(solver);
    if (named) {
        add_recipes(solver, (wf_recipe){named, is_mixed, false});
        return;
    }
    if (seems_hermitian(solver)) {
        add_recipes(solver, (wf_recipe){choose_cg(solver->matrix, is_mixed), is_mixed, true});
        add_recipes(solver, (wf_recipe){&wf_minres, is_mixed, true});
    }
    add_recipes(solver, (wf_recipe){&wf_bicgstab, is_mixed, false});
    add_recipes(solver, (wf_recipe){&wf_gmres, is_mixed, false});
}
