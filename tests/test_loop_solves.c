/* From one solve to the next: options, the preconditioner's reuse, first guesses, null spaces, and
 * the callbacks that watch a solve. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "solving.h"

#include <weft/weft_async.h>
#include <weft/weft_loop.h>

#include <inttypes.h>
#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

typedef struct {
    weft_context *context;
    const reference *a;
    weft_matrix *matrix;
    weft_solver *solver;
    const number *b, *x; /* x is the last solution */
} stepper;

static stepper make_stepper(weft_context *context, const reference *a, const char *options)
{
    weft_matrix *matrix = make_matrix(context, a);
    return (stepper){context,
                     a,
                     matrix,
                     make_solver(matrix, text("guess=zero %s", options)),
                     random_numbers(a->type, a->rows),
                     constant_numbers(a->rows, 0)};
}

static reference *grid(const scalar_type *type, bool has_corners)
{
    return stencil_matrix(type, (stencil){7, 6, 1, HERMITIAN, true, has_corners});
}

/* One lane takes all cases. Several cost more, and take a sample. */
static bool is_sampled(const weft_context *context, int index)
{
    return context_info(context).lanes == 1 || index % 7 == 3;
}

static weft_result step(stepper *s)
{
    const scalar_type *type = s->a->type;
    void *x = pack(type, s->a->rows, s->x);
    weft_result result;
    expect_ok(weft_solver_solve_arrays(s->solver, 1, pack(type, s->a->rows, s->b), x, 0, WEFT_HOST,
                                       &result));
    s->x = unpack(type, s->a->rows, x);
    return result;
}

/* Sets the options, and fails unless the solve then converges. */
static weft_result solved(stepper *s, const char *options)
{
    expect_ok(weft_solver_set_options(s->solver, options));
    const weft_result result = step(s);
    expect(result.converged, "%s after %" PRId64, weft_reason_name(result.reason),
           result.iterations);
    expect_true_verdict(s->a, s->b, s->a->type->is_float ? 1e-4 : 1e-8,
                        (solve_outcome){result, s->x});
    return result;
}

/* A becomes D A D, for a D from 1/spread to spread. */
static void change_values(stepper *s, double spread)
{
    const number *exponent = random_numbers(real, s->a->rows);
    reference *a = reference_create(s->a->type, s->a->rows, s->a->cols);
    for (const triplet *e = s->a->entries; e < s->a->entries + s->a->count; e++)
        reference_add(a, e->row, e->column,
                      e->value *
                          pow(spread, (double)creall(exponent[e->row] + exponent[e->column])));
    s->a = a;
    expect_ok(weft_matrix_set_values(s->matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}

static const number *preconditioned(const stepper *s)
{
    void *z = scratch(s->a->rows, s->a->type->size);
    expect_ok(weft_solver_precondition_arrays(s->solver, pack(s->a->type, s->a->rows, s->b), z,
                                              WEFT_HOST));
    return unpack(s->a->type, s->a->rows, z);
}

/* ---- Options ---- */

static void tolerances_and_limits_need_no_set_up(void **state)
{
    stepper s = make_stepper(*state, grid(real, true), "pc=ic rtol=1e-2");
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
    stepper s = make_stepper(*state, grid(real, true), "ksp=gmres rtol=0.5 min-it=5");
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

/* ---- Reuse ---- */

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
        stepper s = make_stepper(*state, grid(real, false), kinds[k]);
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
    stepper s = make_stepper(*state, grid(real, true), "pc=ic reuse=keep max-it=40");
    solved(&s, "");
    change_values(&s, 10);
    const weft_result result = solved(&s, "");
    expect_true(result.reuse == WEFT_REFRESHED && result.iterations > 20);
    expect_true(solved(&s, "").iterations < 20);
}

static void growing_iterations_rebuild(void **state)
{
    stepper s = make_stepper(*state, grid(real, true), "pc=ic reuse=keep rebuild-growth=2");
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
    stepper s = make_stepper(*state, grid(real, false), "");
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
        make_stepper(context, grid(type, false),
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
    stepper s = make_stepper(*state, reference_scaled(grid(real, false), 1e200),
                             "guess=projection history=10");
    s.b = reference_multiply(s.a, s.b);
    for (int time = 0; time < 12; time++) {
        s.x = constant_numbers(s.a->rows, 0);
        expect_true((solved(&s, "").iterations == 0) == (time > 0));
    }
}

/* ---- Null spaces ---- */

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

/* Eliminating the red rows raises this residual, and several cycles only bring it back. */
static void gmres_outlasts_a_rise_from_eliminated_rows(void **state)
{
    reference *a = tridiagonal_matrix(real, 41, -1, 2, -1);
    stepper s = make_stepper(*state, a, "pc=ic ksp=gmres restart=2 rtol=0.9");
    s.b = constant_numbers(a->rows, 1);
    expect_true(step(&s).converged);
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

    s = make_stepper(*state, grid(real, false), "ksp=cg max-it=100"); /* which is not singular */
    expect_ok(weft_solver_set_null_space(s.solver, true, 0, NULL));
    const weft_result result = step(&s);
    expect_true(!result.converged);
    expect_true_verdict(s.a, s.b, 1e-8, (solve_outcome){result, s.x});
}

/* ---- Watching ---- */

typedef struct {
    const stepper *s;
    int64_t heard, tested;
    double norm[1000];
    int64_t last; /* iteration, at which the test gives */
    weft_verdict verdict;
    const number *x;
} observer;

static void monitor(void *data, const weft_progress *progress)
{
    observer *o = data;
    expect_true(progress->iteration == o->heard && o->heard < COUNT(o->norm) && !progress->x);
    o->norm[o->heard++] = progress->residual_norm / progress->b_norm;
}

static weft_verdict test(void *data, const weft_progress *progress)
{
    observer *o = data;
    const reference *a = o->s->a;
    o->x = read_vector(progress->x, a->type, a->rows);
    o->tested++;
    const double residual = reference_residual(a, o->s->b, o->x);
    expect_true(fabs(progress->residual_norm / progress->b_norm - residual) < 1e-14);
    expect_product(a, -1, o->x, 1, o->s->b, read_vector(progress->residual, a->type, a->rows));
    if (o->heard > 0) {
        expect_true(o->heard == progress->iteration + 1);
        expect_true(fabs(o->norm[progress->iteration] / residual - 1) < 0.01);
    }
    return progress->iteration >= o->last ? o->verdict : WEFT_GO_ON;
}

static void watching_changes_no_iterate(void **state)
{
    static const char *const kinds[] = {"pc=jacobi", "pc=ic", "pc=ic ordering=rcm partition=graph",
                                        "pc=jacobi precision=mixed executor=dataflow"};
    for (int k = COUNT(kinds); ksp_option(k / COUNT(kinds)); k++) {
        if (!is_sampled(*state, k))
            continue;
        const char *options =
            text("%s %s restart=4", ksp_option(k / COUNT(kinds)), kinds[k % COUNT(kinds)]);
        case_begin("%s", options);
        stepper s = make_stepper(*state, grid(real, false), text("%s rtol=1e-4", options));
        const weft_result plain = step(&s);
        const number *x = s.x;
        observer o = {&s, .last = plain.iterations, .verdict = WEFT_ACCEPT};
        expect_ok(weft_solver_set_monitor(s.solver, monitor, &o));
        expect_true(step(&s).iterations == plain.iterations && o.heard == plain.iterations + 1);
        expect_same(s.a->rows, s.x, x);
        expect_true(o.norm[0] == 1 && fabs(o.norm[plain.iterations] / plain.residual - 1) < 0.01);

        o.heard = 0;
        expect_ok(weft_solver_set_convergence_test(s.solver, test, &o));
        const weft_result tested = step(&s);
        expect_true(tested.converged && tested.reason == WEFT_ACCEPTED);
        expect_true(tested.iterations == plain.iterations && o.tested == plain.iterations + 1);
        expect_same(s.a->rows, s.x, x);
        expect_same(s.a->rows, o.x, x);
        case_end();
    }
}

static void a_monitor_hears_all_of_a_long_run(void **state)
{
    stepper s = make_stepper(*state, tridiagonal_matrix(real, 80, -1, 2, -1), "");
    for (int form = AS_MATRIX; form <= AS_CALLBACK; form += AS_CALLBACK) {
        observer o = {.s = &s};
        s.solver = make_operator_solver(operator_of(*state, real, s.matrix, (operator_form)form),
                                        NULL, "guess=zero pc=none");
        expect_ok(weft_solver_set_monitor(s.solver, monitor, &o));
        expect_true(solved(&s, "").iterations == o.heard - 1 && o.heard > 70);
        expect_true(o.norm[o.heard - 1] <= 1e-8 && o.norm[o.heard - 2] > 1e-8);
    }
}

static void a_test_takes_the_place_of_the_tolerances(void **state)
{
    stepper s = make_stepper(*state, grid(real, false), "rtol=0.5 test-every=3");
    observer o = {&s, .last = 5, .verdict = WEFT_GIVE_UP};
    expect_ok(weft_solver_set_convergence_test(s.solver, test, &o));
    const weft_result stopped = step(&s);
    expect_true(stopped.reason == WEFT_STOPPED && !stopped.converged);
    expect_true(stopped.iterations == 6 && o.tested == 3);
    expect_same(s.a->rows, s.x, o.x);

    o = (observer){&s, .verdict = WEFT_ACCEPT};
    expect_true(step(&s).iterations == 0);
    expect_ok(weft_solver_set_options(s.solver, "min-it=2 test-every=1"));
    expect_true(step(&s).iterations == 2);

    o.verdict = (weft_verdict)9;
    weft_vector *b = make_vector(*state, real, s.a->rows, s.b);
    weft_vector *x = make_vector(*state, real, s.a->rows, NULL);
    weft_result result;
    expect_status(weft_solver_solve(s.solver, b, x, &result), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "weft_verdict");
    weft_request *request = NULL;
    expect_ok(weft_solver_solve_async(*state, &s.solver, b, x, &result, &request));
    expect_status(weft_request_wait(&request), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "blocking");
    expect_ok(weft_solver_set_convergence_test(s.solver, NULL, NULL));
    solved(&s, "rtol=1e-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tolerances_and_limits_need_no_set_up),
        TEST(min_it_does_not_restart_gmres),
        TEST(refused_options_change_nothing),
        TEST(each_kind_is_kept_refreshed_and_rebuilt),
        TEST(keeping_outlasts_a_new_storage_where_it_can),
        TEST(a_kept_preconditioner_that_fails_is_refreshed),
        TEST(growing_iterations_rebuild),
        TEST(a_preconditioner_follows_only_its_own_matrix),
        TEST(projection_finds_what_earlier_solutions_span),
        TEST(projection_survives_repeats_and_huge_units),
        TEST(preconditioners_tolerate_pure_neumann),
        TEST(gmres_outlasts_a_rise_from_eliminated_rows),
        TEST(a_null_space_works_in_each_type),
        TEST(a_null_space_need_not_be_orthonormal),
        TEST(b_stays_unless_the_null_space_is_on_both_sides),
        TEST(watching_changes_no_iterate),
        TEST(a_monitor_hears_all_of_a_long_run),
        TEST(a_test_takes_the_place_of_the_tolerances),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
