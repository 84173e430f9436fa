/* Matrices, graphs and callbacks as a solver's operator and as its preconditioner. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "solving.h"

#include <weft/weft_algebra.h>
#include <weft/weft_structure.h>

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { ORDER = 150 };

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

#define expect_refusal(call, word)                                                                 \
    (expect_status(call, WEFT_BAD_ARGUMENT), expect_mention(weft_error_message(), word))

/* Sorted. Its dense row makes the lanes split it otherwise than a diagonal matrix. */
static reference *system_matrix(const scalar_type *type)
{
    return reference_sorted(irregular_matrix(type, ORDER));
}

static reference *inverse_diagonal(const reference *a)
{
    reference *d = reference_create(a->type, a->rows, a->rows);
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        if (entry->row == entry->column)
            reference_add(d, entry->row, entry->row, 1 / entry->value);
    return d;
}

static void set_values(weft_matrix *matrix, const reference *a)
{
    expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}

static weft_result expect_solves(weft_context *context, weft_solver *solver, const reference *a)
{
    const number *b = constant_numbers(a->rows, 1);
    weft_vector *x = make_vector(context, a->type, a->rows, NULL);
    solve_outcome outcome = {0};
    expect_ok(
        weft_solver_solve(solver, make_vector(context, a->type, a->rows, b), x, &outcome.result));
    outcome.x = read_vector(x, a->type, a->rows);
    expect(outcome.result.converged, "%s", weft_reason_name(outcome.result.reason));
    expect_true_verdict(a, b, a->type->rtol, outcome);
    return outcome.result;
}

static void expect_as_fast(weft_result got, weft_result wanted)
{
    expect(got.iterations <= wanted.iterations + 1, "%d iterations, against %d",
           (int)got.iterations, (int)wanted.iterations);
}

static void expect_inverse(weft_context *context, weft_solver *solver, const reference *inverse)
{
    const number *r = random_numbers(inverse->type, ORDER);
    weft_vector *z = make_vector(context, inverse->type, ORDER, NULL);
    expect_ok(weft_solver_precondition(solver, make_vector(context, inverse->type, ORDER, r), z));
    expect_product(inverse, 1, r, 0, r, read_vector(z, inverse->type, ORDER));
}

static void check_forms(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = system_matrix(type), *d = inverse_diagonal(a);
    weft_matrix *matrix = make_matrix(context, a), *inverse = make_matrix(context, d);
    const char *options = text("%s rtol=%g restart=4 executor=%s", ksp, type->rtol,
                               type->type == WEFT_FLOAT ? "dataflow" : "fused");
    const weft_result jacobi = expect_solves(context, make_solver(matrix, options), a);
    for (int form = 0, turn = (int)random_below(OPERATOR_FORMS); form < OPERATOR_FORMS; form++) {
        const operator_form of_m = (operator_form)((form + turn) % OPERATOR_FORMS);
        case_begin("forms %d and %d", form, (int)of_m);
        weft_solver *solver = make_operator_solver(
            operator_of(context, type, matrix, (operator_form)form), NULL, options);
        const weft_operator m = operator_of(context, type, inverse, of_m);
        expect_ok(weft_solver_set_preconditioner(solver, &m));
        expect_as_fast(expect_solves(context, solver, a), jacobi);
        expect_inverse(context, solver, d);
        case_end();
    }
}

static void each_form_serves_each_method(void **state)
{
    for_each_method_and_type(*state, check_forms);
}

static void any_scale_is_solved(void **state)
{
    for (int form = AS_GRAPH; form < OPERATOR_FORMS; form++) {
        const reference *a =
            reference_scaled(system_matrix(real), form == AS_GRAPH ? 1e200 : 1e-200);
        const reference *d = inverse_diagonal(a);
        weft_solver *solver =
            make_operator_solver(operator_of(*state, real, make_matrix(*state, a), form), NULL,
                                 text("rtol=%g", real->rtol));
        expect_mention(expect_solves(*state, solver, a).pc, "none");
        const weft_operator m = operator_of(*state, real, make_matrix(*state, d), form);
        expect_ok(weft_solver_set_preconditioner(solver, &m));
        expect_true(strcmp(expect_solves(*state, solver, a).ksp, "cg") == 0);
        expect_inverse(*state, solver, d);
    }
}

static void auto_avoids_cg_with_an_unsymmetric_preconditioner(void **state)
{
    const reference *a = system_matrix(real);
    weft_solver *solver = make_solver(make_matrix(*state, a), text("rtol=%g", real->rtol));
    weft_matrix *inverse = make_matrix(*state, tridiagonal_matrix(real, ORDER, 0.1, 1, 0));
    expect_ok(weft_solver_set_preconditioner(solver, &(weft_operator){.matrix = inverse}));
    expect_mention(expect_solves(*state, solver, a).ksp, "bicgstab");
    expect_ok(weft_solver_set_preconditioner(solver, NULL));
    expect_mention(expect_solves(*state, solver, a).pc, "jacobi");
}

/* The first values are constant, so the second change how the matrix is stored. */
static void a_preconditioner_follows_its_new_values(void **state)
{
    reference *a = reference_create(real, ORDER, ORDER);
    for (int64_t i = 0; i < ORDER; i++)
        reference_add(a, i, i, 1 + i % 9);
    const char *options = text("precision=mixed rtol=%g", real->rtol);
    for (int form = 0; form < OPERATOR_FORMS; form++) {
        weft_matrix *inverse = make_matrix(*state, tridiagonal_matrix(real, ORDER, 0, 1, 0));
        weft_solver *solver = make_solver(make_matrix(*state, a), options);
        const weft_operator m = operator_of(*state, real, inverse, form);
        expect_ok(weft_solver_set_preconditioner(solver, &m));
        const weft_result before = expect_solves(*state, solver, a);
        expect_true((before.float_iterations > 0) == (form == AS_MATRIX));
        set_values(inverse, inverse_diagonal(a));
        expect_true(expect_solves(*state, solver, a).iterations <= 2 && before.iterations > 8);
        expect_inverse(*state, solver, inverse_diagonal(a));
    }
}

/* This ILU is red-black, which as A's own would also halve the system. */
static void the_pc_may_come_from_another_matrix(void **state)
{
    const reference *a = reference_sorted(easy_matrix(real));
    weft_matrix *matrix = make_matrix(*state, a);
    const char *options = text("pc=ilu precision=mixed rtol=%g", real->rtol);
    const weft_result jacobi =
        expect_solves(*state, make_solver(matrix, text("rtol=%g", real->rtol)), a);
    for (int form = 0; form < OPERATOR_FORMS; form++) {
        weft_matrix *other = make_matrix(*state, reference_scaled(a, 1000));
        weft_solver *solver =
            make_operator_solver(operator_of(*state, real, matrix, form), other, options);
        const weft_result result = expect_solves(*state, solver, a);
        expect_mention(result.ordering, "red-black");
        expect_true(result.iterations < jacobi.iterations);
        set_values(other, reference_scaled(a, 1e-9));
        expect_as_fast(expect_solves(*state, solver, a), result);
    }
}

static void a_graph_may_have_its_vectors_moved_or_need_the_host(void **state)
{
    const reference *a = system_matrix(real);
    weft_matrix *matrix = make_matrix(*state, a), *twice = NULL;
    weft_vector *x = make_vector(*state, real, ORDER, NULL);
    weft_vector *t = make_vector(*state, real, ORDER, NULL);
    weft_vector *y = make_vector(*state, real, ORDER, NULL);
    for (int needs_host = 0; needs_host < 2; needs_host++) {
        weft_graph *graph = begin_graph(*state);
        if (needs_host)
            expect_ok(weft_matrix_sum(1, matrix, 1, matrix, &twice));
        expect_ok(weft_matrix_multiply(twice ? twice : matrix, twice ? 0.5 : 1, x, 0, t));
        expect_ok(weft_vector_copy(t, y));
        expect_ok(weft_graph_end(graph));
        weft_matrix_destroy(twice);
        weft_solver *solver =
            make_operator_solver((weft_operator){.graph = graph, .input = x, .output = y}, matrix,
                                 text("rtol=%g", real->rtol));
        const weft_result result = expect_solves(*state, solver, a);
        expect_ok(weft_matrix_multiply(make_matrix(*state, inverse_diagonal(a)), 1, x, 0, t));
        expect_as_fast(expect_solves(*state, solver, a), result);
        expect_refusal(weft_solver_precondition(solver, x, t), "graph works on");
    }
}

typedef struct {
    pthread_t thread;
    int calls, bad_call;
    weft_status (*misbehave)(void *self, weft_vector *y);
    weft_solver *solver;
} witness;

/* The identity, but for one call. */
static weft_status watched_copy(void *data, weft_vector *x, weft_vector *y)
{
    witness *self = data;
    expect_true(pthread_equal(self->thread, pthread_self()));
    expect_true(isfinite(norm(ORDER, read_vector(x, real, ORDER))));
    return ++self->calls == self->bad_call ? self->misbehave(self, y) : weft_vector_copy(x, y);
}

static weft_status run_out_of_memory(void *self, weft_vector *y)
{
    (void)self, (void)y;
    return WEFT_OUT_OF_MEMORY;
}

static weft_status give_nans(void *self, weft_vector *y)
{
    (void)self;
    return weft_vector_fill(y, NAN);
}

static weft_status use_the_solver(void *self, weft_vector *y)
{
    (void)y;
    return weft_solver_refresh(((witness *)self)->solver);
}

static void check_callbacks(weft_context *context, const scalar_type *type, const char *ksp)
{
    if (type != real)
        return;
    const reference *a = system_matrix(real);
    witness seen = {.thread = pthread_self(), .bad_call = 3, .misbehave = run_out_of_memory};
    seen.solver = make_solver(make_matrix(context, a), text("%s rtol=%g", ksp, real->rtol));
    expect_ok(weft_solver_set_preconditioner(
        seen.solver, &(weft_operator){.callback = watched_copy, .data = &seen}));
    weft_vector *b = make_vector(context, real, ORDER, random_numbers(real, ORDER));
    weft_vector *x = make_vector(context, real, ORDER, NULL);
    weft_result result;
    expect_status(weft_solver_solve(seen.solver, b, x, &result), WEFT_OUT_OF_MEMORY);
    expect_mention(weft_error_message(), "preconditioner's callback");
    expect_true(seen.calls == 3 && !result.converged);

    seen.calls = 0;
    seen.misbehave = use_the_solver;
    expect_refusal(weft_solver_solve(seen.solver, b, x, &result), "callback");
    seen.calls = 0;
    seen.misbehave = give_nans;
    expect_ok(weft_solver_solve(seen.solver, b, x, &result));
    expect_true(isfinite(norm(ORDER, read_vector(x, real, ORDER))));
}

static void a_callback_may_fail_and_never_sees_garbage(void **state)
{
    for_each_method_and_double_type(*state, check_callbacks);
}

static void a_derived_matrix_is_measured_before_a_solve(void **state)
{
    const reference *a = system_matrix(real);
    weft_matrix *matrix = make_matrix(*state, a), *huge = NULL;
    expect_ok(weft_matrix_sum(1e200, matrix, 0, matrix, &huge));
    weft_solver *solver = make_solver(adopt_matrix(huge), text("rtol=%g", real->rtol));
    expect_solves(*state, solver, reference_scaled(a, 1e200));
    set_values(matrix, reference_scaled(a, 1e200));
    expect_ok(weft_matrix_recompute(huge));
    expect_refusal(weft_solver_refresh(solver), "not finite");
}

static void bad_operators_are_refused(void **state)
{
    weft_matrix *matrix = make_matrix(*state, system_matrix(real));
    weft_matrix *smaller = make_matrix(*state, tridiagonal_matrix(real, ORDER - 1, 0, 1, 0));
    const weft_operator good = operator_of(*state, real, matrix, AS_GRAPH);
    weft_vector *stranger = make_vector(*state, real, ORDER, NULL);
    const struct {
        weft_operator a;
        const char *word;
    } cases[] = {
        {{0}, "one of"},
        {{.matrix = matrix, .graph = good.graph}, "one of"},
        {{.callback = watched_copy}, "input is NULL"},
        {{.graph = good.graph, .input = good.input}, "an output"},
        {{.graph = good.graph, .input = good.output, .output = good.input}, "not write it"},
        {{.graph = good.graph, .input = good.input, .output = stranger}, "all of its output"},
    };
    weft_solver *solver = NULL;
    for (int k = 0; k < COUNT(cases); k++)
        expect_refusal(weft_solver_create_operator(&cases[k].a, NULL, NULL, &solver),
                       cases[k].word);
    expect_refusal(weft_solver_create_operator(&good, smaller, NULL, &solver), "pc_matrix");
    expect_refusal(weft_solver_create_operator(&good, NULL, "pc=ilu", &solver), "pc_matrix");
    expect_refusal(weft_solver_create_operator(&good, NULL, "partition=graph", &solver), "given");
    expect_true(!solver);

    const reference *a = system_matrix(real);
    solver = make_solver(make_matrix(*state, a), text("rtol=%g", real->rtol));
    expect_refusal(weft_solver_set_preconditioner(NULL, &good), "solver");
    expect_refusal(weft_solver_set_preconditioner(solver, &(weft_operator){.matrix = smaller}),
                   "type or size");
    expect_mention(expect_solves(*state, solver, a).pc, "jacobi");
}

static void a_graph_may_not_make_a_matrix_from_its_input(void **state)
{
    weft_vector *x = make_vector(*state, real, ORDER, constant_numbers(ORDER, 1));
    weft_vector *y = make_vector(*state, real, ORDER, NULL);
    weft_matrix *of_x = NULL;
    weft_graph *graph = begin_graph(*state);
    expect_ok(weft_matrix_from_diagonal(x, &of_x));
    expect_ok(weft_matrix_multiply(of_x, 1, x, 0, y));
    expect_ok(weft_graph_end(graph));
    weft_matrix_destroy(of_x);

    const weft_operator a = {.graph = graph, .input = x, .output = y};
    weft_solver *solver = NULL;
    expect_refusal(weft_solver_create_operator(&a, NULL, NULL, &solver), "make a matrix from");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_form_serves_each_method),
        TEST(a_graph_may_not_make_a_matrix_from_its_input),
        TEST(any_scale_is_solved),
        TEST(auto_avoids_cg_with_an_unsymmetric_preconditioner),
        TEST(a_preconditioner_follows_its_new_values),
        TEST(the_pc_may_come_from_another_matrix),
        TEST(a_graph_may_have_its_vectors_moved_or_need_the_host),
        TEST(a_callback_may_fail_and_never_sees_garbage),
        TEST(a_derived_matrix_is_measured_before_a_solve),
        TEST(bad_operators_are_refused),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
