/* The methods converge on a singular system if b is in A's range. So b loses the rest once, and x
 * loses its part in the null space whenever it changes. */
#include "null_space.h"

#include "solve.h"

#include <math.h>

void wf_null_space_destroy(wf_null_space *space)
{
    wf_bundle_destroy(&space->basis);
    wf_array_destroy(space->consistent_b);
    *space = (wf_null_space){0};
}

void wf_null_space_remove(const wf_null_space *space, wf_array *x)
{
    wf_bundle_remove_parts(&space->basis, space->count, x);
}

/* The second pass removes what rounding left of a large part. */
static void remove_fully(const wf_null_space *space, wf_array *x)
{
    wf_null_space_remove(space, x);
    wf_null_space_remove(space, x);
}

/* ---- Making it ---- */

/* Takes in the basis's next vector, unless those before it span it. */
static void orthonormalise(weft_solver *solver, wf_null_space *space)
{
    const wf_problem *a = &solver->a;
    wf_array *next = space->basis.vector[space->count];
    const double given = wf_solver_norm(solver, next);
    if (!isfinite(given))
        wf_fail(&a->context->failure, WEFT_BAD_ARGUMENT,
                "a vector of the null space, or its norm, is not finite");
    remove_fully(space, next);
    const double rest = wf_solver_norm(solver, next);
    if (rest > sqrt(wf_epsilon_of(a->type)) * given) {
        wf_problem_combine(a, (wf_number){1 / rest, 0}, next, 0, next);
        space->count++;
    }
}

static wf_null_space create(weft_solver *solver, bool has_constant, int count,
                            weft_vector *const *vectors)
{
    const wf_problem *a = &solver->a;
    weft_context *context = a->context;
    wf_null_space space = {wf_bundle_create(a, has_constant + count), .version = -1};
    space.consistent_b = wf_array_create(context, &a->rows->count, wf_size_of(a->type));
    for (int k = -has_constant; k < count && !wf_failed(context); k++) {
        wf_array *next = space.basis.vector[space.count];
        if (k < 0)
            wf_problem_fill(a, 1, next);
        else
            wf_problem_copy(
                a, wf_vector_adopt(vectors[k], "of the null space", context, a->type, a->rows),
                next);
        orthonormalise(solver, &space);
    }
    return space;
}

weft_status weft_solver_set_null_space(weft_solver *solver, bool has_constant, int count,
                                       weft_vector *const *vectors)
{
    enum { MOST_VECTORS = 1 << 20 };
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    weft_context *context = solver->a.context;
    const bool is_valid = count == 0 || (count > 0 && count <= MOST_VECTORS && vectors);
    if (!is_valid)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "%s: count must be from 0 to %d, with so many vectors", __func__, MOST_VECTORS);
    if (!wf_ranks_same(context, 2 * (int64_t)count + has_constant))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on the null space");
    wf_null_space space = {0};
    if (is_valid && !wf_failed(context) && has_constant + count > 0)
        space = create(solver, has_constant, count, vectors);
    wf_wait(context);
    if (wf_agree(context)) {
        wf_null_space_destroy(&solver->null_space);
        solver->null_space = space;
    } else {
        wf_null_space_destroy(&space);
    }
    solver->is_untouched = true;
    return wf_solver_finish(solver);
}

/* ---- The right-hand side ---- */

/* An unsymmetric A may have another null space on its left, and a b that it can reach would then
 * lose by the projection. A random vector's image shows whether that is so. */
static bool is_also_left(weft_solver *solver)
{
    const wf_problem *a = &solver->a;
    wf_array *probe = solver->best, *image = solver->residual;
    wf_problem_randomize(a, a->type, 1, NULL, probe);
    wf_problem_multiply(
        a, a->context->now,
        (wf_product){.alpha = {ldexp(1, -wf_problem_exponent(a)), 0}, .x = probe, .y = image});
    const double typical = wf_solver_norm(solver, image) / sqrt((double)a->rows->size);
    wf_problem_copy(a, image, probe);
    wf_null_space_remove(&solver->null_space, probe);
    wf_problem_combine(a, (wf_number){1, 0}, image, -1, probe);
    const double epsilon = wf_epsilon_of(a->type);
    return wf_solver_norm(solver, probe) <=
           (sqrt(epsilon) + epsilon * sqrt((double)a->rows->size)) * typical;
}

void wf_make_consistent(wf_solve *s)
{
    weft_solver *solver = s->solver;
    const wf_problem *a = &solver->a;
    wf_null_space *space = &solver->null_space;
    if (space->count == 0)
        return;
    if (!a->matrix || space->version != solver->version.all) { /* an operator changes unseen */
        space->is_left = is_also_left(solver);
        space->version = wf_agree(a->context) ? solver->version.all : -1;
    }
    if (!space->is_left)
        return;
    wf_problem_copy(a, s->b, space->consistent_b);
    remove_fully(space, space->consistent_b);
    wf_problem_copy(a, s->b, solver->residual);
    wf_problem_combine(a, (wf_number){-1, 0}, space->consistent_b, 1, solver->residual);
    s->result->inconsistency = wf_solver_norm(solver, solver->residual) / s->b_norm;
    const double rest = wf_solver_norm(solver, space->consistent_b);
    s->b = space->consistent_b;
    s->b_norm = rest > 4 * wf_epsilon_of(a->type) * s->b_norm ? rest : 0; /* or it is rounding */
}
