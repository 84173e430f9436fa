/* New values, a replay or a refresh, and a solve, again and again, with nothing allocated and
 * nothing copied. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"

#include <weft/weft_structure.h>

enum { STEPS = 1000, STEPS_ON_SEVERAL_LANES = 10 };

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];
static const stencil plain = {5, 4, 1, HERMITIAN, true, false},
                     with_corners = {5, 4, 1, HERMITIAN, true, true};

typedef struct {
    weft_context *context;
    const reference *a[2];
    weft_arrays arrays[2]; /* of the steps, in turn */
    weft_matrix *matrix;
} stepper;

static stepper make_stepper(weft_context *context, stencil shape)
{
    const array_form form = {.memory = context_info(context).on_gpu ? WEFT_DEVICE : WEFT_HOST};
    const reference *a = stencil_matrix(real, shape);
    stepper s = {context, {a, reference_scaled(a, 1.5)}, .matrix = make_matrix(context, a)};
    for (int turn = 0; turn < 2; turn++)
        s.arrays[turn] = make_arrays(s.a[turn], form);
    return s;
}

/* Only a lone GPU reads the caller's values in place. */
static int64_t bytes_of_step(const stepper *s)
{
    const weft_context_info info = context_info(s->context);
    return info.on_gpu && info.lanes > 1 ? s->arrays->entries * (int64_t)real->size : 0;
}

/* The first steps may still make scratch arrays. */
static void expect_steady(const stepper *s, weft_solver *solver, weft_graph *update)
{
    const int64_t rows = s->a[0]->rows;
    const int steps = context_info(s->context).lanes == 1 ? STEPS : STEPS_ON_SEVERAL_LANES;
    const number *load = random_numbers(real, rows);
    weft_vector *b = make_vector(s->context, real, rows, load);
    weft_vector *x = make_vector(s->context, real, rows, NULL);
    weft_context_info before = {0};
    for (int step = -2; step < steps; step++) {
        if (step == 0)
            before = context_info(s->context);
        const weft_arrays *arrays = &s->arrays[step % 2 != 0];
        weft_result result;
        expect_ok(weft_matrix_set_values(s->matrix, arrays->value, arrays->memory));
        expect_ok(update ? weft_graph_replay(update) : weft_solver_refresh(solver));
        expect_ok(weft_solver_solve(solver, b, x, &result));
        expect_true(result.converged && result.iterations > 0);
    }
    const weft_context_info after = context_info(s->context);
    expect_true(before.allocations > 0 && after.allocations == before.allocations);
    expect_true(after.copied_bytes - before.copied_bytes == steps * bytes_of_step(s));
    expect_true(reference_residual(s->a[1], load, read_vector(x, real, rows)) < 2e-6);
    expect_true(context_info(s->context).copied_bytes - after.copied_bytes ==
                rows * (int64_t)real->size);
}

/* P = K^T K, for K = I - L D^-1. */
static void a_graph_recomputes_the_preconditioner(void **state)
{
    const stepper s = make_stepper(*state, plain);
    weft_vector *d = make_vector(*state, real, s.a[0]->rows, NULL);
    weft_matrix *identity = NULL, *l = NULL, *ld = NULL, *k = NULL, *kt = NULL, *p = NULL;
    expect_ok(weft_matrix_identity(s.matrix, &identity));
    weft_graph *update = begin_graph(*state);
    expect_ok(weft_matrix_get_diagonal(s.matrix, d));
    expect_ok(weft_vector_invert(d, d));
    expect_ok(weft_matrix_part(s.matrix, WEFT_STRICT_LOWER, &l));
    expect_ok(weft_matrix_scale(NULL, adopt_matrix(l), d, &ld));
    expect_ok(weft_matrix_sum(1, adopt_matrix(identity), -1, adopt_matrix(ld), &k));
    expect_ok(weft_matrix_transpose(adopt_matrix(k), WEFT_TRANSPOSE, &kt));
    expect_ok(weft_matrix_product(1, adopt_matrix(kt), k, 0, NULL, &p));
    expect_ok(weft_graph_end(update));

    const weft_operator m = operator_of(*state, real, adopt_matrix(p), AS_GRAPH);
    weft_solver *solver = make_solver(s.matrix, "rtol=1e-6");
    expect_ok(weft_solver_set_preconditioner(solver, &m));
    expect_steady(&s, solver, update);
}

/* With corners the grid has no red-black order. */
static void a_refresh_recomputes_ic(void **state)
{
    const stepper s = make_stepper(*state, with_corners);
    expect_steady(&s, make_solver(s.matrix, "pc=ic rtol=1e-6"), NULL);
}

static void a_refresh_recomputes_ainv(void **state)
{
    const stepper s = make_stepper(*state, with_corners);
    expect_steady(&s, make_solver(s.matrix, "pc=ainv rtol=1e-6"), NULL);
}

static void a_refresh_recomputes_amg(void **state)
{
    const stepper s = make_stepper(*state, (stencil){14, 12, 1, HERMITIAN, true, false});
    expect_steady(&s, make_solver(s.matrix, "pc=amg rtol=1e-6"), NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_graph_recomputes_the_preconditioner),
        TEST(a_refresh_recomputes_ic),
        TEST(a_refresh_recomputes_ainv),
        TEST(a_refresh_recomputes_amg),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
