/* Products and sums of matrices whose rows the ranks share in different ways. */
#include "combinations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <weft/weft_algebra.h>

static void operands_may_be_split_differently(void **state)
{
    const team *group = *state;
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        case_begin("%s", split_names[kind]);
        const scalar_type *type = &scalar_types[kind % TYPE_COUNT];
        const int64_t m = 41, k = kind % 2 ? m : 29, n = kind % 3 ? m : 53;
        const reference *a = with_small_integers(random_matrix(type, m, k, 6));
        const reference *b = with_small_integers(random_matrix(type, k, n, 6));
        const reference *d = with_small_integers(random_matrix(type, m, n, 6));
        const split b_kind = (kind + 1) % SPLIT_COUNT, d_kind = 2 * kind % SPLIT_COUNT;
        weft_matrix *of_b = share_matrix(group, b, b_kind), *of_d = share_matrix(group, d, d_kind);
        weft_matrix *product = NULL, *sum = NULL;
        expect_ok(weft_matrix_product(2, share_matrix(group, a, kind), of_b, -1, of_d, &product));
        expect_shared_matrix(group, adopt_matrix(product), reference_combination(2, a, b, -1, d));
        expect_ok(weft_matrix_sum(3, of_d, 1, product, &sum));
        expect_shared_matrix(group, adopt_matrix(sum), reference_combination(2, a, b, 2, d));

        b = with_small_integers(b);
        expect_ok(weft_matrix_set_values(
            of_b, share_arrays(group, b, b_kind, (array_form){0}).value, WEFT_HOST));
        expect_ok(weft_matrix_recompute(product));
        expect_ok(weft_matrix_recompute(sum));
        expect_shared_matrix(group, sum, reference_combination(2, a, b, 2, d));
        case_end();
    }
}

static void a_bad_argument_of_one_rank_fails_all(void **state)
{
    const team *group = *state;
    const reference *model = random_matrix(&scalar_types[WEFT_DOUBLE], 9, 9, 3);
    weft_matrix *a = share_matrix(group, model, EVEN), *c = NULL;
    const bool is_last = group->rank == group->ranks - 1;
    expect_failure(group, weft_matrix_product(1, a, is_last ? NULL : a, 1, a, &c),
                   WEFT_BAD_ARGUMENT);
    if (group->ranks > 1)
        expect_failure(group, weft_matrix_sum(1, a, 1, is_last ? NULL : a, &c), WEFT_BAD_ARGUMENT);
    expect_usable(group);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(operands_may_be_split_differently),
        TEST(a_bad_argument_of_one_rank_fails_all),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
