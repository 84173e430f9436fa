/* The incomplete factorisations, each rebuilt as a dense matrix from its applications. */
#include "configurations.h"
#include "factored.h"
#include "factors.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <inttypes.h>
#include <string.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void expect_exact_on_pattern(weft_context *context, const reference *a, const char *options)
{
    case_begin("%s", options);
    expect_equal_on_pattern(a, 0, preconditioner_of(factor(context, a, options)));
    case_end();
}

static void check_pattern(weft_context *context, const scalar_type *type)
{
    expect_exact_on_pattern(context, grid(type, GENERAL, false), "pc=ilu");
    expect_exact_on_pattern(context, grid(type, HERMITIAN, true), "pc=ic");
    expect_exact_on_pattern(context, grid(type, GENERAL, true), "pc=ilu ordering=multicolour");
}

static void l_u_equals_a_on_the_pattern(void **state)
{
    for_each_type(*state, check_pattern);
    expect_exact_on_pattern(*state, irregular_matrix(real, 24), "pc=ic ordering=multicolour");
    expect_exact_on_pattern(*state, grid(real, GENERAL, true), "pc=ilu ordering=rcm");
    expect_exact_on_pattern(*state, grid(real, GENERAL, false), "pc=ilu levels=1");
    expect_exact_on_pattern(*state, grid(real, HERMITIAN, false), "pc=ict drop=0.02");
}

static void check_natural(weft_context *context, const scalar_type *type)
{
    const reference *a = unsymmetric_pattern(type, 26);
    expect_close_matrices(a, preconditioner_of(factor(context, a, "pc=ilu ordering=natural")),
                          textbook_ilu(a));
}

static void the_natural_order_is_the_textbook_on_any_lanes(void **state)
{
    for_each_type(*state, check_natural);
}

static void blocks_of_every_size_factor_as_their_rows_do(void **state)
{
    for (int block = 2; block <= 8; block++) {
        const scalar_type *type = &scalar_types[block % TYPE_COUNT];
        const reference *nodes =
            stencil_matrix(type, (stencil){block < 5 ? 4 : 2, 2, 1, .symmetry = HERMITIAN});
        const reference *a = block_matrix(nodes, block, block % 2);
        const char *options =
            text("pc=%s ordering=natural block-size=%d", block % 2 ? "ic" : "ilu", block);
        case_begin("%s", options);
        expect_close_matrices(a, preconditioner_of(factor(*state, a, options)), textbook_ilu(a));
        case_end();
    }
}

static void full_blocks_are_found(void **state)
{
    const reference *nodes = stencil_matrix(real, (stencil){13, 11, 1, HERMITIAN, .corners = true});
    const weft_result found = solve_with(factor(*state, block_matrix(nodes, 3, true), "pc=ic"));
    expect_true(found.block_size == 3);
    reference *almost = block_matrix(nodes, 3, false);
    reference_add(almost, 1, 300, 0.125);
    expect_true(solve_with(factor(*state, almost, "pc=ilu")).block_size == 1);
}

/* Each block is [0 1; 1 0] times 4, which no scalar pivot gets past. */
static void a_block_exchanges_its_rows(void **state)
{
    reference *a = tridiagonal_matrix(real, 20, 0, 0, 0);
    for (int64_t i = 0; i < a->rows; i++) {
        reference_add(a, i, i ^ 1, 4);
        reference_add(a, i, (i + 2) % a->rows, -1);
    }
    const factored f = factor(*state, a, "pc=ilu block-size=2");
    expect_equal_on_pattern(a, 0, preconditioner_of(f));
    expect_true(solve_with(f).shift == 0);
}

static void dilu_keeps_the_diagonal_and_sgs_the_triangles(void **state)
{
    const reference *a = grid(real, GENERAL, true);
    const int64_t n = a->rows;
    const number *dense = dense_matrix(a);
    number *wanted = constant_numbers(n * n, 0);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t k = 0; k <= i && k <= j; k++)
                wanted[i * n + j] += dense[i * n + k] * dense[k * n + j] / dense[k * n + k];
    expect_close_matrices(a, preconditioner_of(factor(*state, a, "pc=sgs ordering=natural")),
                          wanted);

    const number *m = preconditioner_of(factor(*state, a, "pc=dilu"));
    for (int64_t i = 0; i < n; i++)
        expect_true(cabsl(m[i * n + i] / dense[i * n + i] - 1) < 1e-13);
}

static void ample_fill_is_the_complete_factorisation(void **state)
{
    const reference *a = unsymmetric_pattern(real, 26);
    static const char *const options[] = {"pc=ilu levels=26", "pc=ilut drop=0 fill=100"};
    for (int k = 0; k < COUNT(options); k++) {
        const char *exact = text("%s ordering=natural", options[k]);
        expect_close_matrices(a, preconditioner_of(factor(*state, a, exact)), dense_matrix(a));
    }
}

static void without_coupling_no_lane_sees_another(void **state)
{
    const reference *a = tridiagonal_matrix(real, 28, -1, 4, -2);
    const number *m = preconditioner_of(factor(*state, a, "pc=ilu ordering=natural coupling=none"));
    int cuts = 0;
    for (int64_t i = 1; i < a->rows; i++)
        cuts += cabsl(m[i * a->rows + i - 1]) < 1e-12;
    expect_true(cuts == context_info(*state).lanes - 1);
}

/* Kershaw's matrix is positive definite, but IC(0) meets a negative pivot. */
static void a_bad_pivot_leads_to_a_shift(void **state)
{
    reference *a = tridiagonal_matrix(real, 4, -2, 3, -2);
    reference_add(a, 0, 3, 2);
    reference_add(a, 3, 0, 2);
    const factored f = factor(*state, a, "pc=ic ordering=natural");
    const weft_result result = solve_with(f);
    expect_true(result.shift > 0 && result.shift < 1);
    expect_equal_on_pattern(a, result.shift, preconditioner_of(f));
}

static void a_missing_diagonal_joins_the_pattern(void **state)
{
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows; i += 2) {
        reference_add(a, i, i, 4);
        reference_add(a, i, i + 1, 1);
        reference_add(a, i + 1, i, 2);
    }
    const factored f = factor(*state, a, "pc=ilu ordering=natural block-size=1");
    expect_close_matrices(a, preconditioner_of(f), dense_matrix(a));
    expect_true(solve_with(f).shift == 0);
}

static void a_matching_mends_a_diagonal_of_zeros(void **state)
{
    const reference *dominant = unsymmetric_pattern(real, 200);
    reference *a = reference_create(real, 200, 200);
    for (const triplet *t = dominant->entries; t < dominant->entries + dominant->count; t++)
        reference_add(a, (7 * t->row + 3) % 200, t->column, t->value);
    const weft_result result = solve_with(factor(*state, a, "pc=ilu ksp=gmres"));
    expect_true(result.iterations < 15 && result.shift == 0);
}

static void an_empty_row_is_named(void **state)
{
    static const char *const options[] = {"pc=ilu", "pc=ic", "pc=sgs ordering=multicolour",
                                          "pc=ict"};
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows; i++)
        if (i != 12)
            reference_add(a, i, i, 2);
    for (int k = 0; k < COUNT(options); k++)
        expect_refused(*state, a, options[k], "row 13");
}

/* Its row is too long to be sorted by counting and, in the larger order, for one thread. */
static void a_dense_row_and_column_are_factored(void **state)
{
    for (int64_t order = 700; order < 5000; order *= 6) {
        reference *a = tridiagonal_matrix(real, order, -1, 2 * order, -1);
        for (int64_t i = 0; i < order; i++)
            if (i < order / 2 - 1 || i > order / 2 + 1) {
                reference_add(a, i, order / 2, -1);
                reference_add(a, order / 2, i, -1);
            }
        expect_true(solve_with(factor(*state, a, "pc=ic ordering=multicolour")).iterations <= 4);
        expect_true(solve_with(factor(*state, a, "pc=ilu ordering=natural")).iterations <= 4);
    }
}

/* A regularised constraint, whose pivot is good only once the other rows are eliminated. */
static void a_dense_row_with_a_small_diagonal_goes_last(void **state)
{
    enum { ORDER = 4200 };
    reference *a = tridiagonal_matrix(real, ORDER, -1, 4, -1);
    reference_add(a, 0, 0, -4 + 0x1p-27);
    reference_add(a, 0, 1, 1);
    reference_add(a, 1, 0, 1);
    for (int64_t i = 1; i < ORDER; i++) {
        reference_add(a, i, 0, 0.01);
        reference_add(a, 0, i, 0.01);
    }
    const char *options = "ksp=gmres pc=ilu ordering=multicolour";
    expect_true(solve_with(factor(*state, a, options)).iterations <= 12);
}

static void check_methods(weft_context *context, const scalar_type *type, const char *ksp)
{
    const bool corners = (strlen(ksp) + type->type) % 2;
    const reference *a = stencil_matrix(type, (stencil){7, 6, 3, HERMITIAN, true, corners});
    solve_request request = {a, random_numbers(type, a->rows),
                             .options = text("%s pc=jacobi", ksp)};
    const int64_t plain = expect_solved(context, request).result.iterations;
    request.options = text("%s pc=ic precision=%s", ksp, type->is_complex ? "mixed" : "double");
    const weft_result result = expect_solved(context, request).result;
    expect(result.iterations < plain, "%" PRId64 " iterations, and %" PRId64 " with Jacobi",
           result.iterations, plain);
    expect_true(corners != (strcmp(result.ordering, "red-black") == 0));
}

static void every_method_gains_from_a_factorisation(void **state)
{
    for_each_method_and_type(*state, check_methods);
}

static void the_executors_give_the_same_bits(void **state)
{
    for (int corners = 0; corners < 2; corners++) {
        const reference *a = stencil_matrix(real, (stencil){9, 8, 7, GENERAL, true, corners});
        solve_request request = {a, random_numbers(real, a->rows),
                                 .options = "pc=ilu precision=mixed"};
        const solve_outcome fused = expect_solved(*state, request);
        request.options = "pc=ilu precision=mixed executor=dataflow";
        expect_same(a->rows, expect_solved(*state, request).x, fused.x);
    }
}

static void check_refresh(weft_context *context, bool corners, const char *options)
{
    const stencil shape = {4, 3, 2, GENERAL, true, corners};
    const reference *first = stencil_matrix(real, shape);
    reference *second = reference_scaled(first, 3);
    for (triplet *t = second->entries; t < second->entries + second->count; t++)
        t->value = round_to(real, t->value * (t->row == t->column ? 2 + t->row % 3 : 1));
    factored f = factor(context, first, options);
    set_values(&f, second);
    solve_with(f);
    if (!strstr(options, "jacobi"))
        expect_equal_on_pattern(second, 0, preconditioner_of(f));

    set_values(&f, first);
    expect_ok(weft_solver_refresh(f.solver)); /* the storage may have had to become general */
    set_values(&f, second);
    const weft_context_info before = context_info(context);
    expect_ok(weft_solver_refresh(f.solver));
    expect_true(context_info(context).bytes == before.bytes);
    set_values(&f, reference_scaled(second, 0x1p200));
    solve_with(f);
}

static void new_values_refresh_the_factors(void **state)
{
    static const char *const options[] = {"pc=ilu", "pc=ilu precision=mixed", "pc=ilu levels=1",
                                          "pc=jacobi precision=mixed", "pc=ilu partition=graph"};
    for (int k = 0; k < 2 * COUNT(options); k++) {
        case_begin("%s, corners %d", options[k / 2], k % 2);
        check_refresh(*state, k % 2, options[k / 2]);
        case_end();
    }
}

static void a_matrix_that_loses_its_symmetry_loses_cg(void **state)
{
    factored f = factor(*state, tridiagonal_matrix(real, 60, -1, 2.1, -1), "max-it=100");
    assert_string_equal(solve_with(f).ksp, "cg");
    set_values(&f, tridiagonal_matrix(real, 60, -1.5, 4, -0.25));
    assert_string_equal(solve_with(f).ksp, "bicgstab");
}

static void jacobi_returns_once_the_diagonal_has_no_zero(void **state)
{
    const reference *a = grid(real, GENERAL, false);
    factored f = factor(*state, reference_scaled(a, 0), "");
    set_values(&f, a);
    assert_string_equal(solve_with(f).pc, "jacobi");
}

/* Its rows are numbered 77 apart along a chain, so a partition moves them. */
static void a_partition_keeps_the_row_numbers_of_messages(void **state)
{
    enum { ORDER = 300, ZERO_ROW = 6 };
    reference *a = reference_create(real, ORDER, ORDER);
    for (int64_t i = 0; i < ORDER; i++) {
        reference_add(a, i, i, i == ZERO_ROW ? 0 : 3);
        reference_add(a, i, (i + 77) % ORDER, -1);
    }
    weft_solver *solver = NULL;
    expect_status(weft_solver_create(make_matrix(*state, a), "pc=jacobi partition=graph", &solver),
                  WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 7 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(l_u_equals_a_on_the_pattern),
        TEST(the_natural_order_is_the_textbook_on_any_lanes),
        TEST(blocks_of_every_size_factor_as_their_rows_do),
        TEST(full_blocks_are_found),
        TEST(a_block_exchanges_its_rows),
        TEST(dilu_keeps_the_diagonal_and_sgs_the_triangles),
        TEST(ample_fill_is_the_complete_factorisation),
        TEST(without_coupling_no_lane_sees_another),
        TEST(a_bad_pivot_leads_to_a_shift),
        TEST(a_missing_diagonal_joins_the_pattern),
        TEST(a_matching_mends_a_diagonal_of_zeros),
        TEST(an_empty_row_is_named),
        TEST(a_dense_row_and_column_are_factored),
        TEST(a_dense_row_with_a_small_diagonal_goes_last),
        TEST(every_method_gains_from_a_factorisation),
        TEST(the_executors_give_the_same_bits),
        TEST(new_values_refresh_the_factors),
        TEST(a_matrix_that_loses_its_symmetry_loses_cg),
        TEST(jacobi_returns_once_the_diagonal_has_no_zero),
        TEST(a_partition_keeps_the_row_numbers_of_messages),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
