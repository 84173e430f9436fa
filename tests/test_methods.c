/* The Krylov methods without the driver, which would hide a fault by restarting: on systems that
 * are built by hand, with a preconditioner that is a map. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include "krylov/method.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RESTART = 32, MOST_ITERATIONS = 200, MOST_MAPS = 2 };

/* A map that multiplies by its matrices in turn. */
typedef struct {
    const wf_operator *matrices[MOST_MAPS];
    int count, calls;
} products;

typedef struct {
    const reference *a;
    const reference *maps[MOST_MAPS]; /* the preconditioner takes these in turn, */
    const number *m;                  /* or is this diagonal */
    wf_executor executor;
} design;

typedef struct {
    const reference *a;
    const wf_method *method;
    products multiplier, preconditioner;
    wf_system system;
    void *self;
    wf_graph *loop;
} rig;

typedef struct {
    wf_progress progress;
    const number *u;
} run_outcome;

static void record_product(void *self, wf_graph *graph, wf_product product)
{
    products *map = self;
    product.alpha.re = 1;
    wf_record_product(graph, map->matrices[map->calls++ % map->count], product);
}

/* The rows of all matrices must be split alike, so each is given the pattern of A. */
static wf_map add_matrix(products *map, weft_context *context, const reference *a,
                         const reference *values)
{
    reference *matrix = reference_scaled(a, 0);
    for (int64_t k = 0; k < values->count; k++)
        reference_add(matrix, values->entries[k].row, values->entries[k].column,
                      values->entries[k].value);
    map->matrices[map->count++] = wf_exact_operator(make_matrix(context, reference_sorted(matrix)));
    return (wf_map){record_product, map};
}

static void write_vector(const rig *it, wf_array *vector, const number *values)
{
    expect_true(wf_array_write_all(it->system.context, vector, it->system.rows,
                                   pack(it->a->type, it->a->rows, values)));
}

static void leave(void *context)
{
    wf_leave(context);
}

static void release_rig(void *self)
{
    rig *it = self;
    wf_graph_destroy(it->loop);
    wf_system_release(&it->system);
}

static void set_up_system(rig *it, weft_context *context, design plan)
{
    wf_system *s = &it->system;
    *s = (wf_system){.context = context,
                     .type = plan.a->type->type,
                     .variant = wf_variant_of(plan.a->type->type),
                     .restart = RESTART,
                     .a = add_matrix(&it->multiplier, context, plan.a, plan.a),
                     .most_groups = 1};
    s->rows = &it->multiplier.matrices[0]->matrix->rows.count;
    for (int i = 0; i < MOST_MAPS && plan.maps[i]; i++)
        s->preconditioner = add_matrix(&it->preconditioner, context, plan.a, plan.maps[i]);
    defer(release_rig, it);
    s->r = wf_system_vector(s);
    s->u = wf_system_vector(s);
    s->progress = wf_system_records(s, 1, sizeof(wf_progress));
    if (plan.m) {
        wf_array *m = wf_system_vector(s);
        write_vector(it, m, plan.m);
        s->m = m;
    }
}

static rig *make_rig(weft_context *context, const char *ksp, design plan)
{
    wf_enter(context);
    defer(leave, context);
    rig *it = scratch(1, sizeof *it);
    it->a = plan.a;
    it->method = wf_method_named(ksp + strlen("ksp="));
    set_up_system(it, context, plan);
    it->self = scratch(1, it->method->size);
    it->method->create(it->self, &it->system);
    it->loop =
        wf_graph_create_loop(context, it->system.progress, it->system.most_groups, plan.executor);
    do
        it->method->iterate(it->self, &it->system, it->loop);
    while (!wf_graph_end_iteration(it->loop));
    wf_graph_close(it->loop);
    return it;
}

static run_outcome run(const rig *it, const number *r, double goal, int64_t limit, bool resume)
{
    const wf_system *s = &it->system;
    const scalar_type *type = it->a->type;
    const wf_extent once = wf_each(s->context, 1);
    write_vector(it, s->r, r);
    write_vector(it, s->u, constant_numbers(it->a->rows, NAN));
    WF_RECORD(s->context->now, start_progress, WF_INDEX, &once,
              .initial = {.limit = limit, .estimate = 1, .goal = goal * goal, .ceiling = 1e30},
              .progress = s->progress);
    it->method->start(it->self, s, resume);
    wf_graph_repeat(it->loop, WF_ALL_PASSES);
    if (it->method->finish)
        it->method->finish(it->self, s);

    run_outcome outcome;
    void *u = scratch(it->a->rows, type->size);
    expect_true(wf_array_peek(s->context, s->progress, sizeof outcome.progress, &outcome.progress));
    expect_true(wf_array_read_all(s->context, s->u, s->rows, u));
    outcome.u = unpack(type, it->a->rows, u);
    return outcome;
}

static double goal_for(const reference *a, const number *b)
{
    return a->type->rtol * (double)norm(a->rows, b);
}

/* b - A u, which must be as long as the method believes. */
static const number *residual_of(const reference *a, const number *b, run_outcome outcome)
{
    number *r = reference_multiply(a, outcome.u);
    for (int64_t i = 0; i < a->rows; i++)
        r[i] = round_to(a->type, b[i] - r[i]);
    const double length = (double)norm(a->rows, r), estimate = sqrt(outcome.progress.estimate);
    expect(outcome.progress.stop == WF_CHECK, "it stopped for reason %d", outcome.progress.stop);
    expect(fabs(length - estimate) <= 0.01 * length + 100 * a->type->epsilon * norm(a->rows, b),
           "the residual is %g, and its estimate %g", length, estimate);
    return r;
}

/* One run is enough, but for pipelined CG, which asks for a true residual on the way. */
static run_outcome reach_goal(const rig *it, const number *b)
{
    const double goal = goal_for(it->a, b);
    run_outcome outcome = run(it, b, goal, MOST_ITERATIONS, false);
    const number *r = residual_of(it->a, b, outcome);
    if (it->method == &wf_cg_pipelined && norm(it->a->rows, r) > goal) {
        outcome = run(it, r, goal, MOST_ITERATIONS, true);
        r = residual_of(it->a, r, outcome);
    }
    expect(norm(it->a->rows, r) <= 2 * goal, "no solution after %" PRId64 " iterations",
           outcome.progress.iterations);
    return outcome;
}

static number *inverse_diagonal(const reference *a)
{
    number *inverse = constant_numbers(a->rows, 0);
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        if (entry->row == entry->column)
            inverse[entry->row] = round_to(a->type, 1 / entry->value);
    return inverse;
}

/* D^-1 - weight D^-1 (A - D) D^-1, where D is the diagonal of A: Jacobi for a weight of 0, and the
 * next term of the Neumann series for 1. */
static reference *neumann_matrix(const reference *a, long double weight)
{
    const number *inverse = inverse_diagonal(a);
    reference *m = reference_create(a->type, a->rows, a->rows);
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        reference_add(m, entry->row, entry->column,
                      entry->row == entry->column
                          ? inverse[entry->row]
                          : -weight * inverse[entry->row] * entry->value * inverse[entry->column]);
    return m;
}

static reference *small_matrix(const scalar_type *type)
{
    return stencil_matrix(type, (stencil){9, 11, 1, HERMITIAN, .varies = true});
}

static void check_diagonal_map(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = small_matrix(type);
    const number *b = random_numbers(type, a->rows);
    const rig *fused = make_rig(context, ksp, (design){a, .m = inverse_diagonal(a)});
    const rig *mapped = make_rig(context, ksp, (design){a, .maps = {neumann_matrix(a, 0)}});
    enum { STEPS = 3 };
    const double wanted = (double)norm(a->rows, residual_of(a, b, run(fused, b, 0, STEPS, false)));
    const double got = (double)norm(a->rows, residual_of(a, b, run(mapped, b, 0, STEPS, false)));
    expect(fabs(got - wanted) <= 1e-2 * wanted, "the residual is %g, not %g", got, wanted);
}

static void a_diagonal_map_takes_the_steps_of_the_diagonal(void **state)
{
    for_each_method_and_type(*state, check_diagonal_map);
}

static void check_executors(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = small_matrix(type);
    const number *b = random_numbers(type, a->rows);
    design plan = {a, .maps = {neumann_matrix(a, 1)}};
    const run_outcome fused = reach_goal(make_rig(context, ksp, plan), b);
    plan.executor = WF_DATAFLOW;
    expect_same(a->rows, reach_goal(make_rig(context, ksp, plan), b).u, fused.u);
}

static void executors_give_the_same_bits_with_a_map(void **state)
{
    for_each_method_and_type(*state, check_executors);
}

static void check_resuming(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = small_matrix(type);
    const number *b = random_numbers(type, a->rows);
    const rig *it = make_rig(context, ksp, (design){a, .maps = {neumann_matrix(a, 0.5)}});
    if (!it->method->resumes)
        return;
    const double wanted = run(it, b, 0, 3, false).progress.estimate;
    const number *r = residual_of(a, b, run(it, b, 0, 1, false));
    r = residual_of(a, r, run(it, r, 0, 1, true));
    const double got = run(it, r, 0, 1, true).progress.estimate;
    expect(fabs(got - wanted) <= (type->is_float ? 3e-2 : 1e-6) * wanted,
           "the estimate is %g, not %g", got, wanted);
}

static void resuming_from_the_true_residual_loses_nothing(void **state)
{
    for_each_method_and_type(*state, check_resuming);
}

static void check_degenerate(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = tridiagonal_matrix(type, 2, -1, 3, -1);
    const rig *it = make_rig(context, ksp, (design){a, .maps = {neumann_matrix(a, 1)}});
    const number *zeros = constant_numbers(a->rows, 0);
    for (int resume = 0; resume <= it->method->resumes; resume++) {
        const run_outcome outcome = run(it, zeros, 0, MOST_ITERATIONS, resume);
        expect_true(outcome.progress.stop == WF_CHECK && outcome.progress.iterations == 0);
        expect_true(outcome.progress.estimate == 0);
        expect_same(a->rows, outcome.u, zeros);
        reach_goal(it, random_numbers(type, a->rows));
    }
}

static void the_residual_may_be_zero_and_lanes_empty(void **state)
{
    for_each_method_and_type(*state, check_degenerate);
}

/* After two steps of CG or GMRES, the residual is orthogonal to both directions, or to their
 * images, whatever the preconditioner did. With a second map that is far from the first, only a
 * flexible method achieves that. */
static void check_flexible(weft_context *context, const scalar_type *type)
{
    const reference *a = small_matrix(type);
    const number *b = random_numbers(type, a->rows);
    const design plan = {
        a, .maps = {neumann_matrix(a, 1), tridiagonal_matrix(type, a->rows, 0, 1, 0)}};
    const char *const methods[] = {"ksp=fcg", "ksp=fgmres"};
    for (int m = 0; m < COUNT(methods); m++) {
        case_begin("%s", methods[m]);
        const rig *it = make_rig(context, methods[m], plan);
        const run_outcome outcome = run(it, b, 0, 2, false);
        const number *r = residual_of(a, b, outcome);
        const number *against =
            it->method == &wf_fcg ? outcome.u : reference_multiply(a, outcome.u);
        expect_true(fabsl(creall(dot(a->rows, against, r))) <=
                    100 * type->epsilon * norm(a->rows, against) * norm(a->rows, b));
        reach_goal(it, b);
        case_end();
    }
}

static void flexible_methods_allow_a_map_that_changes(void **state)
{
    for_each_type(*state, check_flexible);
}

/* Every third entry of the diagonal is negative. */
static reference *indefinite_matrix(const scalar_type *type)
{
    reference *a = small_matrix(type);
    for (triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        if (entry->row == entry->column && entry->row % 3 == 0)
            entry->value = -entry->value;
    return a;
}

static void check_minres(weft_context *context, const scalar_type *type)
{
    const reference *a = indefinite_matrix(type);
    const reference *definite = neumann_matrix(small_matrix(type), 0.5);
    const number *b = random_numbers(type, a->rows);
    const run_outcome positive =
        reach_goal(make_rig(context, "ksp=minres", (design){a, .maps = {definite}}), b);
    const design negative = {a, .maps = {reference_scaled(definite, -1)}};
    expect_same(a->rows, reach_goal(make_rig(context, "ksp=minres", negative), b).u, positive.u);
    reach_goal(make_rig(context, "ksp=minres", (design){a, .m = inverse_diagonal(a)}), b);

    const rig *it = make_rig(context, "ksp=minres", (design){a, .maps = {neumann_matrix(a, 0)}});
    const run_outcome outcome = run(it, b, 0, MOST_ITERATIONS, false);
    expect_true(outcome.progress.stop == WF_MET_INDEFINITE && isfinite(norm(a->rows, outcome.u)));
}

static void minres_needs_only_a_definite_map_of_either_sign(void **state)
{
    for_each_type(*state, check_minres);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_diagonal_map_takes_the_steps_of_the_diagonal),
        TEST(executors_give_the_same_bits_with_a_map),
        TEST(resuming_from_the_true_residual_loses_nothing),
        TEST(the_residual_may_be_zero_and_lanes_empty),
        TEST(flexible_methods_allow_a_map_that_changes),
        TEST(minres_needs_only_a_definite_map_of_either_sign),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
