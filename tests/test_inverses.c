/* The sparse approximate inverses, each rebuilt as dense factors from its applications. */
#include "configurations.h"
#include "factors.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* M^-1 = upper diag(scale) lower, where both triangles have a unit diagonal. */
typedef struct {
    int64_t n;
    number *lower, *scale, *upper;
} triangles;

/* M^-1, from what it does to the unit vectors. */
static number *applied(weft_context *context, const reference *a, weft_solver *solver)
{
    const int64_t n = a->rows;
    number *inverse = scratch(n * n, sizeof *inverse), *unit = constant_numbers(n, 0);
    weft_vector *r = make_vector(context, a->type, n, NULL);
    weft_vector *z = make_vector(context, a->type, n, NULL);
    for (int64_t j = 0; j < n; unit[j++] = 0) {
        unit[j] = 1;
        expect_ok(weft_vector_set(r, pack(a->type, n, unit), WEFT_HOST));
        expect_ok(weft_solver_precondition(solver, r, z));
        const number *column = read_vector(z, a->type, n);
        for (int64_t i = 0; i < n; i++)
            inverse[i * n + j] = column[i];
    }
    return inverse;
}

/* Eliminates from the last row up, and spoils `m`. */
static triangles split(int64_t n, number *m)
{
    const triangles t = {n, constant_numbers(n * n, 0), constant_numbers(n, 0),
                         constant_numbers(n * n, 0)};
    for (int64_t k = n - 1; k >= 0; k--) {
        t.scale[k] = m[k * n + k];
        for (int64_t i = 0; i <= k; i++) {
            t.lower[k * n + i] = m[k * n + i] / t.scale[k];
            t.upper[i * n + k] = m[i * n + k] / t.scale[k];
        }
        for (int64_t i = 0; i < k; i++)
            for (int64_t j = 0; j < k; j++)
                m[i * n + j] -= t.upper[i * n + k] * m[k * n + j];
    }
    return t;
}

static triangles factors_of(weft_context *context, const reference *a, const char *options)
{
    return split(a->rows, applied(context, a, make_solver(make_matrix(context, a), options)));
}

static number *times(int64_t n, const number *left, const number *right)
{
    number *product = constant_numbers(n * n, 0);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n && left[i * n + k] != 0; j++)
                product[i * n + j] += left[i * n + k] * right[k * n + j];
    return product;
}

/* Not 0 on the pattern of a power of the filtered matrix, made symmetric. */
static number *pattern_of(const reference *a, double filter, int degree)
{
    const int64_t n = a->rows;
    const number *dense = dense_matrix(a);
    number *strong = constant_numbers(n * n, 0), *power = strong;
    for (const triplet *t = a->entries; t < a->entries + a->count; t++) {
        const int64_t i = t->row, j = t->column;
        if (cabsl(dense[i * n + j]) >= filter * sqrtl(cabsl(dense[i * n + i] * dense[j * n + j])))
            strong[i * n + j] = strong[j * n + i] = 1;
    }
    for (int k = 1; k < degree; k++)
        power = times(n, power, strong);
    return power;
}

/* Not 0 where the lower triangle is not. */
static number *pattern_found(triangles t)
{
    number *pattern = constant_numbers(t.n * t.n, 0);
    for (int64_t at = 0; at < t.n * t.n; at++)
        pattern[at] = cabsl(t.lower[at]) > 1e-12;
    return pattern;
}

/* With D the inverse of the scale: on the pattern, lower `left` = D and `right` upper = D. Off it,
 * the triangles are 0. */
static void expect_inverses(const scalar_type *type, triangles t, const number *pattern,
                            const number *left, const number *right)
{
    const int64_t n = t.n;
    const number *row = times(n, t.lower, left), *column = times(n, right, t.upper);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            const long double error = pattern[i * n + j] == 0
                                          ? cabsl(t.lower[i * n + j]) + cabsl(t.upper[j * n + i])
                                          : cabsl(row[i * n + j] * t.scale[i] - (i == j)) +
                                                cabsl(column[j * n + i] * t.scale[i] - (i == j));
            expect(error < 200 * type->epsilon, "entry (%" PRId64 ", %" PRId64 ") is off by %Lg", i,
                   j, error);
        }
}

static void expect_fsai_of(const reference *a, triangles t, const number *pattern)
{
    expect_inverses(a->type, t, pattern, dense_matrix(a), dense_matrix(a));
}

static void expect_fsai(weft_context *context, const reference *a, double filter, int degree)
{
    const char *options = text("pc=fsai ordering=natural filter=%g degree=%d", filter, degree);
    case_begin("%s", options);
    expect_fsai_of(a, factors_of(context, a, options), pattern_of(a, filter, degree));
    case_end();
}

static reference *grid(const scalar_type *type, symmetry kind, bool corners)
{
    return stencil_matrix(type, (stencil){3, 3, 2, kind, .varies = true, .corners = corners});
}

static reference *unsymmetric_pattern(const scalar_type *type, int64_t order)
{
    return block_matrix(random_matrix(type, order, order, 4), 1, false);
}

static void check_fsai(weft_context *context, const scalar_type *type)
{
    expect_fsai(context, grid(type, HERMITIAN, true), 0, 1);
    expect_fsai(context, unsymmetric_pattern(type, 20), 0, 1);
}

static void fsai_meets_its_equations(void **state)
{
    for_each_type(*state, check_fsai);
    expect_fsai(*state, reference_scaled(irregular_matrix(real, 20), -3), 0, 1);
}

static void the_pattern_is_a_power_of_the_filtered_matrix(void **state)
{
    expect_fsai(*state, grid(real, HERMITIAN, false), 0, 3);
    expect_fsai(*state, block_matrix(grid(real, HERMITIAN, true), 1, true), 0.11, 2);
    expect_fsai(*state, unsymmetric_pattern(real, 20), 0.2, 2);
}

/* The factors are L D and D U, where L D U is the textbook's. */
static void expect_isai(weft_context *context, const reference *a, int degree)
{
    const int64_t n = a->rows;
    const triangles exact = split(n, dense_inverse(n, textbook_ilu(a)));
    number *left = dense_inverse(n, exact.lower), *right = dense_inverse(n, exact.upper);
    for (int64_t at = 0; at < n * n; at++) {
        left[at] /= exact.scale[at % n];
        right[at] /= exact.scale[at / n];
    }
    expect_inverses(a->type, factors_of(context, a, text("pc=isai degree=%d", degree)),
                    pattern_of(a, 0, degree), left, right);
}

static void check_isai(weft_context *context, const scalar_type *type)
{
    expect_isai(context, grid(type, HERMITIAN, true), 1);
    expect_isai(context, unsymmetric_pattern(type, 20), type->is_complex ? 1 : 2);
}

static void isai_inverts_the_incomplete_factors_on_its_pattern(void **state)
{
    for_each_type(*state, check_isai);
}

static int length_of(triangles t, int64_t i)
{
    int length = 0;
    for (int64_t j = 0; j <= i; j++)
        length += cabsl(t.lower[i * t.n + j]) > 1e-12;
    return length;
}

/* The second step fills each row up to 7 entries, where G A is largest for a unit diagonal. */
static void afsai_follows_the_gradient(void **state)
{
    const reference *a =
        block_matrix(grid(&scalar_types[WEFT_COMPLEX_DOUBLE], HERMITIAN, true), 1, true);
    const int64_t n = a->rows;
    const triangles first = factors_of(*state, a, "pc=afsai degree=1");
    const triangles second = factors_of(*state, a, "pc=afsai degree=2");
    const number *dense = dense_matrix(a), *gradient = times(n, first.lower, dense);
    number *pattern = pattern_found(first);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++) {
            const long double size = cabsl(gradient[i * n + j] / csqrtl(dense[j * n + j]));
            int larger = 0;
            for (int64_t k = 0; k < i; k++)
                larger += cabsl(gradient[i * n + k] / csqrtl(dense[k * n + k])) > size;
            pattern[i * n + j] += size > 1e-12 && larger < 7 - length_of(first, i);
        }
    expect_true(length_of(first, n - 1) == 4 && length_of(second, n - 1) == 7);
    expect_fsai_of(a, second, pattern);

    a = unsymmetric_pattern(real, 20);
    const triangles two_sided = factors_of(*state, a, "pc=afsai degree=2");
    pattern = pattern_found(two_sided);
    for (int64_t at = 0; at < a->rows * a->rows; at++)
        pattern[at] += cabsl(two_sided.upper[at % a->rows * a->rows + at / a->rows]) > 1e-12;
    expect_fsai_of(a, two_sided, pattern);
}

static reference *arrow(int64_t order, int64_t dense)
{
    reference *a = tridiagonal_matrix(real, order, -1, 2 * order, -1);
    for (int64_t i = 0; i < order; i++)
        if (i < dense - 1 || i > dense + 1) {
            reference_add(a, i, dense, -(i + 1.0L) / order);
            reference_add(a, dense, i, -(i + 1.0L) / order);
        }
    return a;
}

static void a_long_row_keeps_its_largest_entries(void **state)
{
    enum { ORDER = 70, LONGEST = 64 };
    const reference *a = arrow(ORDER, ORDER - 1);
    number *pattern = pattern_of(a, 0, 1);
    for (int64_t j = 0; j < ORDER - LONGEST; j++)
        pattern[(int64_t)(ORDER - 1) * ORDER + j] = 0;
    if (has_turn(*state, 0, 2))
        expect_fsai_of(a, factors_of(*state, a, "pc=fsai"), pattern);

    static const char *const options[] = {"pc=fsai", "pc=isai degree=2", "pc=afsai degree=2"};
    for (int k = 0; k < COUNT(options); k++) {
        const solve_request request = {arrow(300, 150), .options = options[k]};
        if (has_turn(*state, k, COUNT(options)))
            expect_true(expect_solved(*state, request).result.iterations <= 4);
    }
}

/* Blocks of ones are singular, and 2 off their diagonal makes them indefinite. */
static void a_bad_local_system_loses_entries(void **state)
{
    for (int coupling = 1; coupling <= 2; coupling++) {
        reference *a = reference_create(real, 12, 12);
        for (int64_t i = 0; i < a->rows; i++)
            for (int64_t j = i / 3 * 3; j < i / 3 * 3 + 3; j++)
                reference_add(a, i, j, i == j ? 1 : coupling);
        const triangles t = factors_of(*state, a, "pc=fsai");
        for (int64_t i = 0; i < a->rows; i++)
            expect_true(cabsl(t.scale[i] - 1) < 1e-14 && length_of(t, i) == 1);
    }
}

static void a_saddle_point_gets_a_definite_preconditioner(void **state)
{
    reference *a = reference_create(real, 21, 21);
    for (int64_t i = 0; i < a->rows; i += 3)
        for (int64_t j = i; j < i + 2; j++) {
            reference_add(a, j, j, 4 + j);
            reference_add(a, j, 2 * i + 1 - j, -1);
            reference_add(a, j, i + 2, 1);
            reference_add(a, i + 2, j, 1);
        }
    const solve_request request = {a, .options = "pc=fsai ksp=minres"};
    expect_true(expect_solved(*state, request).result.iterations <= 2);
}

static void an_empty_row_is_named(void **state)
{
    static const char *const options[] = {"pc=ainv", "pc=fsai", "pc=afsai degree=1", "pc=isai"};
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows; i++)
        if (i != 12)
            reference_add(a, i, i, 2);
    for (int k = 0; k < COUNT(options); k++) {
        weft_solver *solver = NULL;
        expect_status(weft_solver_create(make_matrix(*state, a), options[k], &solver),
                      WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), "row 13");
    }
}

static void ainv_names_its_choice_and_beats_jacobi(void **state)
{
    for (int k = 0; k < 4; k++) {
        if (!has_turn(*state, k, 4))
            continue;
        const bool is_hermitian = k % 2, corners = k / 2;
        const reference *a =
            stencil_matrix(&scalar_types[k % 3 ? WEFT_DOUBLE : WEFT_COMPLEX_DOUBLE],
                           (stencil){7, 6, 3, is_hermitian ? HERMITIAN : GENERAL, true, corners});
        solve_request request = {a, random_numbers(a->type, a->rows),
                                 .options = "pc=jacobi precision=mixed"};
        const int64_t plain = expect_solved(*state, request).result.iterations;
        request.options = "pc=ainv precision=mixed";
        const weft_result result = expect_solved(*state, request).result;
        expect_true(result.iterations < plain && result.float_iterations > 0);
        expect_true(strcmp(result.pc, is_hermitian ? "fsai" : "fsai-unsymmetric") == 0);
        expect_true(corners == !result.ordering);
    }
}

static void ainv_keeps_couplings_that_are_all_weak(void **state)
{
    const reference *a = tridiagonal_matrix(real, 20, -1, 1000, -1);
    expect_fsai_of(a, factors_of(*state, a, "pc=ainv ordering=natural"), pattern_of(a, 0, 1));
}

static void set_values(weft_matrix *matrix, const reference *a)
{
    expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}

static void check_refresh(weft_context *context, symmetry kind, const char *options)
{
    const reference *first = grid(real, kind, true);
    reference *second = reference_scaled(first, 3);
    for (triplet *t = second->entries; t < second->entries + second->count; t++)
        t->value = round_to(real, t->value * (t->row == t->column ? 2 + t->row % 3 : 1));
    weft_matrix *matrix = make_matrix(context, first);
    weft_solver *solver = make_solver(matrix, options);
    const number *pattern = pattern_found(split(first->rows, applied(context, first, solver)));

    set_values(matrix, second);
    const weft_context_info before = context_info(context);
    expect_ok(weft_solver_refresh(solver));
    expect_true(context_info(context).bytes == before.bytes);
    if (strstr(options, "isai")) {
        const number *fresh = applied(context, second, make_solver(matrix, options));
        expect_close_matrices(second, applied(context, second, solver), fresh);
        return;
    }
    expect_fsai_of(second, split(first->rows, applied(context, second, solver)), pattern);
}

static void new_values_refresh_the_factors_on_their_pattern(void **state)
{
    static const char *const options[] = {"pc=fsai filter=0.02", "pc=afsai degree=1", "pc=isai"};
    for (int k = 0; k < COUNT(options); k++) {
        case_begin("%s", options[k]);
        if (has_turn(*state, k, COUNT(options)))
            check_refresh(*state, k == 1 ? HERMITIAN : GENERAL, options[k]);
        case_end();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(fsai_meets_its_equations),
        TEST(the_pattern_is_a_power_of_the_filtered_matrix),
        TEST(isai_inverts_the_incomplete_factors_on_its_pattern),
        TEST(afsai_follows_the_gradient),
        TEST(a_long_row_keeps_its_largest_entries),
        TEST(a_bad_local_system_loses_entries),
        TEST(a_saddle_point_gets_a_definite_preconditioner),
        TEST(an_empty_row_is_named),
        TEST(ainv_names_its_choice_and_beats_jacobi),
        TEST(ainv_keeps_couplings_that_are_all_weak),
        TEST(new_values_refresh_the_factors_on_their_pattern),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
