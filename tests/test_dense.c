/* The calls of weft_dense.h, on operands of random forms. */
#include "blocks.h"
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"

#include <math.h>

typedef void check(weft_context *context, const scalar_type *type);

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* Each configuration draws other cases. */
static void run_trials(weft_context *context, int count, check *trial)
{
    for (int skipped = 0; skipped < context_info(context).lanes; skipped++)
        random_below(2);
    for (int k = 0; k < count; k++) {
        case_begin("trial %d, in %s", k, scalar_types[k % TYPE_COUNT].name);
        trial(context, &scalar_types[k % TYPE_COUNT]);
        case_end();
    }
}

static int64_t random_size(int64_t most)
{
    return random_below(4) ? 1 + random_below(most) : random_below(2);
}

static weft_transposition random_op(void)
{
    return (weft_transposition)random_below(3);
}

/* An output, with the factors of its update. */
typedef struct {
    factor alpha, beta;
    const block *y;
} update;

static update random_update(weft_context *context, const scalar_type *type, int64_t rows,
                            int64_t cols)
{
    update made = {.alpha = random_factor(context, type)};
    made.beta = random_factor(context, type);
    made.y = make_block(context, type, rows, cols, output_numbers(type, rows * cols, made.beta));
    return made;
}

static void expect_update(update u, const number *term, int64_t terms)
{
    expect_block(u.y, combined(u.y->rows * u.y->cols, u.alpha, term, u.beta, u.y->values),
                 terms + 1);
}

static void try_sum(weft_context *context, const scalar_type *type)
{
    const int64_t rows = random_size(70), cols = random_size(5);
    const block *x = random_block(context, type, rows, cols);
    const update u = random_update(context, type, rows, cols);
    expect_ok(weft_dense_add(u.alpha.given, x->view, u.beta.given, u.y->view));
    expect_update(u, x->values, 1);
}

static void sums_are_right_between_any_forms(void **state)
{
    run_trials(*state, 16, try_sum);
}

/* ---- Sparse products ---- */

static void expect_multiplies(weft_context *context, weft_matrix *matrix, const reference *given,
                              weft_transposition op, int64_t cols)
{
    const reference *a = reference_of_op(given, op);
    const block *x = random_block(context, a->type, a->cols, cols);
    const update u = random_update(context, a->type, a->rows, cols);
    expect_ok(
        weft_matrix_multiply_dense(u.alpha.given, op, matrix, x->view, u.beta.given, u.y->view));
    expect_update(u, reference_multiply_columns(a, x->values, cols), 30);
}

static void try_sparse_product(weft_context *context, const scalar_type *type)
{
    static const int64_t longest[] = {3, 12, 36, 150};
    const int64_t rows = random_size(90), cols = random_size(200);
    const reference *a = random_matrix(type, rows, cols, cols ? longest[random_below(4)] : 0);
    weft_matrix *matrix = make_matrix(context, a);
    for (int op = WEFT_AS_IS; op <= WEFT_CONJUGATE_TRANSPOSE; op++)
        expect_multiplies(context, matrix, a, op, random_size(19));
}

static void sparse_products_are_right(void **state)
{
    run_trials(*state, 12, try_sparse_product);
}

static void constant_diagonals_are_right(void **state)
{
    const reference *a = stencil_matrix(real, (stencil){9, 8, 7, .symmetry = GENERAL});
    weft_matrix *matrix = make_matrix(*state, a);
    for (int k = 0; k < 8; k++)
        expect_multiplies(*state, matrix, a, WEFT_AS_IS, 3);
}

static void try_long_rows(weft_context *context, const scalar_type *type)
{
    static const int64_t lengths[] = {64, 65, 128, 400, 599};
    reference *a = reference_create(type, 40, 600);
    for (int64_t i = 0; i < a->rows; i++)
        add_random_row(a, i, i % 8 == 1 ? lengths[i / 8] : random_below(5));
    weft_matrix *matrix = make_matrix(context, a);
    for (int k = 0; k < 3; k++)
        expect_multiplies(context, matrix, a, WEFT_AS_IS, 2 + random_below(10));
}

static void long_rows_are_right(void **state)
{
    run_trials(*state, TYPE_COUNT, try_long_rows);
}

static void set_values(weft_matrix *matrix, const reference *a)
{
    expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}

static void a_kept_transpose_follows_new_values_and_ends_with_its_matrix(void **state)
{
    const int64_t bytes = context_info(*state).bytes;
    case_begin("a matrix");
    const reference *a = random_matrix(&scalar_types[WEFT_COMPLEX_DOUBLE], 50, 31, 6);
    weft_matrix *matrix = make_matrix(*state, a);
    for (int round = 0; round < 2; round++) {
        expect_multiplies(*state, matrix, a, WEFT_TRANSPOSE, 1);
        expect_multiplies(*state, matrix, a, WEFT_CONJUGATE_TRANSPOSE, 4);
        a = reference_scaled(a, 2 * I);
        set_values(matrix, a);
    }
    case_end();
    expect_true(context_info(*state).bytes == bytes);
}

/* ---- Dense products ---- */

static const block *random_block_for(weft_context *context, const scalar_type *type,
                                     weft_transposition op, int64_t rows, int64_t cols)
{
    return random_block(context, type, op ? cols : rows, op ? rows : cols);
}

static number element(const block *b, weft_transposition op, int64_t i, int64_t j)
{
    return conjugate_for(op, b->values[op ? j + i * b->rows : i + j * b->rows]);
}

static void try_dense_product(weft_context *context, const scalar_type *type)
{
    const int64_t m = random_size(20), n = random_size(6), k = random_size(20);
    const weft_transposition op_a = random_op(), op_b = random_op();
    const block *a = random_block_for(context, type, op_a, m, k);
    const block *b = random_block_for(context, type, op_b, k, n);
    const update u = random_update(context, type, m, n);
    expect_ok(
        weft_dense_multiply(u.alpha.given, op_a, a->view, op_b, b->view, u.beta.given, u.y->view));
    number *product = scratch(m * n, sizeof *product);
    for (int64_t at = 0; at < m * n; at++)
        for (int64_t l = 0; l < k; l++)
            product[at] += element(a, op_a, at % m, l) * element(b, op_b, l, at / m);
    expect_update(u, product, k);
}

static void dense_products_are_right(void **state)
{
    run_trials(*state, 48, try_dense_product);
}

static void try_batch(weft_context *context, const scalar_type *type)
{
    const int64_t count = random_size(12), m = random_size(5), n = random_size(5);
    const weft_transposition op = random_op();
    const weft_order order = (weft_order)random_below(2);
    const bool by_rows_of_op = (order == WEFT_ROW_MAJOR) == (op == WEFT_AS_IS);
    const int64_t gap = random_below(2), leading = (by_rows_of_op ? n : m) + gap;
    const block *a = random_block(context, type, count, leading * (by_rows_of_op ? m : n));
    const block *x = random_block(context, type, count, n);
    const update u = random_update(context, type, count, m);
    expect_ok(weft_dense_multiply_batch(u.alpha.given, op, a->view, order, gap ? leading : 0,
                                        x->view, u.beta.given, u.y->view));
    number *product = scratch(count * m, sizeof *product);
    for (int64_t at = 0; at < count * m; at++)
        for (int64_t j = 0, member = at % count, i = at / count; j < n; j++) {
            const int64_t place = by_rows_of_op ? i * leading + j : i + j * leading;
            product[at] += conjugate_for(op, a->values[member + place * count]) *
                           x->values[member + j * count];
        }
    expect_update(u, product, n);
}

static void batches_are_right(void **state)
{
    run_trials(*state, 24, try_batch);
}

/* ---- Triangular solves ---- */

static void try_solves(weft_context *context, const scalar_type *type)
{
    const int64_t order = random_size(120);
    const weft_part part = random_below(2) ? WEFT_LOWER : WEFT_UPPER;
    const bool is_unit = random_below(2);
    reference *a = reference_scaled(random_matrix(type, order, order, order ? 6 : 0), 0.0625);
    for (int64_t i = 0; i < order; i += 1 + is_unit)
        reference_add(a, i, i, 3 + random_number());
    a = reference_sorted(a);
    weft_matrix *matrix = make_matrix(context, a);
    weft_triangular *t = make_triangular(matrix, part, is_unit);
    for (int round = 0; round < 4; round++) {
        if (round == 2)
            set_values(matrix, a = reference_scaled(a, -2));
        const weft_transposition op = round % 2 ? 1 + random_below(2) : WEFT_AS_IS;
        const int64_t cols = random_size(3);
        const factor alpha = random_factor(context, type), zero = {0};
        const number *solution = random_numbers(type, order * cols);
        number *b = reference_multiply_columns(
            reference_of_op(reference_triangle(a, part, is_unit), op), solution, cols);
        for (int64_t k = 0; k < order * cols; k++)
            b[k] = round_to(type, b[k]);
        const block *x =
            make_block(context, type, order, cols, constant_numbers(order * cols, NAN));
        expect_ok(weft_triangular_solve(alpha.given, op, t,
                                        make_block(context, type, order, cols, b)->view, x->view));
        expect_update((update){alpha, zero, x}, solution, 4);
    }
}

static void triangular_solves_are_right_and_follow_new_values(void **state)
{
    run_trials(*state, 12, try_solves);
}

#define expect_refusal(call, word)                                                                 \
    (expect_status(call, WEFT_BAD_ARGUMENT), expect_mention(weft_error_message(), word))

static reference *diagonal_but_for(int64_t row, number value)
{
    reference *a = reference_create(real, 40, 40);
    for (int64_t i = 0; i < a->rows; i++)
        reference_add(a, i, i, i == row ? value : 1);
    return a;
}

static void a_zero_pivot_is_named(void **state)
{
    const block *b = random_block(*state, real, 40, 1), *x = random_block(*state, real, 40, 1);
    weft_matrix *matrix = make_matrix(*state, diagonal_but_for(29, 0));
    weft_triangular *t = NULL;
    expect_refusal(weft_triangular_create(matrix, WEFT_UPPER, false, &t), "row 30 ");
    expect_true(!t);
    set_values(matrix, diagonal_but_for(29, 1));
    t = make_triangular(matrix, WEFT_LOWER, false);
    set_values(matrix, diagonal_but_for(7, 0));
    expect_refusal(weft_triangular_solve(weft_real(1), WEFT_AS_IS, t, b->view, x->view), "row 8 ");
    expect_refusal(weft_triangular_solve(weft_real(1), WEFT_TRANSPOSE, t, b->view, x->view),
                   "row 8 ");
    set_values(matrix, diagonal_but_for(7, 1));
    expect_ok(weft_triangular_solve(weft_real(1), WEFT_AS_IS, t, b->view, x->view));
    expect_block(x, b->values, 0);
}

static void triangles_share_their_scratch(void **state)
{
    weft_matrix *matrix = make_matrix(*state, tridiagonal_matrix(real, 300, -1, 4, -1));
    weft_triangular *first = make_triangular(matrix, WEFT_LOWER, false);
    weft_triangular *second = make_triangular(matrix, WEFT_UPPER, false);
    const block *b = random_block(*state, real, 300, 2), *x = random_block(*state, real, 300, 2);
    expect_ok(weft_triangular_solve(weft_real(1), WEFT_AS_IS, first, b->view, x->view));
    const int64_t bytes = context_info(*state).bytes;
    expect_ok(weft_triangular_solve(weft_real(1), WEFT_AS_IS, second, b->view, x->view));
    expect_true(context_info(*state).bytes == bytes);
}

/* ---- Sparse vectors ---- */

static void try_indices(weft_context *context, const scalar_type *type)
{
    const int64_t size = random_size(80), count = random_below(size + 1), cols = random_size(3);
    const int64_t *index = random_indices(size, count);
    weft_indices *indices = make_indices(context, size, count, index);
    const block *x = random_block(context, type, count, cols);
    const block *y = random_block(context, type, size, cols);
    const factor alpha = random_factor(context, type);
    number *wanted = read_block(y), *picked = scratch(count * cols, sizeof *picked);
    expect_ok(weft_sparse_axpy(alpha.given, indices, x->view, y->view));
    for (int64_t k = 0; k < count * cols; k++)
        picked[k] = wanted[index[k % count] + k / count * size] += alpha.value * x->values[k];
    expect_block(y, wanted, 2);

    const block *gathered = random_block(context, type, count, cols);
    expect_ok(weft_gather(indices, y->view, gathered->view));
    expect_block(gathered, picked, 2);
    expect_ok(weft_scatter(indices, x->view, y->view));
    for (int64_t k = 0; k < count * cols; k++)
        wanted[index[k % count] + k / count * size] = x->values[k];
    expect_block(y, wanted, 0);

    const weft_transposition op = 1 + random_below(2);
    const block *result = random_block(context, type, 1, 1);
    x = random_block(context, type, count, 1);
    y = random_block(context, type, size, 1);
    expect_ok(weft_sparse_dot(op, indices, x->view, y->view, result->view));
    number sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += conjugate_for(op, x->values[k]) * y->values[index[k]];
    expect_block(result, &sum, 1);
}

static void sparse_vectors_are_right(void **state)
{
    run_trials(*state, 12, try_indices);
}

/* ---- Arguments ---- */

static weft_dense *part_of(weft_dense *whole, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    weft_dense *view = NULL;
    expect_ok(weft_dense_view(whole, row, col, rows, cols, &view));
    return adopt_dense(view);
}

static void only_operands_that_share_an_element_overlap(void **state)
{
    const weft_scalar one = weft_real(1);
    weft_dense *whole = random_block(*state, real, 6, 6)->view, *y = part_of(whole, 0, 0, 3, 3);
    expect_refusal(weft_dense_add(one, part_of(whole, 2, 2, 3, 3), one, y), "x overlaps y");
    expect_ok(weft_dense_add(one, part_of(whole, 3, 2, 3, 3), one, y));
    expect_refusal(weft_dense_add(one, part_of(whole, 2, 3, 3, 3),
                                  (weft_scalar){{1, 0}, part_of(whole, 1, 1, 1, 1)}, y),
                   "beta overlaps y");

    weft_dense_array array = {3, 3, scratch(64, sizeof(double)), .leading = 8, .offset = 19};
    y = borrow_dense(*state, array);
    for (array.offset = 0; array.offset < 40; array.offset++) {
        const bool meets = array.offset % 8 >= 1 && array.offset % 8 <= 5;
        expect_status(weft_dense_add(one, borrow_dense(*state, array), one, y),
                      meets ? WEFT_BAD_ARGUMENT : WEFT_OK);
        expect_ok(weft_context_wait(*state));
    }
}

static void bad_views_are_refused(void **state)
{
    double values[8];
    const struct {
        weft_dense_array array;
        const char *word;
    } cases[] = {{{-1, 2, .values = values}, "rows"},
                 {{2, INT64_MAX, .values = values}, "cols"},
                 {{2, 2, .values = NULL}, "values"},
                 {{2, 2, values, .type = 9}, "type"},
                 {{2, 2, values, .memory = 9}, "memory"},
                 {{2, 2, values, .order = 9}, "order"},
                 {{2, 2, values, .leading = 1}, "leading"},
                 {{2, 2, values, .leading = INT64_MAX}, "leading"},
                 {{2, 2, values, .stride = -1}, "stride"},
                 {{2, 2, values, .offset = -1}, "offset"}};
    weft_dense *made = NULL, *whole = random_block(*state, real, 4, 3)->view;
    for (int k = 0; k < COUNT(cases); k++)
        expect_refusal(weft_dense_borrow(*state, &cases[k].array, &made), cases[k].word);
    expect_refusal(weft_dense_borrow(*state, NULL, &made), "array");
    expect_refusal(weft_dense_create(NULL, WEFT_DOUBLE, 1, 1, WEFT_ROW_MAJOR, &made), "context");
    expect_refusal(weft_dense_create(*state, WEFT_DOUBLE, 1, 1, WEFT_ROW_MAJOR, NULL), "dense");
    expect_refusal(weft_dense_of_vector(NULL, &made), "vector");
    expect_refusal(weft_dense_view(NULL, 0, 0, 0, 0, &made), "whole");
    expect_refusal(weft_dense_view(whole, 2, 0, 3, 1, &made), "first_row");
    expect_refusal(weft_dense_view(whole, 0, -1, 1, 1, &made), "first_col");
    expect_true(!made);
}

static void bad_indices_are_refused(void **state)
{
    const int32_t index[] = {4, 0, 2, 4};
    const struct {
        weft_index_array array;
        const char *word;
    } cases[] = {{{-1, 0, .index = index}, "size"},
                 {{5, -1, .index = index}, "count"},
                 {{5, 3, .index = NULL}, "index is NULL"},
                 {{5, 3, index, .index_type = 9}, "index_type"},
                 {{5, 3, index, .index_base = 2}, "index_base"},
                 {{5, 3, index, .memory = 9}, "memory"},
                 {{4, 3, .index = index}, "index[0]"},
                 {{5, 3, index, .index_base = 1}, "index[1]"},
                 {{5, 4, .index = index}, "4 more than once"}};
    weft_indices *made = NULL;
    for (int k = 0; k < COUNT(cases); k++)
        expect_refusal(weft_indices_create(*state, &cases[k].array, &made), cases[k].word);
    expect_true(!made);
}

static void bad_operands_are_refused(void **state)
{
    const weft_scalar one = weft_real(1), imaginary = {{0, 1}, NULL};
    const weft_transposition as_is = WEFT_AS_IS, turned = WEFT_TRANSPOSE, bad = 9;
    weft_dense *x = random_block(*state, real, 4, 4)->view;
    weft_dense *y = random_block(*state, real, 4, 4)->view;
    weft_dense *odd = random_block(*state, real, 3, 4)->view;
    weft_dense *floats = random_block(*state, &scalar_types[WEFT_FLOAT], 4, 4)->view;
    weft_dense *foreign = random_block(make_context(configuration_options()), real, 4, 4)->view;
    weft_matrix *a = make_matrix(*state, tridiagonal_matrix(real, 4, 1, 3, 1));
    weft_triangular *t = make_triangular(a, WEFT_LOWER, false), *made = NULL;
    weft_indices *indices = make_indices(*state, 4, 3, random_indices(4, 3));

    enum { WAYS = 5 };
    weft_dense *const spoilt[WAYS] = {NULL, part_of(x, 0, 0, 2, 2), floats, foreign, y};
    for (int k = 0; k < WAYS; k++) {
        expect_refusal(weft_dense_add(one, spoilt[k], one, y), ": x ");
        expect_refusal(weft_matrix_multiply_dense(one, as_is, a, spoilt[k], one, y), ": x ");
        expect_refusal(weft_dense_multiply(one, as_is, spoilt[k], as_is, x, one, y), ": a ");
        expect_refusal(weft_dense_multiply(one, turned, x, as_is, spoilt[k], one, y), ": b ");
        expect_refusal(weft_dense_multiply_batch(one, as_is, x, 0, 0, spoilt[k], one, y), ": x ");
        expect_refusal(weft_triangular_solve(one, as_is, t, spoilt[k], y), ": b ");
        expect_refusal(weft_scatter(indices, spoilt[k], y), ": x ");
    }
    expect_refusal(weft_dense_add(one, x, one, NULL), ": y ");
    expect_refusal(weft_dense_add(imaginary, x, one, y), "alpha");
    expect_refusal(weft_dense_add(one, x, (weft_scalar){{1, 0}, odd}, y), "beta");
    expect_refusal(weft_matrix_multiply_dense(one, as_is, NULL, x, one, y), ": a ");
    expect_refusal(weft_matrix_multiply_dense(one, as_is, a, x, one, odd), ": y ");
    expect_refusal(weft_matrix_multiply_dense(one, bad, a, x, one, y), "op ");
    expect_refusal(weft_dense_multiply(one, bad, x, as_is, x, one, y), "op_a");
    expect_refusal(weft_dense_multiply(one, as_is, x, bad, x, one, y), "op_b");
    expect_refusal(weft_dense_multiply(one, as_is, x, as_is, x, one, NULL), ": c ");
    expect_refusal(weft_dense_multiply_batch(one, as_is, x, 9, 0, x, one, y), "order");
    expect_refusal(weft_dense_multiply_batch(one, as_is, x, 0, 3, x, one, y), "leading");
    expect_refusal(weft_dense_multiply_batch(one, as_is, x, 0, 0, x, one, y), "needs 16");
    expect_refusal(weft_triangular_create(a, WEFT_DIAGONAL, false, &made), "part");
    expect_refusal(weft_triangular_create(make_matrix(*state, random_matrix(real, 3, 4, 2)),
                                          WEFT_LOWER, true, &made),
                   "square");
    expect_refusal(weft_triangular_solve(one, as_is, NULL, x, y), ": t ");
    expect_refusal(weft_triangular_solve(one, bad, t, x, y), "op ");
    expect_refusal(weft_gather(NULL, y, odd), "indices");
    expect_refusal(weft_gather(indices, y, NULL), ": x ");
    expect_refusal(weft_sparse_dot(as_is, indices, odd, y, x), "op ");
    expect_refusal(weft_sparse_dot(turned, indices, odd, y, x), "result");
    expect_ok(weft_gather(indices, y, odd));
}

static void a_view_outlives_what_it_views(void **state)
{
    weft_vector *vector = NULL;
    weft_dense *whole = NULL;
    double value = 0;
    expect_ok(weft_vector_create(*state, WEFT_DOUBLE, 9, &vector));
    expect_ok(weft_dense_of_vector(vector, &whole));
    expect_ok(weft_vector_fill(vector, 3));
    weft_dense *last = part_of(whole, 8, 0, 1, 1);
    weft_vector_destroy(vector);
    weft_dense_destroy(whole);
    weft_dense *on_host = borrow_dense(*state, (weft_dense_array){1, 1, .values = &value});
    expect_ok(weft_dense_add((weft_scalar){{2, 0}, last}, last, weft_real(0), on_host));
    expect_ok(weft_context_wait(*state));
    expect_true(value == 18);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sums_are_right_between_any_forms),
        TEST(sparse_products_are_right),
        TEST(constant_diagonals_are_right),
        TEST(long_rows_are_right),
        TEST(a_kept_transpose_follows_new_values_and_ends_with_its_matrix),
        TEST(dense_products_are_right),
        TEST(batches_are_right),
        TEST(triangular_solves_are_right_and_follow_new_values),
        TEST(a_zero_pivot_is_named),
        TEST(triangles_share_their_scratch),
        TEST(sparse_vectors_are_right),
        TEST(only_operands_that_share_an_element_overlap),
        TEST(bad_views_are_refused),
        TEST(bad_indices_are_refused),
        TEST(bad_operands_are_refused),
        TEST(a_view_outlives_what_it_views),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
