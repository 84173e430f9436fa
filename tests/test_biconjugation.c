/* The stabilised approximate inverse. M^-1 = Z D^-1 W^H has only one such pair of unit triangular
 * factors, so they can be recovered from its applications. */
#include "configurations.h"
#include "factored.h"
#include "factors.h"
#include "harness.h"
#include "objects.h"
#include "solving.h"

#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];
static const char *const exact = "pc=sainv drop=0 fill=100";

typedef struct {
    number *z, *d, *w_adjoint;
} conjugates;

static conjugates conjugates_of(factored f)
{
    const int64_t n = f.a->rows;
    number *rest = inverse_of(f);
    const conjugates c = {constant_numbers(n * n, 0), constant_numbers(n * n, 0),
                          constant_numbers(n * n, 0)};
    for (int64_t k = n - 1; k >= 0; k--) {
        const number pivot = c.d[k * n + k] = 1 / rest[k * n + k];
        for (int64_t i = 0; i <= k; i++) {
            c.z[i * n + k] = rest[i * n + k] * pivot;
            c.w_adjoint[k * n + i] = rest[k * n + i] * pivot;
        }
        for (int64_t i = 0; i < k; i++)
            for (int64_t j = 0; j < k; j++)
                rest[i * n + j] -= c.z[i * n + k] * rest[k * n + j];
    }
    return c;
}

static number *adjoint(int64_t n, const number *dense)
{
    number *result = scratch(n * n, sizeof *result);
    for (int64_t at = 0; at < n * n; at++)
        result[at] = conjl(dense[at % n * n + at / n]);
    return result;
}

static number *transformed(const reference *a, const number *left, const number *right)
{
    return dense_product(a->rows, left, dense_product(a->rows, dense_matrix(a), right));
}

static void check_exact(weft_context *context, const scalar_type *type)
{
    const reference *a = unevenly_scaled(irregular_matrix(type, 24));
    conjugates c = conjugates_of(factor(context, a, exact));
    expect_close_entries(a, transformed(a, adjoint(a->rows, c.z), c.z), c.d);

    a = unsymmetric_pattern(type, 26);
    c = conjugates_of(factor(context, a, exact));
    expect_close_entries(a, transformed(a, c.w_adjoint, c.z), c.d);
}

static void with_no_dropping_the_factors_make_a_diagonal(void **state)
{
    for_each_type(*state, check_exact);
}

/* Returns the most entries in a column of Z. */
static int64_t check_pivots(weft_context *context, const reference *a, const char *options)
{
    const int64_t n = a->rows;
    const conjugates c = conjugates_of(factor(context, a, options));
    const number *d = transformed(a, c.w_adjoint, c.z);
    int64_t most = 0;
    for (int64_t j = 0; j < n; j++) {
        expect_true(cabsl(d[j * n + j] / c.d[j * n + j] - 1) < 1e-13);
        int64_t entries = 0;
        for (int64_t i = 0; i < n; i++)
            entries += cabsl(c.z[i * n + j]) > 1e-13;
        most = entries > most ? entries : most;
    }
    return most;
}

static void dropping_keeps_the_pivots_true_and_the_columns_short(void **state)
{
    const reference *general = grid(&scalar_types[WEFT_COMPLEX_DOUBLE], GENERAL, false);
    const int64_t kept = check_pivots(*state, general, "pc=sainv drop=0.03");
    expect_true(kept > 3 && kept < 12);

    /* The longest rows have 6 entries. */
    expect_true(check_pivots(*state, grid(real, HERMITIAN, false), "pc=sainv drop=0 fill=1") == 7);
}

/* Kershaw's matrix, on which IC(0) meets a negative pivot. */
static void a_definite_matrix_needs_no_shift(void **state)
{
    reference *a = tridiagonal_matrix(real, 4, -2, 3, -2);
    reference_add(a, 0, 3, 2);
    reference_add(a, 3, 0, 2);
    for (int tenths = 1; tenths < 8; tenths += 3) {
        const factored f = factor(*state, a, text("pc=sainv drop=0.%d", tenths));
        const number *d = conjugates_of(f).d;
        for (int64_t i = 0; i < a->rows; i++)
            expect_true(creall(d[i * a->rows + i]) > 0);
        expect_true(solve_with(f).shift == 0);
    }
}

/* The shift is of rank one, and so costs GMRES one step. */
static void a_zero_pivot_is_shifted(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, -1, 4, -2);
    reference_add(a, 0, 0, -4);
    const weft_result result = solve_with(factor(*state, a, text("%s ksp=gmres", exact)));
    expect_true(result.shift > 0 && result.iterations == 2);
}

static void an_empty_row_is_named(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, 0, 2, 0);
    reference_add(a, 12, 12, -2);
    expect_refused(*state, a, "pc=sainv", "row 13");
}

static void factors_beyond_float_are_made_in_double(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, 0, 1, 0);
    a->entries[7].value = 0x1p-200;
    expect_true(solve_with(factor(*state, a, "pc=sainv precision=mixed")).float_iterations == 0);
}

static void cg_is_chosen_despite_rounding(void **state)
{
    reference *a = grid(real, HERMITIAN, true);
    a->entries[1].value = round_to(real, a->entries[1].value * (1 + 1e-15L));
    assert_string_equal(solve_with(factor(*state, a, "pc=sainv drop=0.02")).ksp, "cg");
}

/* With this many entries a rank is split into parts. Without overlap, the error where they meet
 * would be over ten times that allowed. */
static void large_matrices_are_split_into_overlapping_parts(void **state)
{
    if (!has_turn(*state, 2, MOST_TURNS))
        return;
    const scalar_type *type = &scalar_types[WEFT_FLOAT];
    const reference *a = tridiagonal_matrix(type, 170000, -1, 4, -1);
    weft_vector *z = make_vector(*state, type, a->rows, NULL);
    expect_ok(weft_solver_precondition(
        factor(*state, a, "pc=sainv drop=0.01 ksp=cg").solver,
        make_vector(*state, type, a->rows, constant_numbers(a->rows, 2)), z));
    const number *got = read_vector(z, type, a->rows);
    for (int64_t i = 10; i < a->rows - 10; i++)
        expect_true(fabsl(creall(got[i]) - 1) < 0.015);
}

static void check_methods(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = stencil_matrix(type, (stencil){7, 6, 3, HERMITIAN, .varies = true});
    expect_gain_on_jacobi(context, a, ksp, "pc=sainv drop=0.02");
}

static void every_method_gains_from_it(void **state)
{
    for_each_method_and_type(*state, check_methods);
}

static void new_values_get_new_factors(void **state)
{
    factored f = factor(*state, grid(real, HERMITIAN, false), exact);
    set_values(&f, reference_scaled(grid(real, GENERAL, false), 3));
    expect_close_matrices(f.a, preconditioner_of(f), dense_matrix(f.a));
    expect_true(solve_with(f).iterations == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(with_no_dropping_the_factors_make_a_diagonal),
        TEST(dropping_keeps_the_pivots_true_and_the_columns_short),
        TEST(a_definite_matrix_needs_no_shift),
        TEST(a_zero_pivot_is_shifted),
        TEST(an_empty_row_is_named),
        TEST(factors_beyond_float_are_made_in_double),
        TEST(cg_is_chosen_despite_rounding),
        TEST(large_matrices_are_split_into_overlapping_parts),
        TEST(every_method_gains_from_it),
        TEST(new_values_get_new_factors),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
