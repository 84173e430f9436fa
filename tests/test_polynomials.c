/* Block Jacobi and the polynomial preconditioners, each rebuilt from its applications. */
#include "configurations.h"
#include "context.h"
#include "factored.h"
#include "factors.h"
#include "harness.h"
#include "objects.h"
#include "solving.h"

#include <math.h>
#include <string.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static number *inverse_blocks(const reference *a, int size)
{
    const int64_t n = a->rows;
    number *blocks = dense_matrix(a);
    for (int64_t at = 0; at < n * n; at++)
        if (at / n / size != at % n / size)
            blocks[at] = 0;
    return dense_inverse(n, blocks);
}

static long double gershgorin_bound(const reference *a)
{
    const int64_t n = a->rows;
    const number *dense = dense_matrix(a);
    long double bound[2] = {0, 0};
    for (int64_t i = 0; i < n; i++) {
        long double sum[2] = {0, 0};
        for (int64_t j = 0; j < n; j++) {
            sum[0] += cabsl(dense[i * n + j] / dense[i * n + i]);
            sum[1] += cabsl(dense[i * n + j]) / sqrtl(cabsl(dense[i * n + i] * dense[j * n + j]));
        }
        for (int k = 0; k < 2; k++)
            bound[k] = fmaxl(bound[k], sum[k]);
    }
    return fminl(bound[0], bound[1]);
}

/* From the roots of the residual's polynomial: X += D^-1 (I - A X) / root, for each. */
static number *textbook_chebyshev(const reference *a, int degree)
{
    const int64_t n = a->rows;
    const number *dense = dense_matrix(a);
    const long double upper = gershgorin_bound(a), lower = upper / (degree + 1) / (degree + 1);
    number *x = constant_numbers(n * n, 0);
    for (int k = 0; k <= degree; k++) {
        const long double angle = acosl(-1) * (k + 0.5L) / (degree + 1);
        const long double root = (upper + lower + (upper - lower) * cosl(angle)) / 2;
        const number *image = dense_product(n, dense, x);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < n; j++)
                x[i * n + j] += ((i == j) - image[i * n + j]) / dense[i * n + i] / root;
    }
    return x;
}

static number *textbook_neumann(const reference *a, int degree, double drop)
{
    const int64_t n = a->rows;
    const number *dense = dense_matrix(a);
    number *lower = constant_numbers(n * n, 0), *upper = constant_numbers(n * n, 0);
    number *p = constant_numbers(n * n, 0);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            const number entry = dense[i * n + j], of_i = dense[i * n + i], of_j = dense[j * n + j];
            if (i == j)
                p[i * n + j] = 1 / entry;
            else if (cabsl(entry) > drop * sqrtl(cabsl(of_i * of_j)))
                (i > j ? lower : upper)[i * n + j] = -entry / (i > j ? of_j : of_i);
        }
    for (int side = 0; side < 2; side++) {
        const number *term = p;
        for (int power = 1; power <= degree; power++) {
            term = side ? dense_product(n, upper, term) : dense_product(n, term, lower);
            for (int64_t at = 0; at < n * n; at++)
                p[at] += term[at];
        }
    }
    return p;
}

static void expect_inverse(factored f, const number *wanted)
{
    expect_close_entries(f.a, inverse_of(f), wanted);
}

static void check_chebyshev(weft_context *context, const scalar_type *type)
{
    const int degree = 1 + (int)type->type;
    const reference *a = type->is_float ? unsymmetric_pattern(type, 26)
                                        : unevenly_scaled(grid(type, HERMITIAN, false));
    expect_inverse(factor(context, a, text("pc=chebyshev degree=%d", degree)),
                   textbook_chebyshev(a, degree));
}

static void chebyshev_has_the_roots_of_its_interval(void **state)
{
    for_each_type(*state, check_chebyshev);
}

/* An odd degree turns negative past the bound, which this matrix's largest eigenvalue attains. */
static void chebyshev_stays_definite_at_the_bound(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, 1, 2.5, 1);
    reference_add(a, 0, 19, 1);
    reference_add(a, 19, 0, 1);
    const number *inverse = inverse_of(factor(*state, a, "pc=chebyshev degree=25"));
    const number *ones = constant_numbers(a->rows, 1);
    const long double preconditioned = 4.5 * creall(dot(a->rows, ones, inverse));
    expect_true(preconditioned > 0.7 && preconditioned < 1);
}

static void check_neumann(weft_context *context, const scalar_type *type)
{
    const int degree = 1 + type->is_complex;
    const reference *a = unevenly_scaled(type->is_float ? unsymmetric_pattern(type, 26)
                                                        : grid(type, HERMITIAN, false));
    expect_inverse(factor(context, a, text("pc=neumann degree=%d drop=0.07", degree)),
                   textbook_neumann(a, degree, 0.07));
}

static void neumann_is_the_series_of_the_pruned_triangles(void **state)
{
    for_each_type(*state, check_neumann);
}

static void a_series_beyond_float_stays_in_double(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, 0, 1, 0);
    a->entries[7].value = 0x1p-200;
    expect_true(solve_with(factor(*state, a, "pc=neumann precision=mixed")).float_iterations == 0);
}

/* With so few rows, most numbers of lanes cut the blocks. */
static void blocks_of_every_size_are_inverted(void **state)
{
    for (int size = 1; size <= 8; size++) {
        const scalar_type *type = &scalar_types[size % TYPE_COUNT];
        const reference *a = unsymmetric_pattern(type, (int64_t)size * (size < 4 ? 7 : 3));
        case_begin("blocks of %d", size);
        expect_inverse(factor(*state, a, text("pc=block-jacobi block-size=%d", size)),
                       inverse_blocks(a, size));
        case_end();
    }
}

static void full_blocks_are_found_and_solved_at_once(void **state)
{
    const reference *a = block_matrix(tridiagonal_matrix(real, 143, 0, 1, 0), 3, false);
    const weft_result result = solve_with(factor(*state, a, "pc=block-jacobi"));
    expect_true(result.block_size == 3 && result.iterations == 1);
}

static void a_block_exchanges_its_rows(void **state)
{
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows; i++)
        reference_add(a, i, i ^ 1, (number)(1 + i));
    expect_close_matrices(a, preconditioner_of(factor(*state, a, "pc=block-jacobi block-size=2")),
                          dense_matrix(a));
}

static void a_bad_row_is_named(void **state)
{
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows; i++)
        reference_add(a, i, i == 13 ? 12 : i, 2);
    expect_refused(*state, a, "pc=chebyshev precision=mixed", "row 14");
    expect_refused(*state, a, "pc=neumann", "row 14");
    expect_refused(*state, a, "pc=block-jacobi block-size=2", "row 14");
    expect_refused(*state, a, "pc=block-jacobi block-size=3", "not a multiple of the block size");

    /* Neighbours are 77 rows apart, so a partition moves them. */
    a = reference_create(real, 300, 300);
    for (int64_t i = 0; i < a->rows; i++) {
        reference_add(a, i, i, i == 6 ? 0 : 3);
        reference_add(a, i, (i + 77) % a->rows, -1);
    }
    expect_refused(*state, a, "pc=chebyshev partition=graph", "row 7 ");
}

static void check_methods(weft_context *context, const scalar_type *type, const char *ksp)
{
    const reference *a = stencil_matrix(type, (stencil){7, 6, 3, HERMITIAN, .varies = true});
    expect_gain_on_jacobi(context, a, ksp, strlen(ksp) % 2 ? "pc=chebyshev" : "pc=neumann");
}

static void every_method_gains_from_a_polynomial(void **state)
{
    for_each_method_and_type(*state, check_methods);
}

static void the_executors_give_the_same_bits(void **state)
{
    static const char *const options[] = {"pc=chebyshev degree=2", "pc=block-jacobi block-size=3"};
    const reference *a = stencil_matrix(real, (stencil){9, 8, 3, GENERAL, .varies = true});
    for (int k = 0; k < COUNT(options); k++) {
        solve_request request = {a, random_numbers(real, a->rows), .rtol = 1e-3,
                                 .options = text("%s precision=mixed", options[k])};
        const solve_outcome fused = expect_solved(*state, request);
        expect_true(fused.result.float_iterations == fused.result.iterations);
        request.options = text("%s executor=dataflow", request.options);
        expect_same(a->rows, expect_solved(*state, request).x, fused.x);
    }
}

static void check_refresh(weft_context *context, const char *options, const reference *first,
                          const reference *second, const number *wanted)
{
    case_begin("%s", options);
    factored f = factor(context, first, text("%s precision=mixed", options));
    set_values(&f, second);
    const int64_t iterations = solve_with(f).iterations;
    expect_true(iterations <= 2 * solve_with(factor(context, second, options)).iterations);
    expect_inverse(f, wanted);

    set_values(&f, first);
    const int64_t allocations = context->allocations;
    expect_ok(weft_solver_refresh(f.solver));
    expect_true(context->allocations == allocations);
    set_values(&f, reference_scaled(second, 0x1p200));
    solve_with(f);
    case_end();
}

static void new_values_refresh_them_in_place(void **state)
{
    const reference *first = grid(real, GENERAL, false);
    reference *second = reference_scaled(first, 3);
    for (triplet *t = second->entries; t < second->entries + second->count; t++)
        t->value = round_to(real, t->value * (t->row == t->column ? 2 + t->row % 3 : 1));
    check_refresh(*state, "pc=chebyshev degree=3", first, second, textbook_chebyshev(second, 3));
    check_refresh(*state, "pc=neumann drop=0", first, second, textbook_neumann(second, 1, 0));
    check_refresh(*state, "pc=block-jacobi block-size=8", first, second, inverse_blocks(second, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(chebyshev_has_the_roots_of_its_interval),
        TEST(chebyshev_stays_definite_at_the_bound),
        TEST(neumann_is_the_series_of_the_pruned_triangles),
        TEST(a_series_beyond_float_stays_in_double),
        TEST(blocks_of_every_size_are_inverted),
        TEST(full_blocks_are_found_and_solved_at_once),
        TEST(a_block_exchanges_its_rows),
        TEST(a_bad_row_is_named),
        TEST(every_method_gains_from_a_polynomial),
        TEST(the_executors_give_the_same_bits),
        TEST(new_values_refresh_them_in_place),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
