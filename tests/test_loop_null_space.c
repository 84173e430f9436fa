/* Singular systems whose null space is given. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"
#include "stepper.h"

#include <weft/weft_loop.h>

#include <inttypes.h>
#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static number mean_of(int64_t count, const number *x)
{
    return dot(count, constant_numbers(count, 1), x) / count;
}

static void expect_neumann_solved(stepper *s, double rtol)
{
    const int64_t n = s->a->rows;
    number *consistent = constant_numbers(n, 0);
    for (int64_t i = 0; i < n; i++)
        consistent[i] = s->b[i] - mean_of(n, s->b);
    s->x = constant_numbers(n, 3);
    expect_ok(weft_solver_set_options(s->solver, text("guess=given rtol=%g", rtol)));
    expect_ok(weft_solver_set_null_space(s->solver, true, 0, NULL));
    const weft_result result = step(s);
    expect(result.converged && result.iterations < 400, "%s after %" PRId64,
           weft_reason_name(result.reason), result.iterations);
    expect_true_verdict(s->a, consistent, rtol, (solve_outcome){result, s->x});
    expect_true(cabsl(mean_of(n, s->x)) < 10 * s->a->type->epsilon * norm(n, s->x));
    expect_true(fabsl(result.inconsistency - cabsl(mean_of(n, s->b)) * sqrtl(n) / norm(n, s->b)) <
                1e-5);
}

/* On a line, the factorisation is exact, and its last pivot is 0. */
static void preconditioners_tolerate_pure_neumann(void **state)
{
    static const char *const kinds[] = {"jacobi", "ic", "ilu", "ainv"};
    const stencil shapes[] = {{8, 7, 1, SYMMETRIC, true, false},
                              {6, 5, 1, SYMMETRIC, false, true},
                              {20, 1, 1, SYMMETRIC, true, false}};
    for (int k = 0; k < 48; k++) {
        if (!is_sampled(*state, k))
            continue;
        const int shape = k / 16;
        const char *options =
            text("pc=%s ksp=%s precision=%s ordering=%s", kinds[k % 4], k / 4 % 2 ? "gmres" : "cg",
                 k / 8 % 2 ? "mixed" : "double", shape == 2 ? "natural" : "auto");
        case_begin("shape %d, %s", shape, options);
        stepper s = make_stepper(*state, no_flux_matrix(real, shapes[shape]), options);
        expect_neumann_solved(&s, 1e-10);
        case_end();
    }
}

static void check_constant_null_space(weft_context *context, const scalar_type *type)
{
    const stencil shape = {5, 4, 1, SYMMETRIC, true, false};
    stepper s = make_stepper(context, no_flux_matrix(type, shape), "");
    expect_neumann_solved(&s, type->rtol);
    s.b = constant_numbers(s.a->rows, 0.1);
    const weft_result result = step(&s);
    expect_true(result.converged && result.inconsistency > 0.999 && norm(s.a->rows, s.x) == 0);
}

static void a_null_space_works_in_each_type(void **state)
{
    for_each_type(*state, check_constant_null_space);
}

/* Ten separate pairs, each with a constant of its own. The last vector repeats the sum of all. */
static void a_null_space_need_not_be_orthonormal(void **state)
{
    enum { PAIRS = 10, N = 2 * PAIRS };
    reference *a = reference_create(real, N, N);
    weft_vector *vectors[PAIRS];
    for (int i = 0; i < N; i++) {
        reference_add(a, i, i, 1 + (i >> 1));
        reference_add(a, i, i ^ 1, -1 - (i >> 1));
    }
    for (int k = 0; k < PAIRS; k++) {
        number *values = constant_numbers(N, 0);
        for (int i = 0; i < 2 * (k + 1); i++)
            values[i] = 5;
        vectors[k] = make_vector(*state, real, N, values);
    }
    stepper s = make_stepper(*state, a, "");
    expect_ok(weft_solver_set_null_space(s.solver, true, PAIRS, vectors));
    expect_ok(weft_vector_fill(vectors[0], NAN));
    expect_status(weft_solver_set_null_space(s.solver, false, 1, vectors), WEFT_BAD_ARGUMENT);
    expect_status(weft_solver_set_null_space(s.solver, false, 1, NULL), WEFT_BAD_ARGUMENT);
    expect_true(step(&s).converged);
    for (int i = 0; i < N; i++)
        expect_true(cabsl(s.x[i] - (s.b[i] - s.b[i ^ 1]) / (4 + 4 * (i >> 1))) < 1e-7);
}

static void b_stays_unless_the_null_space_is_on_both_sides(void **state)
{
    stepper s =
        make_stepper(*state, no_flux_matrix(real, (stencil){5, 4, 1, GENERAL, true, false}), "");
    s.b = unpack(real, s.a->rows, pack(real, s.a->rows, reference_multiply(s.a, s.b)));
    expect_ok(weft_solver_set_null_space(s.solver, true, 0, NULL));
    expect_true(solved(&s, "").inconsistency == 0 && cabsl(mean_of(s.a->rows, s.x)) < 1e-14);

    s = make_stepper(*state, hermitian_grid(real, false),
                     "ksp=cg max-it=100"); /* which is not singular */
    expect_ok(weft_solver_set_null_space(s.solver, true, 0, NULL));
    const weft_result result = step(&s);
    expect_true(!result.converged);
    expect_true_verdict(s.a, s.b, 1e-8, (solve_outcome){result, s.x});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(preconditioners_tolerate_pure_neumann),
        TEST(a_null_space_works_in_each_type),
        TEST(a_null_space_need_not_be_orthonormal),
        TEST(b_stays_unless_the_null_space_is_on_both_sides),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
