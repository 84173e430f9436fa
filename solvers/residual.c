/* The true residual, from the user's A and in its precision. */
#include "solve.h"

#include <math.h>

/* A residual is trusted if rounding can have changed it by no more than this part. */
static const double most_rounding = 0.05;

static bool is_trusted(const wf_solve *s, wf_measure found)
{
    const weft_matrix *matrix = s->solver->a.matrix;
    const double rounding =
        wf_epsilon_of(matrix->type) * sqrt((double)matrix->longest_row) * found.other_size;
    return rounding <= most_rounding * fmax(found.norm, s->goal) / s->b_norm;
}

/* With a huge x, as on a singular system, b - A x can round to anything, even to 0. A matrix then
 * has a more exact product; a user's operator is what it computes. */
double wf_find_residual(const wf_solve *s, const wf_array *x, wf_array *residual)
{
    const wf_problem *a = &s->solver->a;
    const weft_matrix *matrix = a->matrix;
    wf_problem_copy(a, s->b, residual);
    wf_problem_multiply(a, a->context->now,
                        (wf_product){.alpha = {-1, 0}, .x = x, .beta = {1, 0}, .y = residual});
    wf_measure found =
        wf_measure_of(a->context, a->type, &a->rows->count, residual, x,
                      matrix ? matrix->largest_value / s->b_norm : 0, s->solver->measure);
    if (matrix && found.other_is_finite && !is_trusted(s, found)) {
        wf_record_exact_residual(matrix, s->b, x, residual);
        found.norm = wf_solver_norm(s->solver, residual);
    }
    return found.other_is_finite && isfinite(found.norm) ? found.norm : INFINITY;
}

/* A (c x) and c (A x) differ by what rounding x and its product does to a residual. */
bool wf_is_down_to_rounding(const wf_solve *s)
{
    const double c = 0.7, margin = 2;
    const weft_solver *solver = s->solver;
    const wf_problem *a = &solver->a;
    wf_array *scaled = solver->best, *noise = solver->residual;
    wf_problem_combine(a, (wf_number){c, 0}, s->x, 0, scaled);
    wf_problem_multiply(a, a->context->now, (wf_product){.alpha = {1, 0}, .x = scaled, .y = noise});
    wf_problem_multiply(a, a->context->now,
                        (wf_product){.alpha = {-c, 0}, .x = s->x, .beta = {1, 0}, .y = noise});
    const double rounding = wf_solver_norm(solver, noise) / c;
    wf_problem_copy(a, s->x, solver->best);
    return wf_find_residual(s, s->x, solver->residual) <= margin * rounding;
}
