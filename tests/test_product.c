/* y = alpha A x + beta y, on matrices that reach every kind of storage. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const reference *a;
    weft_matrix *matrix;
    weft_vector *x, *y;
} operands;

static void check_call(operands in, number alpha, const number *x, number beta, const number *y)
{
    const reference *a = in.a;
    case_begin("alpha %Lg%+Lgi, beta %Lg%+Lgi", creall(alpha), cimagl(alpha), creall(beta),
               cimagl(beta));
    expect_ok(weft_vector_set(in.x, pack(a->type, a->cols, x), WEFT_HOST));
    expect_ok(weft_vector_set(in.y, pack(a->type, a->rows, y), WEFT_HOST));
    const weft_complex p = {(double)creall(alpha), (double)cimagl(alpha)};
    const weft_complex q = {(double)creall(beta), (double)cimagl(beta)};
    if (p.im == 0 && q.im == 0)
        expect_ok(weft_matrix_multiply(in.matrix, p.re, in.x, q.re, in.y));
    else
        expect_ok(weft_matrix_multiply_complex(in.matrix, p, in.x, q, in.y));
    expect_product(a, alpha, x, beta, y, read_vector(in.y, a->type, a->rows));
    case_end();
}

static operands make_operands(weft_context *context, const reference *a)
{
    weft_matrix *matrix = make_matrix(context, a);
    weft_vector *x = make_vector(context, a->type, a->cols, NULL);
    return (operands){a, matrix, x, make_vector(context, a->type, a->rows, NULL)};
}

static void check_products(operands in)
{
    const reference *a = in.a;
    number *x = random_numbers(a->type, a->cols);
    check_call(in, round_to(a->type, -1.5 + 0.25 * I), x, round_to(a->type, 0.75 - 2 * I),
               random_numbers(a->type, a->rows));

    /* Padding must not spread an infinity as 0 x Inf, and beta = 0 must not read y. The first and
     * last columns are the likeliest ones for padding to point at. */
    if (a->cols > 4)
        x[0] = x[a->cols / 2] = x[a->cols - 1] = INFINITY;
    check_call(in, 1, x, 0, constant_numbers(a->rows, NAN));
}

/* `storage` is what one lane should choose. More lanes may add a remainder for their couplings. */
static void check_stored_as(weft_context *context, const char *name, const reference *a,
                            const char *storage)
{
    case_begin("%s", name);
    const operands in = make_operands(context, a);
    check_products(in);
    const char *chosen = NULL;
    expect_ok(weft_matrix_get_storage(in.matrix, &chosen));
    const bool is_split = context_info(context).lanes > 1;
    expect(strcmp(chosen, storage) == 0 ||
               (is_split && strcmp(chosen, text("%s+remainder", storage)) == 0),
           "stored as %s, not %s", chosen, storage);
    case_end();
}

/* Large matrices take long, so each number of lanes gets one real and one complex type. */
static void for_types_in_turn(weft_context *context,
                              void (*check)(weft_context *, const scalar_type *))
{
    for (int i = 0; i < TYPE_COUNT; i++)
        if (has_turn(context, i, 2)) {
            case_begin("%s", scalar_types[i].name);
            check(context, &scalar_types[i]);
            case_end();
        }
}

static void check_stencils(weft_context *context, const scalar_type *type)
{
    static const struct {
        const char *name;
        stencil shape;
    } stencils[] = {
        {"constant symmetric", {151, 139, 1, SYMMETRIC, .varies = false}},
        {"constant Hermitian", {13, 11, 37, HERMITIAN, .varies = false}},
        {"constant general", {13, 11, 37, GENERAL, .varies = false}},
        {"varying symmetric", {13, 11, 37, SYMMETRIC, .varies = true}},
        {"varying Hermitian", {151, 139, 1, HERMITIAN, .varies = true}},
        {"varying general", {13, 11, 37, GENERAL, .varies = true}},
        {"27 constant diagonals, symmetric", {9, 7, 41, SYMMETRIC, .corners = true}},
        {"27 constant diagonals, general", {9, 7, 41, GENERAL, .corners = true}},
        {"27 varying diagonals", {9, 7, 41, SYMMETRIC, .varies = true, .corners = true}},
    };
    for (int i = 0; i < COUNT(stencils); i++)
        check_stored_as(context, stencils[i].name, stencil_matrix(type, stencils[i].shape),
                        "diagonals");
}

static void stencils_are_stored_as_diagonals(void **state)
{
    for_types_in_turn(*state, check_stencils);
}

static void check_flawed_stencils(weft_context *context, const scalar_type *type)
{
    const stencil shape = {61, 59, 1, SYMMETRIC, .varies = false};
    reference *a = stencil_matrix(type, shape);
    a->entries[a->count / 3].value =
        round_to(type, a->entries[a->count / 3].value * (1 + 2 * type->epsilon));
    a->entries[a->count / 2].value = 7;
    check_stored_as(context, "constant and symmetric but for two entries", a, "diagonals");

    a = stencil_matrix(type, shape);
    for (int stray = 0; stray < 5; stray++)
        add_random_row(a, random_below(a->rows), 2);
    check_stored_as(context, "stray entries", a, "diagonals+remainder");

    a = stencil_matrix(type, shape);
    a->cols += 100;
    check_stored_as(context, "unused columns", a, "diagonals");
}

static void flaws_in_a_stencil_are_kept(void **state)
{
    for_each_type(*state, check_flawed_stencils);
}

static void check_irregular(weft_context *context, const scalar_type *type)
{
    check_stored_as(context, "random", random_matrix(type, 20011, 20011, 6), "slices");
    check_stored_as(context, "column gaps beyond 16 bits", random_matrix(type, 701, 150001, 3),
                    "slices");
}

static void irregular_matrices_are_stored_as_slices(void **state)
{
    for_types_in_turn(*state, check_irregular);
}

static void check_uneven_rows(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 5003 };
    reference *a = reference_create(type, ORDER, ORDER);
    for (int64_t row = 0; row < ORDER; row++) /* the k-th longest row has ORDER / k entries */
        add_random_row(a, row, ORDER / (1 + row * 1237 % ORDER));
    check_stored_as(context, "power law", a, "slices+remainder");

    a = random_matrix(type, ORDER, ORDER, 6);
    add_random_row(a, ORDER / 3, ORDER);
    for (int64_t row = 0; row < ORDER; row++)
        reference_add(a, row, ORDER / 4, random_number());
    check_stored_as(context, "a dense row and a dense column", reference_sorted(a),
                    "slices+remainder");

    case_begin("all rows long");
    a = reference_create(type, 19, ORDER);
    for (int64_t row = 0; row < a->rows; row++)
        add_random_row(a, row, 1500 + row);
    check_products(make_operands(context, a));
    case_end();
}

static void rows_may_be_very_long(void **state)
{
    for_types_in_turn(*state, check_uneven_rows);
}

static void check_shapes(weft_context *context, const scalar_type *type)
{
    static const int64_t shapes[][2] = {{0, 0},   {0, 7},   {7, 0},   {1, 1},    {2, 2},
                                        {1, 300}, {300, 1}, {33, 31}, {65, 129}, {1025, 63}};
    for (int i = 0; i < COUNT(shapes); i++) {
        const int64_t rows = shapes[i][0], cols = shapes[i][1];
        case_begin("%" PRId64 " x %" PRId64, rows, cols);
        check_products(make_operands(context, reference_create(type, rows, cols)));
        check_products(make_operands(context, random_matrix(type, rows, cols, 5)));
        case_end();
    }
    for (int64_t side = 1; side <= 6; side++) {
        case_begin("stencil of side %" PRId64, side);
        const stencil shape = {side, side, 1, SYMMETRIC, .varies = side % 2};
        check_products(make_operands(context, stencil_matrix(type, shape)));
        case_end();
    }
}

static void matrices_may_be_empty_tiny_or_rectangular(void **state)
{
    for_each_type(*state, check_shapes);
}

static void check_scalars(weft_context *context, const scalar_type *type)
{
    const number scalars[] = {0, 1, -2.5, round_to(type, I)};
    const operands in = make_operands(context, random_matrix(type, 211, 199, 7));
    const number *x = random_numbers(type, in.a->cols), *y = random_numbers(type, in.a->rows);
    for (int i = 0; i < COUNT(scalars); i++)
        for (int j = 0; j < COUNT(scalars); j++)
            check_call(in, scalars[i], x, scalars[j], y);
}

static void alpha_and_beta_may_change_between_calls(void **state)
{
    for_each_type(*state, check_scalars);
}

static void check_shared_vectors(weft_context *context, const scalar_type *type)
{
    enum { ORDER = 35 * 33 };
    const reference *a = stencil_matrix(type, (stencil){35, 33, 1, GENERAL, .varies = true});
    const reference *b = random_matrix(type, ORDER, ORDER, 8);
    weft_matrix *first = make_matrix(context, a), *second = make_matrix(context, b);
    const number *x = random_numbers(type, ORDER);
    weft_vector *u = make_vector(context, type, ORDER, x);
    weft_vector *v = make_vector(context, type, ORDER, NULL);
    for (int round = 0; round < 3; round++) {
        /* Nothing waits in between: the second product reads v, and overwrites the first's input.
         */
        expect_ok(weft_matrix_multiply(first, 1, u, 0, v));
        expect_ok(weft_matrix_multiply(second, 1, v, 1, u));
        const number *middle = read_vector(v, type, ORDER), *end = read_vector(u, type, ORDER);
        expect_product(a, 1, x, 0, NULL, middle);
        expect_product(b, 1, middle, 1, x, end);
        x = end;
    }
}

static void vectors_pass_between_two_matrices(void **state)
{
    for_each_type(*state, check_shared_vectors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(stencils_are_stored_as_diagonals),
        TEST(flaws_in_a_stencil_are_kept),
        TEST(irregular_matrices_are_stored_as_slices),
        TEST(rows_may_be_very_long),
        TEST(matrices_may_be_empty_tiny_or_rectangular),
        TEST(alpha_and_beta_may_change_between_calls),
        TEST(vectors_pass_between_two_matrices),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
