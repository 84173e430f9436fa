/* What a solver keeps from one solve to the next: its set-up under new options, its preconditioner
 * under new values, and its solutions as first guesses. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "stepper.h"

#include <weft/weft_loop.h>

#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* ---- Options ---- */

static void tolerances_and_limits_need_no_set_up(void **state)
{
    stepper s = make_stepper(*state, hermitian_grid(real, true), "pc=ic rtol=1e-2");
    const weft_result loose = step(&s);
    const int64_t allocations = context_info(*state).allocations;
    expect_true(loose.reuse == WEFT_REBUILT && loose.initial_residual == 1 &&
                loose.residual > 1e-8);
    expect_true(fabsl(loose.b_norm / norm(s.a->rows, s.b) - 1) < 1e-12);
    const weft_result tight = solved(&s, "rtol=1e-8 pc=ic");
    expect_true(tight.reuse == WEFT_KEPT && tight.iterations > loose.iterations);
    expect_true(solved(&s, "guess=given").iterations == 0);
    expect_true(solved(&s, "min-it=3").iterations == 3);
    expect_true(solved(&s, "min-it=50 max-it=2").iterations == 2);
    expect_ok(weft_solver_set_options(s.solver, "guess=zero min-it=0"));
    expect_true(step(&s).reason == WEFT_ITERATION_LIMIT);
    expect_true(context_info(*state).allocations == allocations);
    expect_true(solved(&s, "pc=jacobi max-it=auto").reuse == WEFT_REBUILT);
}

static void min_it_does_not_restart_gmres(void **state)
{
    stepper s = make_stepper(*state, hermitian_grid(real, true), "ksp=gmres rtol=0.5 min-it=5");
    expect_true(step(&s).iterations == 5);
    const number *x = s.x;
    expect_ok(weft_solver_set_options(s.solver, "min-it=0 rtol=0 max-it=5"));
    step(&s);
    expect_same(s.a->rows, s.x, x);
}

static void refused_options_change_nothing(void **state)
{
    stepper s = make_stepper(*state, tridiagonal_matrix(real, 8, 1, 0, -1), "pc=none ksp=gmres");
    const char *const refused[] = {"rtol=1 reuse=never", "rtol=1 workers=2", "rtol=1 pc=jacobi"};
    for (int k = 0; k < COUNT(refused); k++) {
        expect_status(weft_solver_set_options(s.solver, refused[k]), WEFT_BAD_ARGUMENT);
        solved(&s, NULL);
    }
}

/* Eliminating the red rows raises this residual, and several cycles only bring it back. */
static void gmres_outlasts_a_rise_from_eliminated_rows(void **state)
{
    reference *a = tridiagonal_matrix(real, 41, -1, 2, -1);
    stepper s = make_stepper(*state, a, "pc=ic ksp=gmres restart=2 rtol=0.9");
    s.b = constant_numbers(a->rows, 1);
    expect_true(step(&s).converged);
}

/* ---- Reuse ---- */

static const number *preconditioned(const stepper *s)
{
    void *z = scratch(s->a->rows, s->a->type->size);
    expect_ok(weft_solver_precondition_arrays(s->solver, pack(s->a->type, s->a->rows, s->b), z,
                                              WEFT_HOST));
    return unpack(s->a->type, s->a->rows, z);
}

static void each_kind_is_kept_refreshed_and_rebuilt(void **state)
{
    static const char *const kinds[] = {"pc=jacobi",
                                        "pc=ic",
                                        "pc=ilu precision=mixed",
                                        "pc=ic ordering=rcm partition=graph",
                                        "pc=afsai",
                                        "pc=neumann",
                                        "pc=chebyshev precision=mixed"};
    for (int k = 0; k < COUNT(kinds); k++) {
        if (!is_sampled(*state, k))
            continue;
        case_begin("%s", kinds[k]);
        stepper s = make_stepper(*state, hermitian_grid(real, false), kinds[k]);
        change_values(&s, 1.1); /* after which the storage stays */
        solved(&s, "");
        int64_t allocations = 0;
        for (int round = 0; round < 2; round++) {
            const number *z = preconditioned(&s);
            allocations = context_info(*state).allocations;
            change_values(&s, 1.05);
            expect_true(solved(&s, "reuse=keep").reuse == WEFT_KEPT);
            if (k + 1 < COUNT(kinds)) /* a polynomial is in the matrix as it is now */
                expect_same(s.a->rows, preconditioned(&s), z);
            expect_true(solved(&s, "reuse=auto").reuse == WEFT_REFRESHED);
            expect_true(preconditioned(&s)[0] != z[0]);
        }
        expect_true(context_info(*state).allocations == allocations);
        expect_true(solved(&s, "").reuse == WEFT_KEPT);
        expect_true(solved(&s, "reuse=refresh").reuse == WEFT_REFRESHED);
        expect_true(solved(&s, "reuse=rebuild").reuse == WEFT_REBUILT);
        case_end();
    }
}

/* The first values that vary make a constant stencil change its storage. */
static void keeping_outlasts_a_new_storage_where_it_can(void **state)
{
    const reference *a = stencil_matrix(real, (stencil){9, 8, 1, HERMITIAN, false, false});
    for (int k = 0; k < 2; k++) {
        stepper s = make_stepper(*state, a, text("precision=mixed pc=%s", k ? "chebyshev" : "ic"));
        solved(&s, "reuse=keep");
        change_values(&s, 1.1);
        expect_true(solved(&s, "").reuse == (k ? WEFT_REBUILT : WEFT_KEPT));
    }
}

static void a_kept_preconditioner_that_fails_is_refreshed(void **state)
{
    stepper s = make_stepper(*state, hermitian_grid(real, true), "pc=ic reuse=keep max-it=40");
    solved(&s, "");
    change_values(&s, 10);
    const weft_result result = solved(&s, "");
    expect_true(result.reuse == WEFT_REFRESHED && result.iterations > 20);
    expect_true(solved(&s, "").iterations < 20);
}

static void growing_iterations_rebuild(void **state)
{
    stepper s =
        make_stepper(*state, hermitian_grid(real, true), "pc=ic reuse=keep rebuild-growth=2");
    const int64_t first = solved(&s, "").iterations;
    change_values(&s, 1.01);
    expect_true(solved(&s, "").reuse == WEFT_KEPT);
    change_values(&s, 3);
    const weft_result slow = solved(&s, "");
    expect_true(slow.reuse == WEFT_KEPT && slow.iterations > 2 * first);
    expect_true(solved(&s, "").reuse == WEFT_REBUILT);
    expect_true(solved(&s, "").reuse == WEFT_KEPT);
}

static void a_preconditioner_follows_only_its_own_matrix(void **state)
{
    stepper s = make_stepper(*state, hermitian_grid(real, false), "");
    weft_matrix *source = make_matrix(*state, s.a);
    s.solver = make_operator_solver((weft_operator){.matrix = s.matrix}, source, "pc=ic");
    solved(&s, "");
    change_values(&s, 1.1);
    expect_true(solved(&s, "").reuse == WEFT_KEPT);
    expect_ok(weft_matrix_set_values(source, make_arrays(s.a, (array_form){0}).value, WEFT_HOST));
    expect_true(solved(&s, "").reuse == WEFT_REFRESHED);
}

/* ---- First guesses ---- */

/* The solutions lie in a space of three vectors, whatever the matrix is at that step. */
static void check_projection(weft_context *context, const scalar_type *type)
{
    if (!is_sampled(context, (int)type->type))
        return;
    stepper s =
        make_stepper(context, hermitian_grid(type, false),
                     text("guess=projection history=3 rtol=%g", type->is_float ? 1e-5 : 1e-9));
    const int64_t n = s.a->rows;
    const number *shapes = random_numbers(type, 3 * n);
    int64_t allocations = 0;
    for (int time = 0; time < 6; time++) {
        change_values(&s, 1.1);
        number *x = constant_numbers(n, 0);
        for (int64_t i = 0; i < n; i++)
            x[i] = shapes[i] + shapes[n + i] * sin(time) + shapes[2 * n + i] * cos(time) * (1 + I);
        s.b = unpack(type, n,
                     pack(type, n, reference_multiply(s.a, unpack(type, n, pack(type, n, x)))));
        const double given = reference_residual(s.a, s.b, s.x);
        const double initial = solved(&s, "").initial_residual;
        expect(initial <= (time < 3         ? 1.001 * given
                           : type->is_float ? 1e-3
                                            : 1e-7),
               "step %d starts at %g", time, initial);
        expect_true(time < 2 || context_info(context).allocations == allocations);
        allocations = context_info(context).allocations;
    }
}

static void projection_finds_what_earlier_solutions_span(void **state)
{
    for_each_type(*state, check_projection);
}

static void projection_survives_repeats_and_huge_units(void **state)
{
    stepper s = make_stepper(*state, reference_scaled(hermitian_grid(real, false), 1e200),
                             "guess=projection history=10");
    s.b = reference_multiply(s.a, s.b);
    for (int time = 0; time < 12; time++) {
        s.x = constant_numbers(s.a->rows, 0);
        expect_true((solved(&s, "").iterations == 0) == (time > 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tolerances_and_limits_need_no_set_up),
        TEST(min_it_does_not_restart_gmres),
        TEST(refused_options_change_nothing),
        TEST(gmres_outlasts_a_rise_from_eliminated_rows),
        TEST(each_kind_is_kept_refreshed_and_rebuilt),
        TEST(keeping_outlasts_a_new_storage_where_it_can),
        TEST(a_kept_preconditioner_that_fails_is_refreshed),
        TEST(growing_iterations_rebuild),
        TEST(a_preconditioner_follows_only_its_own_matrix),
        TEST(projection_finds_what_earlier_solutions_span),
        TEST(projection_survives_repeats_and_huge_units),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
