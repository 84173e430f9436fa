/* The V-cycle. It smooths alike on the way down and up, and so is Hermitian if A is. */
#include "level.h"

#include <math.h>

/* Coarse levels are cheap to sweep, and a second sweep keeps the iterations from growing. */
enum { LEAST_COARSE_SWEEPS = 2 };

/* Jacobi's steps are the reciprocal roots of the Chebyshev polynomial on [lower, 1], taken from
 * either end in turn to keep the iterates small. Complex eigenvalues allow no step above 2. */
static double step_of(const wf_level *level, int sweep, int sweeps)
{
    const double lower = sweeps == 1 ? 0.2 : 0.15, unsymmetric_step = 1.6;
    const int root = sweep % 2 ? sweeps - 1 - sweep / 2 : sweep / 2;
    if (!level->is_hermitian)
        return unsymmetric_step;
    return 2 / (1 + lower + (1 - lower) * cos(M_PI * (root + 0.5) / sweeps));
}

static void find_residual(const wf_level *level, wf_graph *graph, const wf_array *b)
{
    wf_scaled_operator_multiply(
        &level->product, graph,
        (wf_product){
            .alpha = {-1, 0}, .x = level->x, .beta = {1, 0}, .v = b, .y = level->residual});
}

static void apply_smoother(const wf_level *level, wf_graph *graph, const wf_array *r, wf_array *z)
{
    const wf_preconditioner *smoother = level->smoother;
    smoother->kind->apply(smoother, graph, smoother->factor, r, z);
}

/* y = x + M^-1 (b - A x), where y is of `type`. */
static void relax(const wf_level *level, wf_graph *graph, double step, const wf_array *b,
                  weft_type type, wf_array *y)
{
    const wf_variant mixing = wf_mixed_variant(type, level->type);
    const wf_extent *rows = &level->a->rows.count;
    find_residual(level, graph, b);
    if (level->smoother) {
        apply_smoother(level, graph, level->residual, level->correction);
        WF_RECORD(graph, add_widening, mixing, rows, .x = level->x, .more = level->correction,
                  .y = y);
    } else {
        WF_RECORD(graph, relax, mixing, rows, .step = step, .weight = level->weight,
                  .residual = level->residual, .x = level->x, .y = y);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static void correct_from_coarser(const wf_level *level, wf_graph *graph, int sweeps,
                                 const wf_array *b)
{
    const wf_level *coarser = level->coarser;
    find_residual(level, graph, b);
    wf_record_product(graph, wf_exact_operator(level->r),
                      (wf_product){.alpha = {1, 0}, .x = level->residual, .y = coarser->b});
    wf_cycle(coarser, graph, sweeps < LEAST_COARSE_SWEEPS ? LEAST_COARSE_SWEEPS : sweeps,
             level->type, 1, coarser->b, coarser->x);
    wf_record_product(
        graph, wf_exact_operator(level->p),
        (wf_product){.alpha = {1, 0}, .x = coarser->x, .beta = {1, 0}, .y = level->x});
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void wf_cycle(const wf_level *level, wf_graph *graph, int sweeps, weft_type type, double factor,
              const wf_array *r, wf_array *z)
{
    const wf_extent *rows = &level->a->rows.count;
    const wf_variant mixing = wf_mixed_variant(type, level->type);
    const bool copies = type != level->type || factor != 1;
    const wf_array *b = copies ? level->b : r;
    if (level->dense[0]) {
        WF_RECORD(graph, solve_coarsest, mixing, rows, .own = rows, .inverse = level->dense[0],
                  .factor = factor, .b = r, .x = z);
        return;
    }

    if (copies || !level->smoother)
        WF_RECORD(graph, begin_relaxing, mixing, rows, .factor = factor, .given = r,
                  .step = step_of(level, 0, sweeps), .weight = level->weight,
                  .b = copies ? level->b : NULL, .x = level->smoother ? NULL : level->x);
    if (level->smoother)
        apply_smoother(level, graph, b, level->x);
    for (int sweep = 1; sweep < sweeps; sweep++)
        relax(level, graph, step_of(level, sweep, sweeps), b, level->type, level->x);
    if (level->coarser)
        correct_from_coarser(level, graph, sweeps, b);
    /* An unsmoothed R makes each level too stiff for diffusion, which a second correction mends. */
    if (level->coarser && level->tentative && level->depth == 1) {
        relax(level, graph, step_of(level, 0, sweeps), b, level->type, level->x);
        correct_from_coarser(level, graph, sweeps, b);
    }
    for (int sweep = sweeps - 1; sweep > 0; sweep--)
        relax(level, graph, step_of(level, sweep, sweeps), b, level->type, level->x);
    relax(level, graph, step_of(level, 0, sweeps), b, type, z);
}
