/* x gains the combination of the last solutions that leaves the least residual (Fischer, Comput.
 * Methods Appl. Mech. Engrg. 163, 1998). Their images are found anew each time, so A may change in
 * any way. Successive solutions are nearly parallel; their differences span the same space, and are
 * independent enough for the normal equations. */
#include "projection.h"

#include "solve.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* Row j has w_k^H w_j for k up to j, and the last has w_k^H r. */
typedef wf_number dot_table[WF_MOST_HISTORY + 1][WF_MOST_HISTORY];

void wf_history_destroy(wf_history *history)
{
    wf_array_destroy_all(history->difference, WF_MOST_HISTORY);
    wf_bundle_destroy(&history->images);
    wf_array_destroy(history->dots);
    *history = (wf_history){0};
}

/* Collective. Returns whether the solver keeps a history, of the length that its options ask. */
static bool has_history(weft_solver *solver)
{
    const wf_problem *a = &solver->a;
    wf_history *history = &solver->history;
    const int capacity = (int)solver->options.history;
    if (!wf_chose(solver->options.guess, "projection"))
        return false;
    if (history->images.capacity == capacity)
        return true;
    wf_history_destroy(history);
    history->images = wf_bundle_create(a, capacity);
    history->dots = wf_array_record(a->context, sizeof(dot_table));
    for (int k = 0; k < capacity; k++)
        history->difference[k] = wf_array_create(a->context, &a->rows->count, wf_size_of(a->type));
    if (!wf_agree(a->context))
        wf_history_destroy(history);
    return history->dots;
}

/* By Cholesky's method, G = R^H R, with r as one more column. A vector that those before it nearly
 * span gets no weight. */
static void solve_normal_equations(int count, dot_table dots, double least_pivot,
                                   double complex *weight)
{
    double complex column[WF_MOST_HISTORY + 1][WF_MOST_HISTORY] = {{0}}; /* of R */
    double inverse[WF_MOST_HISTORY] = {0};                               /* of its diagonal, or 0 */
    for (int j = 0; j <= count; j++) {
        double taken = 0;
        for (int k = 0; k < j; k++) {
            double complex rest = dots[j][k].re + I * dots[j][k].im;
            for (int i = 0; i < k; i++)
                rest -= conj(column[k][i]) * column[j][i];
            column[j][k] = inverse[k] > 0 ? rest * inverse[k] : 0;
            taken += creal(conj(column[j][k]) * column[j][k]);
        }
        if (j < count) {
            const double pivot = dots[j][j].re - taken;
            inverse[j] = pivot > least_pivot * dots[j][j].re ? 1 / sqrt(pivot) : 0;
        }
    }
    for (int k = count - 1; k >= 0; k--) {
        double complex rest = column[count][k];
        for (int j = k + 1; j < count; j++)
            rest -= inverse[j] > 0 ? column[j][k] * weight[j] : 0;
        weight[k] = inverse[k] > 0 ? rest * inverse[k] : 0;
    }
}

/* The images are divided by about ||b||, which keeps their squares in range. */
static void find_weights(const wf_solve *s, double complex *weight)
{
    const wf_problem *a = &s->solver->a;
    const wf_history *history = &s->solver->history;
    const wf_bundle *images = &history->images;
    const int count = history->count;
    const double scale = ldexp(1, -wf_exponent_of(s->b_norm, a->type));
    for (int j = 0; j < count; j++) {
        wf_problem_multiply(
            a, a->context->now,
            (wf_product){.alpha = {scale, 0}, .x = history->difference[j], .y = images->vector[j]});
        wf_bundle_find_parts(images, j + 1, images->vector[j], history->dots, j * WF_MOST_HISTORY);
    }
    wf_bundle_find_parts(images, count, s->solver->residual, history->dots,
                         count * WF_MOST_HISTORY);
    dot_table dots = {{{0, 0}}};
    wf_array_peek(a->context, history->dots, sizeof dots, dots);
    solve_normal_equations(count, dots, wf_is_single(a->type) ? FLT_EPSILON : 1e4 * DBL_EPSILON,
                           weight);
    for (int k = 0; k < count; k++)
        weight[k] *= scale;
}

void wf_project_guess(wf_solve *s)
{
    weft_solver *solver = s->solver;
    const wf_problem *a = &solver->a;
    const wf_history *history = &solver->history;
    if (!has_history(solver) || history->count == 0 || s->norm <= s->goal)
        return;
    double complex weight[WF_MOST_HISTORY] = {0};
    find_weights(s, weight);
    wf_array *guess = solver->best, *residual = history->images.vector[0];
    wf_problem_copy(a, s->x, guess);
    for (int k = history->count - 1; k >= 0; k--)
        if (weight[k] != 0)
            wf_problem_combine(a, (wf_number){creal(weight[k]), cimag(weight[k])},
                               history->difference[k], 1, guess);
    const double norm = wf_find_residual(s, guess, residual);
    if (norm < s->norm) {
        wf_problem_copy(a, guess, s->x);
        wf_problem_copy(a, residual, solver->residual);
        s->norm = norm;
    }
}

/* Each new difference is the new one before it less the old, and takes the old one's array. */
void wf_remember_solution(wf_solve *s)
{
    const wf_problem *a = &s->solver->a;
    wf_history *history = &s->solver->history;
    if (!has_history(s->solver))
        return;
    const int count = history->count + (history->count < history->images.capacity);
    wf_array *next = history->difference[count - 1];
    wf_problem_copy(a, s->x, next);
    for (int k = 0; k < count; k++) {
        wf_array *old = history->difference[k];
        history->difference[k] = next;
        if (k + 1 < count)
            wf_problem_combine(a, (wf_number){1, 0}, next, -1, old);
        next = old;
    }
    history->count = count;
}
