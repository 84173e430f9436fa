/* The methods on well-behaved systems, and the options that steer them. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"
#include "textbook.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The method of the textbook whose steps this one takes, or nearly so. */
static const char *textbook_method(const char *ksp)
{
    if (strstr(ksp, "bicgstab"))
        return "bicgstab";
    return strstr(ksp, "gmres") ? "gmres" : "cg";
}

/* A matrix that only just meets the method's needs. */
static reference *matrix_for(const scalar_type *type, const char *ksp)
{
    if (strcmp(textbook_method(ksp), "cg") == 0)
        return easy_matrix(type);
    /* Eigenvalues far off the real axis expose a conjugate that is missing or misplaced. */
    return reference_scaled(stencil_matrix(type, (stencil){23, 21, 1, GENERAL, .varies = true}),
                            0.6 + 0.8 * I);
}

static void check_iteration_counts(weft_context *context, const scalar_type *type, const char *ksp)
{
    const char *method = ksp + strlen("ksp=");
    const reference *a = matrix_for(type, ksp);
    const number *b = random_numbers(type, a->rows);
    for (int with_jacobi = 0; with_jacobi <= 1; with_jacobi++) {
        const char *pc = with_jacobi ? "jacobi" : "none";
        const char *options = text("%s pc=%s restart=%d", ksp, pc, TEXTBOOK_RESTART);
        const weft_result result =
            expect_solved(context, (solve_request){a, b, .options = options}).result;
        assert_string_equal(result.ksp, method);
        assert_string_equal(result.pc, pc);
        expect_true(result.float_iterations == 0);
        const int64_t wanted =
            textbook_iterations(textbook_method(ksp), with_jacobi, a, b, type->rtol);
        expect(llabs(result.iterations - wanted) <= 2 + wanted / 8,
               "pc=%s took %" PRId64 " iterations, the textbook %" PRId64, pc, result.iterations,
               wanted);
    }
}

static void methods_take_the_textbook_number_of_steps(void **state)
{
    for_each_method_and_type(*state, check_iteration_counts);
}

static void check_storages(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *matrices[] = {
        irregular_matrix(type, 1201),
        stencil_matrix(type, (stencil){9, 8, 31, HERMITIAN, .varies = false}),
        tridiagonal_matrix(type, 1, 0, 3, 0),
        tridiagonal_matrix(type, 2, -1, 3, -1),
        NULL,
    };
    for (int i = 0; matrices[i]; i++) {
        case_begin("order %" PRId64, matrices[i]->rows);
        solve_request request = {matrices[i], .options = ksp};
        expect_solved(context, request);
        request.options = text("%s precision=mixed", ksp);
        request.rtol = 1e-5;
        if (!type->is_float)
            expect_solved(context, request);
        case_end();
    }
}

static void methods_solve_irregular_constant_and_tiny_systems(void **state)
{
    for_each_method_and_type(*state, check_storages);
}

static void check_automatic_choice(weft_context *context, const scalar_type *type)
{
    static const symmetry symmetries[] = {HERMITIAN, SYMMETRIC, GENERAL};
    for (int i = 0; i < COUNT(symmetries); i++) {
        const symmetry kind = symmetries[i];
        const reference *a = stencil_matrix(type, (stencil){15, 13, 1, kind, .varies = true});
        const weft_result result =
            expect_solved(context, (solve_request){a, .options = "ksp=auto pc=auto"}).result;
        const bool is_hermitian = kind == HERMITIAN || (kind == SYMMETRIC && !type->is_complex);
        expect((strcmp(result.ksp, "cg") == 0) == is_hermitian, "symmetry %d got %s", kind,
               result.ksp);
        assert_string_not_equal(result.ksp, "auto");
        assert_string_not_equal(result.pc, "auto");
    }
}

static void auto_picks_cg_for_hermitian_matrices_alone(void **state)
{
    for_each_type(*state, check_automatic_choice);
}

/* executor=auto is one of the other two, so it also compares one run with the next. */
static void expect_same_bits(weft_context *context, solve_request request)
{
    static const char *const executors[] = {"fused", "dataflow", "auto"};
    const char *options = request.options;
    request.b = random_numbers(request.a->type, request.a->rows);
    solve_outcome outcomes[COUNT(executors)];
    for (int e = 0; e < COUNT(executors); e++) {
        request.options = text("%s restart=16 executor=%s", options, executors[e]);
        outcomes[e] = expect_solved(context, request);
        case_begin("%s", request.options);
        expect_true(outcomes[e].result.iterations == outcomes[0].result.iterations);
        expect_same(request.a->rows, outcomes[e].x, outcomes[0].x);
        case_end();
    }
}

/* Under dataflow each run costs a whole body of tasks, and float starts one for each digit. */
static void check_same_bits(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = matrix_for(type, ksp);
    expect_same_bits(context, (solve_request){a, .options = ksp});
    if (!type->is_float)
        expect_same_bits(
            context, (solve_request){a, .rtol = 1e-2, .options = text("%s precision=mixed", ksp)});
}

static void executors_and_runs_give_the_same_bits(void **state)
{
    for_each_method_and_type(*state, check_same_bits);
}

static void check_precisions(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = matrix_for(type, ksp);
    solve_request request = {a, random_numbers(type, a->rows), .rtol = 1e-13};
    request.options = text("%s precision=double", ksp);
    const weft_result plain = expect_solved(context, request).result;
    request.options = text("%s precision=mixed", ksp);
    const weft_result mixed = expect_solved(context, request).result;
    expect_true(plain.float_iterations == 0 && mixed.float_iterations > 0);
    expect(mixed.iterations <= 3 * plain.iterations / 2 + 5,
           "%" PRId64 " iterations, against %" PRId64 " in double", mixed.iterations,
           plain.iterations);
}

static void float_iterations_reach_double_accuracy(void **state)
{
    for_each_method_and_double_type(*state, check_precisions);
}

static void check_iteration_limit(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = matrix_for(type, ksp);
    const char *options = text("%s pc=none restart=4", ksp);
    solve_request request = {a, random_numbers(type, a->rows), .rtol = 1e-3, .options = options};
    const int64_t needed = expect_solved(context, request).result.iterations;
    const int64_t limits[] = {1, 4, needed - 1, needed};
    for (int i = 0; i < COUNT(limits); i++) {
        request.options = text("%s max-it=%" PRId64, options, limits[i]);
        const weft_reason reason = limits[i] < needed ? WEFT_ITERATION_LIMIT : WEFT_CONVERGED;
        const weft_result result = expect_ending(context, reason, request).result;
        expect(result.iterations == limits[i], "%s: %" PRId64 " iterations", request.options,
               result.iterations);
        expect(result.residual < 1, "%s: x lacks the progress made", request.options);
    }
}

static void the_iteration_limit_is_exact(void **state)
{
    for_each_method_and_type(*state, check_iteration_limit);
}

static void check_absolute_tolerance(weft_context *context, const scalar_type *type,
                                     const char *ksp)
{
    const reference *a = matrix_for(type, ksp);
    const number *b = constant_numbers(a->rows, 4096);
    solve_request request = {a, b, .rtol = 1e-3, .options = ksp};
    const int64_t wanted = expect_solved(context, request).result.iterations;
    request.options = text("%s rtol=1e-30 atol=%Lg", ksp, request.rtol * norm(a->rows, b));
    expect_true(expect_solved(context, request).result.iterations == wanted);
}

static void atol_stops_where_the_equal_rtol_does(void **state)
{
    for_each_method_and_type(*state, check_absolute_tolerance);
}

static void check_reuse(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = matrix_for(type, ksp);
    const char *precision = type->is_float ? "auto" : "mixed";
    weft_solver *solver = make_solver(make_matrix(context, a),
                                      text("%s rtol=%g precision=%s", ksp, type->rtol, precision));
    const number *loads[] = {random_numbers(type, a->rows), random_numbers(type, a->rows)};
    /* The vectors stay the same, as a new one may be laid out anew at its first use. */
    weft_vector *b = make_vector(context, type, a->rows, NULL);
    weft_vector *x = make_vector(context, type, a->rows, NULL);

    enum { SOLVES = 3 };
    int64_t bytes[SOLVES];
    const number *answers[SOLVES];
    for (int i = 0; i < SOLVES; i++) {
        weft_result result;
        expect_ok(weft_vector_set(b, pack(type, a->rows, loads[i % 2]), WEFT_HOST));
        expect_ok(weft_vector_fill(x, 0));
        expect_ok(weft_solver_solve(solver, b, x, &result));
        bytes[i] = context_info(context).bytes;
        answers[i] = read_vector(x, type, a->rows);
        expect(result.converged, "solve %d: %s", i, weft_reason_name(result.reason));
        expect(bytes[i] == bytes[0], "solve %d went from %" PRId64 " to %" PRId64 " bytes", i,
               bytes[0], bytes[i]);
        expect_true(reference_residual(a, loads[i % 2], answers[i]) <= 1.1 * type->rtol);
    }
    expect_same(a->rows, answers[2], answers[0]);
}

static void later_solves_allocate_nothing_and_remember_nothing(void **state)
{
    for_each_method_and_type(*state, check_reuse);
}

static void check_preconditioners(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 203 };
    reference *a = tridiagonal_matrix(type, ORDER, -1, 0, -2);
    reference *inverse = reference_create(type, ORDER, ORDER);
    for (int64_t row = 0; row < ORDER; row++) {
        const number diagonal = round_to(type, (row % 2 ? 5 : -5) + random_number());
        reference_add(a, row, row, diagonal);
        reference_add(inverse, row, row, 1 / diagonal);
    }
    weft_matrix *matrix = make_matrix(context, a);
    const number *values = random_numbers(type, ORDER);
    weft_vector *r = make_vector(context, type, ORDER, values);
    weft_vector *z = make_vector(context, type, ORDER, constant_numbers(ORDER, NAN));

    expect_ok(weft_solver_precondition(make_solver(matrix, "pc=jacobi"), r, z));
    expect_product(inverse, 1, values, 0, NULL, read_vector(z, type, ORDER));
    expect_ok(weft_solver_precondition(make_solver(matrix, "pc=none"), r, z));
    expect_same(ORDER, read_vector(z, type, ORDER), values);
}

static void preconditioners_apply_their_inverse(void **state)
{
    for_each_type(*state, check_preconditioners);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(methods_take_the_textbook_number_of_steps),
        TEST(methods_solve_irregular_constant_and_tiny_systems),
        TEST(auto_picks_cg_for_hermitian_matrices_alone),
        TEST(executors_and_runs_give_the_same_bits),
        TEST(float_iterations_reach_double_accuracy),
        TEST(the_iteration_limit_is_exact),
        TEST(atol_stops_where_the_equal_rtol_does),
        TEST(later_solves_allocate_nothing_and_remember_nothing),
        TEST(preconditioners_apply_their_inverse),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
