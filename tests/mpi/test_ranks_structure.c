/* Rearranged matrices and their export on several ranks, however the rows are divided. */
#include "exported.h"
#include "harness.h"
#include "rearranged.h"
#include "shares.h"

static share own_columns(const team *group, weft_matrix *matrix)
{
    int64_t count = matrix_info(matrix).local_cols, end = 0;
    MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, group->communicator);
    return (share){end - count, count};
}

static void check_rearrangements(const team *group, const reference *a, split kind)
{
    weft_matrix *matrix = share_matrix(group, a, kind), *result = NULL;
    const share rows = own_share(group, kind, a->rows), cols = own_columns(group, matrix);
    expect_ok(weft_matrix_transpose(matrix, WEFT_CONJUGATE_TRANSPOSE, &result));
    expect_shared_matrix(group, adopt_matrix(result),
                         reference_transposed(a, WEFT_CONJUGATE_TRANSPOSE));
    expect_ok(weft_matrix_part(matrix, WEFT_STRICT_LOWER, &result));
    expect_shared_matrix(group, adopt_matrix(result), reference_part(a, WEFT_STRICT_LOWER));
    const weft_pruning rule = a->rows == a->cols ? WEFT_RELATIVE_TO_DIAGONAL : WEFT_ABSOLUTE;
    expect_ok(weft_matrix_prune(matrix, rule, 1.1, &result));
    expect_shared_matrix(group, adopt_matrix(result), reference_pruned(a, rule, 1.1));

    const int64_t *row = random_permutation(a->rows), *column = random_permutation(a->cols);
    const weft_permutation permutation = {rows.count ? row + rows.first : NULL, column + cols.first,
                                          .index_type = WEFT_INT64};
    expect_ok(weft_matrix_permute(matrix, &permutation, &result));
    expect_shared_matrix(group, adopt_matrix(result), reference_permuted(a, row, column));

    const number *right = random_integers(a->type, a->cols);
    weft_vector *d = share_vector(group, a->type, rows, NULL);
    expect_ok(weft_matrix_scale(d, matrix, share_vector(group, a->type, cols, right), &result));
    expect_ok(weft_matrix_get_diagonal(matrix, d));
    expect_ok(weft_matrix_recompute(adopt_matrix(result)));
    expect_shared_matrix(group, result, reference_scaled_by(reference_diagonal(a), a, right));

    for (weft_format format = WEFT_CSR; format <= WEFT_DENSE_BY_COLUMNS; format++) {
        const share own = format == WEFT_CSC ? cols : rows;
        const bool is_even = kind == EVEN && a->rows % (3 * (int64_t)group->ranks) == 0;
        expect_export(matrix, (weft_export){format, .block_size = is_even ? 3 : 1}, a, own.first,
                      own.count);
    }
}

static void entries_reach_the_ranks_that_own_them(void **state)
{
    static const int64_t shapes[SPLIT_COUNT][2] = {{72, 72}, {80, 9}, {31, 31},
                                                   {2, 70},  {7, 0},  {20, 20}};
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        case_begin("%s split", split_names[kind]);
        const scalar_type *type = &scalar_types[(kind + 2) % TYPE_COUNT];
        check_rearrangements(*state, integer_matrix(type, shapes[kind][0], shapes[kind][1]), kind);
        case_end();
    }
}

static void one_ranks_fault_is_reported_by_all(void **state)
{
    const team *group = *state;
    const reference *a = integer_matrix(&scalar_types[WEFT_DOUBLE], 24, 24);
    const share own = own_share(group, EVEN, a->rows);
    const bool is_last = group->rank == group->ranks - 1;
    weft_matrix *matrix = share_matrix(group, a, EVEN), *result = NULL;

    int64_t *row = random_permutation(a->rows);
    const weft_permutation permutation = {row + own.first, .index_type = WEFT_INT64};
    row[0] = row[a->rows - 1];
    expect_failure(group, weft_matrix_permute(matrix, &permutation, &result), WEFT_BAD_ARGUMENT);
    row[0] = a->rows;
    expect_failure(group, weft_matrix_permute(matrix, &permutation, &result), WEFT_BAD_ARGUMENT);
    expect_failure(group, weft_matrix_keep_largest(matrix, is_last ? -1 : 1, &result),
                   WEFT_BAD_ARGUMENT);
    const weft_export to = {WEFT_CSC, is_last ? 0 : a->count,
                            .value = scratch(a->count, sizeof(double))};
    expect_failure(group, weft_matrix_export(matrix, &to, NULL), WEFT_BAD_ARGUMENT);

    number *values = constant_numbers(a->rows, 1);
    values[22] = 0;
    weft_vector *d = share_vector(group, a->type, own, values);
    expect_failure(group, weft_vector_invert(d, d), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 23 ");
    expect_failure(group, weft_matrix_set_diagonal(matrix, d), WEFT_BAD_ARGUMENT);
    if (group->ranks > 1) {
        expect_failure(
            group, weft_matrix_transpose(matrix, is_last ? WEFT_AS_IS : WEFT_TRANSPOSE, &result),
            WEFT_BAD_ARGUMENT);
        expect_failure(group, weft_matrix_scale(NULL, matrix, is_last ? d : NULL, &result),
                       WEFT_BAD_ARGUMENT);
    }
    expect_shared_matrix(group, matrix, a);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(entries_reach_the_ranks_that_own_them),
                                       TEST(one_ranks_fault_is_reported_by_all)};
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
