/* The callbacks that watch a solve. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "solving.h"
#include "stepper.h"

#include <weft/weft_async.h>
#include <weft/weft_loop.h>

#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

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
        stepper s =
            make_stepper(*state, hermitian_grid(real, false), text("%s rtol=1e-4", options));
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
    stepper s = make_stepper(*state, hermitian_grid(real, false), "rtol=0.5 test-every=3");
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
        TEST(watching_changes_no_iterate),
        TEST(a_monitor_hears_all_of_a_long_run),
        TEST(a_test_takes_the_place_of_the_tolerances),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
