/* The calls of weft_async.h. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"
#include "systems.h"

#include <sched.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];
static const char cg[] = "ksp=cg rtol=1e-10";

/* A system with its solution by the blocking calls. */
typedef struct {
    const reference *a;
    const number *b;
    solve_outcome wanted;
} problem;

static problem make_problem(weft_context *context, const reference *a, const char *options)
{
    const number *b = random_numbers(a->type, a->rows);
    return (problem){a, b,
                     expect_solved(context, (solve_request){.a = a, .b = b, .options = options})};
}

static weft_vector *vector_for(weft_context *context, const problem *p, const number *values)
{
    return make_vector(context, p->a->type, p->a->rows, values);
}

static void expect_solution(const problem *p, weft_vector *x)
{
    expect_same(p->a->rows, read_vector(x, p->a->type, p->a->rows), p->wanted.x);
}

static async_system *queue_csr(weft_context *context, const reference *a, const char *options)
{
    return queue_system(context, make_arrays(a, (array_form){0}), false, options);
}

static void systems_side_by_side_give_the_bits_of_blocking_calls(void **state)
{
    static const char *const options[TYPE_COUNT] = {"ksp=cg", "ksp=gmres executor=dataflow",
                                                    "ksp=bicgstab", "ksp=cg-single"};
    weft_context *context = *state;
    problem problems[TYPE_COUNT];
    weft_vector *b[TYPE_COUNT], *x[TYPE_COUNT];
    async_system *systems[TYPE_COUNT];
    for (int i = 0; i < TYPE_COUNT; i++) {
        problems[i] = make_problem(context, irregular_matrix(&scalar_types[i], 200), options[i]);
        b[i] = vector_for(context, &problems[i], problems[i].b);
        x[i] = vector_for(context, &problems[i], NULL);
    }
    for (int i = 0; i < TYPE_COUNT; i++) {
        const array_form form = {.is_coo = i % 2,
                                 .memory = i / 2 && context_info(context).on_gpu ? WEFT_DEVICE
                                                                                 : WEFT_HOST};
        systems[i] = queue_system(context, make_arrays(problems[i].a, form), form.is_coo,
                                  text("rtol=%.17g %s", scalar_types[i].rtol, options[i]));
        queue_solve(context, systems[i], b[i], x[i]);
    }
    for (int i = 0; i < TYPE_COUNT; i++) {
        complete_system(systems[i]);
        expect_same_result(systems[i]->result, problems[i].wanted.result);
        expect_solution(&problems[i], x[i]);
        expect_acts_as(context, systems[i]->matrix, problems[i].a);
    }
}

static problem easy_problem(weft_context *context)
{
    return make_problem(context, easy_matrix(real), cg);
}

static void a_solution_goes_on_to_another_system_and_to_blocking_calls(void **state)
{
    weft_context *context = *state;
    const problem first = easy_problem(context);
    const reference *a = irregular_matrix(real, first.a->rows);
    const problem second = {
        a, first.wanted.x,
        expect_solved(context, (solve_request){.a = a, .b = first.wanted.x, .options = cg})};
    weft_vector *b = vector_for(context, &first, first.b), *x = vector_for(context, &first, NULL);
    weft_vector *y = vector_for(context, &first, NULL), *z = vector_for(context, &first, NULL);
    weft_matrix *blocking = make_matrix(context, a);

    queue_solve(context, queue_csr(context, first.a, cg), b, x);
    queue_solve(context, queue_csr(context, a, cg), x, y);
    expect_ok(weft_matrix_multiply(blocking, 1, y, 0, z));
    expect_product(a, 1, second.wanted.x, 0, first.b, read_vector(z, real, a->rows));
    expect_solution(&first, x);
    expect_solution(&second, y);
}

static void handles_of_blocking_calls_serve_too(void **state)
{
    weft_context *context = *state;
    const problem p = easy_problem(context);
    weft_matrix *matrix = make_matrix(context, p.a);
    weft_vector *b = vector_for(context, &p, p.b), *x = vector_for(context, &p, p.b);
    async_system *system = empty_system();
    expect_ok(weft_solver_create_async(context, &matrix, cg, &system->solver, &system->setting_up));
    complete_system(system);

    expect_ok(weft_vector_fill(x, 0));
    queue_solve(context, system, b, x);
    expect_solution(&p, x); /* which waits */
    bool is_complete = false;
    expect_ok(weft_request_test(&system->solving, &is_complete));
    expect_true(is_complete && !system->solving && system->result.converged);
}

static void testing_or_waiting_for_the_context_finishes_requests(void **state)
{
    weft_context *context = *state;
    async_system *tested = queue_csr(context, easy_matrix(real), cg);
    bool is_complete = false;
    while (!is_complete) {
        expect_true(tested->setting_up && !tested->solver);
        expect_ok(weft_request_test(&tested->setting_up, &is_complete));
        sched_yield();
    }
    expect_true(!tested->setting_up && tested->solver);

    async_system *awaited = queue_csr(context, easy_matrix(real), cg);
    expect_ok(weft_context_wait(context));
    expect_ok(weft_request_test(&awaited->setting_up, &is_complete));
    expect_true(is_complete && awaited->solver);
}

static void expect_refusal(weft_status status, const char *word)
{
    expect_status(status, WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), word);
}

static void a_failure_reaches_the_requests_that_depend_on_it_and_no_others(void **state)
{
    weft_context *context = *state;
    const problem p = easy_problem(context);
    weft_vector *b = vector_for(context, &p, p.b), *x = vector_for(context, &p, NULL);
    weft_arrays narrow = make_arrays(p.a, (array_form){0});
    narrow.cols--;
    async_system *bad_matrix = queue_system(context, narrow, false, cg);
    async_system *bad_solver = queue_csr(context, p.a, "colour=red");
    async_system *good = queue_csr(context, p.a, cg);
    queue_solve(context, bad_matrix, b, x);
    queue_solve(context, bad_solver, b, x);
    queue_solve(context, good, b, x);

    expect_refusal(weft_request_wait(&bad_matrix->creating), "the column of entry");
    expect_refusal(weft_request_wait(&bad_solver->solving), "colour");
    expect_refusal(weft_request_wait(&bad_matrix->solving), "the column of entry");
    expect_refusal(weft_request_wait(&bad_matrix->setting_up), "the column of entry");
    expect_ok(weft_request_wait(&bad_solver->creating));
    expect_true(!bad_matrix->matrix && !bad_matrix->solver && !bad_matrix->result.converged);
    complete_system(good);
    expect_solution(&p, x);

    queue_solve(context, good, x, x);
    expect_refusal(weft_request_wait(&good->solving), "same vector");
    queue_solve(context, good, b, x);
    complete_system(good);
}

static void bad_arguments_leave_no_request(void **state)
{
    weft_context *context = *state, *other = make_context(configuration_options());
    const reference *a = easy_matrix(real);
    weft_vector *b = make_vector(context, real, a->rows, NULL);
    weft_vector *foreign = make_vector(other, real, a->rows, NULL);
    async_system *ready = queue_csr(context, a, cg), *s = empty_system();
    complete_system(ready);

    weft_request *request = NULL;
    expect_refusal(weft_matrix_create_csr_async(context, NULL, &s->matrix, &request),
                   "weft_arrays");
    expect_refusal(weft_matrix_create_coo_async(NULL, NULL, &s->matrix, &request), "context");
    expect_refusal(weft_solver_create_async(context, &s->matrix, cg, &s->solver, &request),
                   "no request");
    expect_refusal(weft_solver_create_async(other, &ready->matrix, cg, &s->solver, &request),
                   "another context");
    expect_refusal(weft_solver_create_async(context, &ready->matrix, cg, &s->solver, NULL),
                   "request");
    expect_refusal(weft_solver_solve_async(context, &ready->solver, b, NULL, &s->result, &request),
                   "x is NULL");
    expect_refusal(
        weft_solver_solve_async(context, &ready->solver, foreign, b, &s->result, &request),
        "another context");
    expect_refusal(weft_solver_solve_async(context, &ready->solver, b, b, NULL, &request),
                   "result");
    expect_refusal(weft_request_wait(NULL), "request");
    expect_refusal(weft_request_test(&request, NULL), "is_complete");
    expect_true(!request);
}

enum { CONTEXT, MATRIX, SOLVER, B, X, OBJECT_COUNT };

/* Destroys everything, from object `first` on, while a set-up and a solve are pending. */
static void destroy_from(int first, const problem *p)
{
    weft_context *context = NULL;
    weft_vector *b = NULL, *x = NULL;
    expect_ok(weft_context_create(configuration_options(), &context));
    expect_ok(weft_vector_create(context, WEFT_DOUBLE, p->a->rows, &b));
    expect_ok(weft_vector_create(context, WEFT_DOUBLE, p->a->rows, &x));
    expect_ok(weft_vector_set(b, pack(real, p->a->rows, p->b), WEFT_HOST));
    async_system *system = queue_csr(context, p->a, cg);
    queue_solve(context, system, b, x);
    expect_ok(weft_request_wait(&system->creating));
    for (int i = 0; i < OBJECT_COUNT; i++) {
        const int object = (first + i) % OBJECT_COUNT;
        if (object == SOLVER)
            expect_ok(weft_request_wait(&system->setting_up));
        weft_context_destroy(object == CONTEXT ? context : NULL);
        weft_matrix_destroy(object == MATRIX ? system->matrix : NULL);
        weft_solver_destroy(object == SOLVER ? system->solver : NULL);
        weft_vector_destroy(object == B ? b : object == X ? x : NULL);
    }
    system->matrix = NULL;
    system->solver = NULL;
    complete_system(system);
    expect_same_result(system->result, p->wanted.result);
}

static void objects_may_be_destroyed_under_a_request(void **state)
{
    const problem p = easy_problem(*state);
    for (int first = 0; first < OBJECT_COUNT; first++)
        destroy_from(first, &p);
}

static void a_system_counts_in_the_context_until_it_is_gone(void **state)
{
    weft_context *context = *state;
    const reference *a = easy_matrix(real);
    const int64_t before = context_info(context).bytes;
    case_begin("a system");
    complete_system(queue_csr(context, a, cg));
    expect_true(context_info(context).bytes > before + a->count * (int64_t)sizeof(double));
    case_end();
    expect_true(context_info(context).bytes == before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(systems_side_by_side_give_the_bits_of_blocking_calls),
        TEST(a_solution_goes_on_to_another_system_and_to_blocking_calls),
        TEST(handles_of_blocking_calls_serve_too),
        TEST(testing_or_waiting_for_the_context_finishes_requests),
        TEST(a_failure_reaches_the_requests_that_depend_on_it_and_no_others),
        TEST(bad_arguments_leave_no_request),
        TEST(objects_may_be_destroyed_under_a_request),
        TEST(a_system_counts_in_the_context_until_it_is_gone),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
