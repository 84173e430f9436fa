/* Systems on which a careless solver divides by zero, overflows or claims a false success. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const preconditioners[] = {"pc=none", "pc=jacobi"};

/* Blocks [1 c; c 1], with eigenvalues 1 + c and 1 - c, for c = `first` + 0, 1 or 2 `step`s. */
static reference *pairs_matrix(const scalar_type *type, long double first, long double step)
{
    enum { ORDER = 90 };
    reference *a = tridiagonal_matrix(type, ORDER, 0, 1, 0);
    for (int64_t row = 0; row < ORDER; row++)
        reference_add(a, row, row ^ 1, first + (long double)(row % 6 - row % 2) * step / 2);
    return a;
}

static void check_trivial_starts(weft_context *context, const scalar_type *type, const char *ksp)
{
    enum { ORDER = 101 };
    const reference *a = tridiagonal_matrix(type, ORDER, -1, 4, -1);
    const number *zeros = constant_numbers(ORDER, 0), *threes = constant_numbers(ORDER, 3);

    solve_outcome outcome =
        expect_solved(context, (solve_request){a, zeros, threes, .options = ksp});
    expect_true(outcome.result.iterations == 0);
    expect_same(ORDER, outcome.x, zeros);

    const number *b = reference_multiply(a, threes);
    outcome = expect_solved(context, (solve_request){a, b, threes, .options = ksp});
    expect_true(outcome.result.iterations == 0 && outcome.result.residual == 0);
    expect_same(ORDER, outcome.x, threes);

    const reference *empty = reference_create(type, 0, 0);
    expect_true(expect_solved(context, (solve_request){empty, .options = ksp}).result.iterations ==
                0);
}

static void zero_rhs_exact_guess_and_empty_system_take_no_step(void **state)
{
    for_each_method_and_type(*state, check_trivial_starts);
}

static void check_good_guess(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = easy_matrix(type);
    solve_request request = {a, random_numbers(type, a->rows), .options = ksp};
    const int64_t from_zero = expect_solved(context, request).result.iterations;
    solve_request rough = request;
    rough.rtol = 100 * type->rtol;
    request.guess = expect_solved(context, rough).x;
    const int64_t from_guess = expect_solved(context, request).result.iterations;
    expect_true(0 < from_guess && from_guess < from_zero);
}

static void a_good_guess_saves_steps(void **state)
{
    for_each_method_and_type(*state, check_good_guess);
}

static void check_scales(weft_context *context, const scalar_type *type, const char *ksp)
{
    const long double huge = type->is_float ? 1e25L : 1e200L, tiny = 1 / huge;
    const long double scales[][2] = {{huge, huge}, {tiny, tiny}, {huge, 1}, {1, tiny}};
    const reference *a = tridiagonal_matrix(type, 67, -1 + I, 8, -1 - I);
    for (int i = 0; i < COUNT(scales); i++) {
        case_begin("A times %Lg, b times %Lg", scales[i][0], scales[i][1]);
        solve_request request = {reference_scaled(a, scales[i][0]),
                                 .b = constant_numbers(a->rows, round_to(type, scales[i][1]))};
        request.options = text("%s %s", ksp, preconditioners[i % 2]);
        expect_solved(context, request);
        request.options = text("%s %s precision=mixed", ksp, preconditioners[1 - i % 2]);
        request.rtol = 1e-3;
        if (!type->is_float)
            expect_solved(context, request);
        case_end();
    }
}

static void squares_out_of_range_do_no_harm(void **state)
{
    for_each_method_and_type(*state, check_scales);
}

static reference *mixed_signs_matrix(const scalar_type *type)
{
    reference *a = tridiagonal_matrix(type, 90, -1, 0, -1);
    for (int64_t row = 0; row < a->rows; row++)
        reference_add(a, row, row, row % 2 ? 4 : -4);
    return a;
}

static void check_definiteness(weft_context *context, const scalar_type *type, const char *ksp)
{
    const bool is_cg = strstr(ksp, "cg") && !strstr(ksp, "bicgstab");
    const reference *negative = reference_scaled(easy_matrix(type), -1);
    /* The diagonal of the first is positive, so only the iteration can find it out. */
    const reference *indefinite[] = {pairs_matrix(type, 2, 0.5), mixed_signs_matrix(type)};
    for (int p = 0; p < COUNT(preconditioners); p++) {
        const char *options = text("%s %s", ksp, preconditioners[p]);
        expect_solved(context, (solve_request){negative, .options = options});
        expect_ending(context, is_cg ? WEFT_INDEFINITE : WEFT_CONVERGED,
                      (solve_request){indefinite[p], .options = options});
    }
}

static void only_cg_needs_a_definite_matrix_and_of_either_sign(void **state)
{
    for_each_method_and_type(*state, check_definiteness);
}

static void check_fallback(weft_context *context, const scalar_type *type)
{
    solve_request request = {pairs_matrix(type, 2, 0.5), .options = "ksp=auto"};
    assert_string_not_equal(expect_solved(context, request).result.ksp, "cg");
    request.a = mixed_signs_matrix(type);
    expect_solved(context, request);
}

static void auto_solves_indefinite_systems(void **state)
{
    for_each_type(*state, check_fallback);
}

/* On a cyclic shift from b = e1, GMRES gains nothing until its last step, which solves exactly. */
static void check_cyclic_shift(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 12 };
    reference *a = tridiagonal_matrix(type, ORDER, 1, 0, 0);
    reference_add(a, 0, ORDER - 1, 1);
    number *b = constant_numbers(ORDER, 0);
    b[0] = 1;
    solve_request request = {a, b, .options = "ksp=gmres pc=none restart=20"};
    expect_true(expect_solved(context, request).result.iterations == ORDER);
    request.options = "ksp=gmres pc=none restart=5";
    expect_ending(context, WEFT_STAGNATED, request);
}

static void gmres_tells_a_lucky_breakdown_from_stagnation(void **state)
{
    for_each_type(*state, check_cyclic_shift);
}

static void check_identity(weft_context *context, const scalar_type *type, const char *ksp)
{
    const solve_request request = {tridiagonal_matrix(type, 77, 0, 1, 0),
                                   .options = text("%s pc=none", ksp)};
    expect_true(expect_solved(context, request).result.iterations == 1);
}

/* BiCGStab is done after half of it, and its omega is then 0 / 0. */
static void the_identity_takes_one_step(void **state)
{
    for_each_method_and_type(*state, check_identity);
}

/* r' A r = 0 for every real r, so the first step divides by zero. */
static void check_skew(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 16 };
    solve_request request = {tridiagonal_matrix(type, ORDER, -1, 0, 1), constant_numbers(ORDER, 1),
                             .options = "ksp=bicgstab pc=none"};
    expect_ending(context, WEFT_BREAKDOWN, request);
    request.options = "ksp=auto pc=auto";
    expect_solved(context, request);
}

static void bicgstab_breaks_down_on_a_skew_matrix_but_auto_solves_it(void **state)
{
    for_each_type(*state, check_skew);
}

static void check_beyond_float(weft_context *context, const scalar_type *type, const char *ksp)
{
    /* Rounded to float, this matrix is singular. */
    const reference *a = pairs_matrix(type, 1 - 3e-9L, 1e-9L);
    const solve_request request = {a, .rtol = 1e-5, .options = text("%s precision=mixed", ksp)};
    const weft_result result = expect_solved(context, request).result;
    expect_true(result.float_iterations < result.iterations);
}

static void double_takes_over_where_float_fails(void **state)
{
    for_each_method_and_double_type(*state, check_beyond_float);
}

static void check_unreachable(weft_context *context, const scalar_type *type, const char *ksp)
{
    const solve_request request = {easy_matrix(type), .rtol = type->epsilon / 1000, .options = ksp};
    expect_true(expect_ending(context, WEFT_STAGNATED, request).result.residual < type->rtol);
}

static void an_unreachable_tolerance_ends_in_stagnation_near_the_answer(void **state)
{
    for_each_method_and_type(*state, check_unreachable);
}

static void check_no_solution(weft_context *context, const scalar_type *type, const char *ksp)
{
    reference *a = tridiagonal_matrix(type, 20, -1, 4, -1);
    a->rows = a->cols = 21; /* the last equation reads 0 = 1 */
    const solve_request request = {a, constant_numbers(a->rows, 1),
                                   .options = text("%s pc=auto max-it=200", ksp)};
    expect_true(!solve(context, request).result.converged);
}

static void a_system_without_a_solution_fails_with_a_finite_x(void **state)
{
    for_each_method_and_type(*state, check_no_solution);
}

static void check_zero_diagonal(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 300, BAD_ROW = 257 };
    for (int is_stored = 0; is_stored <= 1; is_stored++) {
        reference *a = tridiagonal_matrix(type, ORDER, -1, 0, -1);
        for (int64_t row = 0; row < ORDER; row++)
            if (row != BAD_ROW || is_stored)
                reference_add(a, row, row, row == BAD_ROW ? 0 : 4);
        weft_solver *solver = NULL;
        expect_status(weft_solver_create(make_matrix(context, a), "pc=jacobi", &solver),
                      WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), text("row %d", BAD_ROW + 1));
        expect_solved(context, (solve_request){a, .options = "pc=auto"});
    }
}

static void jacobi_names_the_row_of_a_zero_diagonal(void **state)
{
    for_each_type(*state, check_zero_diagonal);
}

static void check_not_finite(weft_context *context, const scalar_type *type)
{
    const reference *a = easy_matrix(type);
    const int64_t n = a->rows;
    weft_solver *solver = make_solver(make_matrix(context, a), text("rtol=%g", type->rtol));
    weft_vector *b = make_vector(context, type, n, random_numbers(type, n));
    weft_vector *x = make_vector(context, type, n, NULL);
    weft_result result;

    const number bad_values[] = {NAN, INFINITY};
    for (int i = 0; i < COUNT(bad_values); i++) {
        number *values = random_numbers(type, n);
        values[n - 2] = bad_values[i];
        weft_vector *bad = make_vector(context, type, n, values);
        expect_status(weft_solver_solve(solver, bad, x, &result), WEFT_BAD_ARGUMENT);
        expect_status(weft_solver_solve(solver, b, bad, &result), WEFT_BAD_ARGUMENT);
    }
    expect_same(n, read_vector(x, type, n), constant_numbers(n, 0));
    expect_ok(weft_solver_solve(solver, b, x, &result));
    expect_true(result.converged);
}

static void vectors_that_are_not_finite_are_refused_and_leave_no_trace(void **state)
{
    for_each_type(*state, check_not_finite);
}

/* On these singular systems x grows until b - A x, rounded as usual, can be exactly 0. */
static void cancellation_is_not_taken_for_convergence(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    for (int trial = 0; trial < 60; trial++) {
        if (!has_turn(*state, trial, MOST_TURNS))
            continue;
        case_begin("trial %d", trial);
        const int tenths[3] = {1 + trial % 4, 3 + trial / 4 % 5, 6 + trial / 20};
        const double weight[3] = {0.1 * tenths[0], 0.1 * tenths[1], 0.1 * tenths[2]};
        reference *a = reference_create(type, 3, 3);
        for (int i = 0; i < 3; i++) {
            reference_add(a, i, i, weight[i] + weight[(i + 2) % 3]);
            reference_add(a, i, (i + 1) % 3, -weight[i]);
            reference_add(a, (i + 1) % 3, i, -weight[i]);
        }
        const number b[3] = {1, 0, 0};
        const solve_outcome outcome =
            solve(*state, (solve_request){.a = a, .b = b, .options = "max-it=60"});
        expect_true(!outcome.result.converged);
        case_end();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(zero_rhs_exact_guess_and_empty_system_take_no_step),
        TEST(a_good_guess_saves_steps),
        TEST(squares_out_of_range_do_no_harm),
        TEST(only_cg_needs_a_definite_matrix_and_of_either_sign),
        TEST(auto_solves_indefinite_systems),
        TEST(gmres_tells_a_lucky_breakdown_from_stagnation),
        TEST(the_identity_takes_one_step),
        TEST(bicgstab_breaks_down_on_a_skew_matrix_but_auto_solves_it),
        TEST(double_takes_over_where_float_fails),
        TEST(an_unreachable_tolerance_ends_in_stagnation_near_the_answer),
        TEST(a_system_without_a_solution_fails_with_a_finite_x),
        TEST(jacobi_names_the_row_of_a_zero_diagonal),
        TEST(vectors_that_are_not_finite_are_refused_and_leave_no_trace),
        TEST(cancellation_is_not_taken_for_convergence),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
