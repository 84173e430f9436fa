/* C = alpha A B + beta D and C = alpha A + beta B. */
#include "combinations.h"
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"

#include <math.h>
#include <string.h>
#include <weft/weft_algebra.h>

enum { A, X, Y, OPERANDS };

static weft_complex as_complex(number value)
{
    return (weft_complex){(double)creall(value), (double)cimagl(value)};
}

/* Checks alpha A X + beta Y on these patterns, and again with new values. With no A it is a sum. */
static void check(weft_context *context, const char *name, const reference *a, const reference *x,
                  const reference *y)
{
    case_begin("%s", name);
    expect_true(x || y);
    const scalar_type *type = (x ? x : y)->type;
    const number alpha = round_to(type, -1.5 + 0.25 * I), beta = round_to(type, 0.75 - 2 * I);
    const reference *given[OPERANDS] = {a, x, y};
    weft_matrix *matrix[OPERANDS] = {0}, *c = NULL;
    for (int k = 0; k < OPERANDS; k++)
        if (given[k]) {
            given[k] = with_small_integers(given[k]);
            matrix[k] = make_matrix(context, given[k]);
        }
    if (a || !x)
        expect_ok(weft_matrix_product_complex(as_complex(alpha), matrix[A], matrix[X],
                                              as_complex(beta), matrix[Y], &c));
    else
        expect_ok(
            weft_matrix_sum_complex(as_complex(alpha), matrix[X], as_complex(beta), matrix[Y], &c));
    adopt_matrix(c);
    expect_entries(c, reference_combination(alpha, given[A], given[X], beta, given[Y]));

    for (int k = 0; k < OPERANDS; k++)
        if (given[k]) {
            given[k] = with_small_integers(given[k]);
            expect_ok(weft_matrix_set_values(matrix[k], packed_entries(given[k]), WEFT_HOST));
        }
    const int64_t allocations = context_info(context).allocations;
    expect_ok(weft_matrix_recompute(c));
    expect_true(a || context_info(context).allocations == allocations);
    const reference *wanted = reference_combination(alpha, given[A], given[X], beta, given[Y]);
    expect_entries(c, wanted);
    expect_acts_as(context, c, wanted);
    case_end();
}

static void check_random_shapes(weft_context *context, const scalar_type *type)
{
    const int64_t m = 1 + random_below(90), k = 1 + random_below(90), n = 1 + random_below(90);
    const reference *a = random_matrix(type, m, k, 9), *b = random_matrix(type, k, n, 9);
    const reference *d = random_matrix(type, m, n, 9), *square = random_matrix(type, m, m, 5);
    check(context, "A B + D", a, b, d);
    check(context, "square of rectangles", a, random_matrix(type, k, m, 4), square);
    check(context, "square by rectangle", square, a, NULL);
    check(context, "sum", NULL, d, random_matrix(type, m, n, 20));
    check(context, "first term", NULL, d, NULL);
    check(context, "second term", NULL, NULL, square);
}

static void operands_may_have_any_shape_or_be_absent(void **state)
{
    for_each_type(*state, check_random_shapes);
}

static void empty_operands_still_apply_beta(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    const reference *d = random_matrix(type, 5, 7, 4), *none = reference_create(type, 5, 7);
    check(*state, "m x 0", reference_create(type, 5, 0), reference_create(type, 0, 7), d);
    check(*state, "no rows", reference_create(type, 0, 5), d, reference_create(type, 0, 7));
    check(*state, "no columns", d, reference_create(type, 7, 0), NULL);
    check(*state, "no entries in A", reference_create(type, 5, 5), d, d);
    check(*state, "no entries in B", random_matrix(type, 5, 5, 3), none, NULL);
    check(*state, "no entries in a sum", NULL, none, d);
}

/* Rows of every tier of both phases. The banded B gives long rows of few words. */
static void check_uneven_rows(weft_context *context, const scalar_type *type)
{
    enum { INNER = 4200, COLS = 20000, BAND = 40 };
    reference *a = random_matrix(type, 40, INNER, 3), *b = random_matrix(type, INNER, COLS, 2);
    const int64_t lengths[] = {25, 60, 170, 300, 500, 700, INNER};
    for (int i = 0; i < COUNT(lengths); i++)
        add_random_row(a, 3 * (int64_t)i, lengths[i]);
    add_random_row(b, 7, 4500);
    reference_add(a, 39, 7, 1);
    check(context, "scattered", a, b, random_matrix(type, 40, COLS, 30));

    reference *banded = reference_create(type, 50, 900);
    for (int64_t k = 0; k < banded->rows * BAND; k++)
        reference_add(banded, k / BAND, k / BAND * 17 + k % BAND, 1);
    check(context, "banded", random_matrix(type, 9, 50, 50), banded, NULL);
}

static void rows_may_have_any_length(void **state)
{
    for_each_type(*state, check_uneven_rows);
}

/* Only then does a GPU give rows of a few dozen products to narrow teams or lone threads. */
static void a_gpu_may_have_many_short_rows(void **state)
{
    if (!context_info(*state).on_gpu)
        skip();
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    check(*state, "many rows", random_matrix(type, 21000, 300, 3),
          random_matrix(type, 300, 9000, 16), NULL);
    check(*state, "short rows of B", random_matrix(type, 21000, 300, 20),
          random_matrix(type, 300, 9000, 6), NULL);
}

/* Long sums are added in segments of 4096 terms. */
static void an_entry_may_have_any_number_of_terms(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    const int64_t terms[] = {4097, 3, 8192, 4096, 8193};
    reference *a = reference_create(type, COUNT(terms), 8193), *b = reference_create(type, 8193, 2);
    for (int i = 0; i < COUNT(terms); i++)
        for (int64_t k = 0; k < terms[i]; k++)
            reference_add(a, i, k, 1);
    for (int64_t k = 0; k < b->rows; k++) {
        reference_add(b, k, 1, 1);
        if (k % 9 == 0)
            reference_add(b, k, 0, 1);
    }
    check(*state, "long sums", a, b, NULL);
}

static void check_rows_that_cross_pieces(weft_context *context, const scalar_type *type)
{
    reference *x = reference_create(type, 300, 500), *y = reference_create(type, 300, 500);
    for (int64_t i = 0; i < 290; i += 1 + i / 8) {
        add_random_row(x, i, random_below(2) * random_below(400));
        add_random_row(y, i, random_below(2) * random_below(400));
    }
    check(context, "long and empty rows", NULL, x, y);

    reference *even = reference_create(type, 2, 64), *all = reference_create(type, 2, 64);
    for (int64_t j = 0; j < 64; j++) {
        reference_add(even, j / 32, j / 2 * 2, 1);
        reference_add(all, 1, j, 1);
    }
    check(context, "whole pieces", NULL, even, all);
}

static void a_sum_may_have_rows_of_any_length(void **state)
{
    for_each_type(*state, check_rows_that_cross_pieces);
}

typedef struct {
    int64_t *start, *column;
    void *value;
} csr;

static csr read_csr(weft_matrix *matrix, const scalar_type *type)
{
    const weft_matrix_info info = matrix_info(matrix);
    const csr read = {scratch(info.rows + 1, sizeof(int64_t)),
                      scratch(info.entries, sizeof(int64_t)), scratch(info.entries, type->size)};
    expect_ok(weft_matrix_get_csr(matrix, read.start, read.column, read.value));
    return read;
}

/* Values that round. The product is recomputed from other values first, which is when it may keep
 * masks of where its terms fall; returns whether it did. */
static bool recomputes_the_same_bits(weft_context *context, const reference *a, const reference *b,
                                     const reference *d)
{
    const scalar_type *type = a->type;
    const weft_complex alpha = as_complex(round_to(type, 0.3 - 0.7 * I));
    a = reference_sorted(a);
    weft_matrix *of_a = make_matrix(context, a), *c = NULL;
    expect_ok(weft_matrix_product_complex(alpha, of_a, make_matrix(context, b), alpha,
                                          d ? make_matrix(context, d) : NULL, &c));
    const csr first = read_csr(adopt_matrix(c), type);
    const int64_t entries = matrix_info(c).entries;

    expect_ok(weft_matrix_set_values(of_a, packed_entries(with_small_integers(a)), WEFT_HOST));
    const int64_t bytes = context_info(context).bytes;
    expect_ok(weft_matrix_recompute(c));
    const int64_t kept = context_info(context).bytes - bytes;
    expect_true(kept <= 16 * entries + 8 * (a->rows + a->count) +
                            512 * (int64_t)context_info(context).lanes);

    expect_ok(weft_matrix_set_values(of_a, packed_entries(a), WEFT_HOST));
    const int64_t allocations = context_info(context).allocations;
    expect_ok(weft_matrix_recompute(c));
    expect_true(context_info(context).allocations == allocations);
    expect_true(memcmp(read_csr(c, type).value, first.value, (size_t)entries * type->size) == 0);
    return kept > 0;
}

static void check_bits(weft_context *context, const scalar_type *type)
{
    const reference *grid = stencil_matrix(type, (stencil){37, 5, 5, GENERAL, .varies = true});
    expect_true(recomputes_the_same_bits(context, grid, grid, NULL));

    reference *a = random_matrix(type, 70, 40, 20), *b = reference_create(type, 40, 32);
    for (int64_t k = 0; k < b->rows; k++)
        add_random_row(b, k, k % 33);
    expect_true(recomputes_the_same_bits(context, a, b, random_matrix(type, 70, 32, 9)));

    a = random_matrix(type, 70, 90, 80);
    reference_add(a, 0, 0, 1);
    const reference *dense = random_matrix(type, 90, 130, 100);
    expect_true(recomputes_the_same_bits(context, a, dense, random_matrix(type, 70, 130, 9)));

    expect_true(!recomputes_the_same_bits(context, a, random_matrix(type, 90, 3000, 9), NULL));
}

static void a_recomputation_gives_the_bits_of_the_first_computation(void **state)
{
    for_each_type(*state, check_bits);
}

static void a_recomputation_needs_no_room_for_masks(void **state)
{
    (void)state;
    enum { CAP = 4 << 20, LEFT = 2000 };
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    for (int corners = 0; corners < 2; corners++) {
        case_begin("corners %d", corners);
        weft_context *context = make_context(text("%s memory=%d", configuration_options(), CAP));
        const reference *a =
            with_small_integers(stencil_matrix(type, (stencil){5, 5, 4, .corners = corners}));
        weft_matrix *of_a = make_matrix(context, a), *c = NULL;
        expect_ok(weft_matrix_product(1, of_a, of_a, 0, NULL, &c));
        case_begin("full");
        const weft_context_info info = context_info(context);
        make_vector(context, type, (CAP - LEFT - info.bytes) / (int64_t)type->size, NULL);
        expect_true(context_info(context).bytes >= CAP - 2 * LEFT);
        const weft_status status = weft_matrix_recompute(c);
        case_end();
        adopt_matrix(c);
        expect_ok(status);
        expect_entries(c, reference_combination(1, a, a, 0, NULL));
        case_end();
    }
}

static void a_symmetric_square_is_exactly_symmetric_and_repeatable(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    const stencil shape = {6, 5, 4, SYMMETRIC, .varies = true, .corners = true};
    weft_matrix *a = make_matrix(*state, stencil_matrix(type, shape)), *c = NULL, *zero = NULL;
    expect_ok(weft_matrix_product(0.3, a, a, 0.7, a, &c));
    expect_true(matrix_info(adopt_matrix(c)).symmetric);

    weft_matrix *again = NULL;
    expect_ok(weft_matrix_product(0.3, a, a, 0.7, a, &again));
    expect_ok(weft_matrix_sum(1, c, -1, again, &zero));
    weft_matrix_destroy(again); /* which `zero` keeps alive */
    expect_ok(weft_matrix_recompute(adopt_matrix(zero)));
    expect_true(matrix_info(zero).frobenius == 0);
}

static void expect_refused(weft_status status, const char *words)
{
    expect_status(status, WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), words);
}

static void bad_arguments_are_named(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    const reference *model = tridiagonal_matrix(type, 4, 1, 2, 1);
    weft_matrix *c = NULL;
    weft_matrix *a = make_matrix(*state, random_matrix(type, 4, 4, 2));
    weft_matrix *wide = make_matrix(*state, random_matrix(type, 4, 5, 2));
    weft_matrix *single = make_matrix(*state, random_matrix(&scalar_types[WEFT_FLOAT], 4, 4, 2));
    weft_matrix *foreign = make_matrix(make_context(configuration_options()), model);
    const weft_complex one = {1, 0}, i = {0, 1};
    expect_refused(weft_matrix_product(1, NULL, NULL, 1, NULL, &c), "all NULL");
    expect_refused(weft_matrix_product(1, NULL, a, 1, a, &c), "a is NULL");
    expect_refused(weft_matrix_product(1, a, NULL, 1, a, &c), "b is NULL");
    expect_refused(weft_matrix_product(1, a, a, 1, a, NULL), "c is NULL");
    expect_refused(weft_matrix_product(NAN, a, a, 1, a, &c), "alpha is not finite");
    expect_refused(weft_matrix_product_complex(one, a, a, i, a, &c), "real beta");
    expect_refused(weft_matrix_product(1, wide, a, 1, NULL, &c), "b is 4 x 4, but must be 5 x 4");
    expect_refused(weft_matrix_product(1, a, a, 1, wide, &c), "d is 4 x 5, but must be 4 x 4");
    expect_refused(weft_matrix_product(1, a, single, 1, a, &c), "b has another type");
    expect_refused(weft_matrix_product(1, a, a, 1, foreign, &c), "d belongs to another context");
    expect_refused(weft_matrix_sum(1, NULL, 1, NULL, &c), "both NULL");
    expect_refused(weft_matrix_sum(1, a, 1, a, NULL), "c is NULL");
    expect_refused(weft_matrix_sum(1, a, INFINITY, a, &c), "beta is not finite");
    expect_refused(weft_matrix_sum_complex(i, a, one, a, &c), "real alpha");
    expect_refused(weft_matrix_sum(1, a, 1, wide, &c), "b is 4 x 5");
    expect_refused(weft_matrix_sum(1, a, 1, single, &c), "b has another type");
    expect_refused(weft_matrix_sum(1, a, 1, foreign, &c), "b belongs to another context");
    expect_true(!c);
    expect_ok(weft_matrix_sum(1, NULL, 2, a, &c));
    expect_true(matrix_info(adopt_matrix(c)).entries == matrix_info(a).entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(operands_may_have_any_shape_or_be_absent),
        TEST(empty_operands_still_apply_beta),
        TEST(rows_may_have_any_length),
        TEST(a_gpu_may_have_many_short_rows),
        TEST(an_entry_may_have_any_number_of_terms),
        TEST(a_sum_may_have_rows_of_any_length),
        TEST(a_recomputation_gives_the_bits_of_the_first_computation),
        TEST(a_recomputation_needs_no_room_for_masks),
        TEST(a_symmetric_square_is_exactly_symmetric_and_repeatable),
        TEST(bad_arguments_are_named),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
