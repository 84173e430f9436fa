/* The collective calls of weft_dense.h. Each rank draws other forms for its operands. */
#include "blocks.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

enum { ORDER = 60, COLS = 3 };
static const scalar_type *const type = &scalar_types[WEFT_COMPLEX_DOUBLE];

static number *rows_of(const number *all, share own, int64_t cols)
{
    number *rows = scratch(own.count * cols, sizeof *rows);
    for (int64_t k = 0; k < own.count * cols; k++)
        rows[k] = all[own.first + k % own.count + k / own.count * ORDER];
    return rows;
}

static const block *share_block(const team *group, share own, int64_t cols, const number *all)
{
    return make_block(group->context, type, own.count, cols, rows_of(all, own, cols));
}

/* The ranks' random numbers are in step until they make their blocks. */
static void for_each_split(const team *group, void (*check)(const team *, split))
{
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        case_begin("%s", split_names[kind]);
        random_restart();
        for (int skipped = 0; skipped < kind; skipped++)
            random_below(2);
        check(group, kind);
        case_end();
    }
}

static void check_sparse(const team *group, split kind)
{
    const share own = own_share(group, kind, ORDER);
    const weft_part part = kind % 2 ? WEFT_LOWER : WEFT_UPPER;
    reference *a = reference_scaled(random_matrix(type, ORDER, ORDER, 6), 0.125);
    for (int64_t i = 0; i < ORDER; i++)
        reference_add(a, i, i, 3 + random_number());
    a = reference_triangle(a, part, false);
    const number *values = random_numbers(type, (int64_t)ORDER * COLS);
    weft_matrix *matrix = share_matrix(group, a, kind);
    weft_triangular *t = make_triangular(matrix, part, false);
    for (int op = WEFT_AS_IS; op <= WEFT_CONJUGATE_TRANSPOSE; op++) {
        const int64_t cols = (op + kind) % 2 ? 1 : COLS;
        const block *x = share_block(group, own, cols, values);
        const block *y = random_block(group->context, type, own.count, cols);
        const block *z = random_block(group->context, type, own.count, cols);
        expect_ok(
            weft_matrix_multiply_dense(weft_real(1), op, matrix, x->view, weft_real(0), y->view));
        expect_ok(weft_triangular_solve(weft_real(1), op, t, y->view, z->view));
        const number *product = reference_multiply_columns(reference_of_op(a, op), values, cols);
        expect_block(y, rows_of(product, own, cols), 8);
        expect_block(z, x->values, 8);
    }
}

static void a_solve_undoes_a_product(void **state)
{
    for_each_split(*state, check_sparse);
}

static void check_sums(const team *group, split kind)
{
    const share own = own_share(group, kind, ORDER);
    const number *of_a = random_numbers(type, (int64_t)ORDER * COLS);
    const number *of_b = random_numbers(type, (int64_t)ORDER * 2);
    number wanted[COLS * 2];
    for (int64_t k = 0; k < COUNT(wanted); k++)
        wanted[k] = dot(ORDER, of_a + k % COLS * ORDER, of_b + k / COLS * ORDER);
    const block *a = share_block(group, own, COLS, of_a), *b = share_block(group, own, 2, of_b);
    const block *c = random_block(group->context, type, COLS, 2);
    expect_ok(weft_dense_multiply(weft_real(1), WEFT_CONJUGATE_TRANSPOSE, a->view, WEFT_AS_IS,
                                  b->view, weft_real(0), c->view));
    expect_block(c, wanted, ORDER);
    const number *sum = read_block(c);
    expect_agreed(group, text("%La %La", creall(sum[1]), cimagl(sum[4])));

    const int64_t *index = random_indices(own.count, own.count);
    number *listed = scratch(own.count, sizeof *listed);
    for (int64_t k = 0; k < own.count; k++)
        listed[k] = of_a[own.first + index[k]];
    const block *x = make_block(group->context, type, own.count, 1, listed);
    const block *y = share_block(group, own, 1, of_b);
    const block *result = random_block(group->context, type, 1, 1);
    expect_ok(weft_sparse_dot(WEFT_CONJUGATE_TRANSPOSE,
                              make_indices(group->context, own.count, own.count, index), x->view,
                              y->view, result->view));
    expect_block(result, wanted, ORDER);
}

static void all_ranks_get_the_same_sums(void **state)
{
    for_each_split(*state, check_sums);
}

static void a_fault_on_one_rank_fails_all(void **state)
{
    const team *group = *state;
    const bool is_culprit = group->rank == group->ranks - 1;
    const share own = own_share(group, EVEN, ORDER);
    weft_matrix *matrix = share_matrix(group, tridiagonal_matrix(type, ORDER, 1, 3, 1), EVEN);
    weft_triangular *t = make_triangular(matrix, WEFT_LOWER, false), *singular = NULL;
    const weft_scalar one = weft_real(1);
    weft_dense *x = random_block(group->context, type, own.count + is_culprit, 2)->view;
    weft_dense *y = random_block(group->context, type, own.count, 2)->view;
    weft_dense *c = random_block(group->context, type, 2, 2)->view;
    expect_failure(group, weft_matrix_multiply_dense(one, WEFT_TRANSPOSE, matrix, x, one, y),
                   WEFT_BAD_ARGUMENT);
    expect_failure(group, weft_triangular_solve(one, WEFT_AS_IS, t, x, y), WEFT_BAD_ARGUMENT);
    expect_failure(group, weft_dense_multiply(one, WEFT_TRANSPOSE, x, WEFT_AS_IS, y, one, c),
                   WEFT_BAD_ARGUMENT);

    reference *a = reference_create(type, ORDER, ORDER);
    for (int64_t i = 0; i < ORDER - 1; i++)
        reference_add(a, i, i, 1);
    expect_failure(
        group, weft_triangular_create(share_matrix(group, a, EVEN), WEFT_UPPER, false, &singular),
        WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 60 ");
    random_restart();
    expect_usable(group);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_solve_undoes_a_product),
        TEST(all_ranks_get_the_same_sums),
        TEST(a_fault_on_one_rank_fails_all),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
