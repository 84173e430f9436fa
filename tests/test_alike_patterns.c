/* Transposes and sums take a short cut where two patterns are alike, and only there. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "rearranged.h"

#include <weft/weft_algebra.h>

enum { SIZE = 300, BLOCK = 3 };

/* Blocks on three diagonals, with values that are not symmetric, and two entries far from them: in
 * the last row at column 0, and in the first at `far_column`. */
static reference *banded(const scalar_type *type, int64_t far_column)
{
    reference *a = reference_create(type, SIZE, SIZE);
    for (int64_t i = 0; i < SIZE; i++)
        for (int64_t j = 0; j < SIZE; j++) {
            const int64_t apart = i / BLOCK - j / BLOCK;
            if (apart == 0 || apart == 4 || apart == -4)
                reference_add(a, i, j, (number)(1 + i + 2 * j));
        }
    reference_add(a, SIZE - 1, 0, 5);
    reference_add(a, 0, far_column, 7);
    return a;
}

static void patterns_that_are_symmetric_or_nearly_are_transposed(void **state)
{
    for (int64_t far_column = SIZE - 2; far_column < SIZE; far_column++) {
        const reference *a = banded(&scalar_types[WEFT_DOUBLE], far_column);
        weft_matrix *result = NULL;
        expect_ok(weft_matrix_transpose(make_matrix(*state, a), WEFT_TRANSPOSE, &result));
        expect_entries(adopt_matrix(result), reference_transposed(a, WEFT_TRANSPOSE));
    }
}

/* So few entries leave a key too few bits to tell their rows apart. */
static void a_pattern_of_mostly_empty_rows_is_transposed(void **state)
{
    reference *a = reference_create(&scalar_types[WEFT_DOUBLE], 3000, 7);
    for (int64_t i = 1; i < a->rows; i += 1 + i / 2)
        add_random_row(a, i, 1 + i % 3);
    reference_add(a, a->rows - 1, 0, 1);
    weft_matrix *result = NULL;
    expect_ok(weft_matrix_transpose(make_matrix(*state, a), WEFT_TRANSPOSE, &result));
    expect_entries(adopt_matrix(result), reference_transposed(a, WEFT_TRANSPOSE));
}

static void patterns_that_are_alike_or_nearly_are_added(void **state)
{
    const reference *a = banded(&scalar_types[WEFT_DOUBLE], SIZE - 1);
    for (int64_t far_column = SIZE - 2; far_column < SIZE; far_column++) {
        const reference *b = banded(a->type, far_column);
        reference *sum = reference_scaled(b, 2);
        for (const triplet *t = a->entries; t < a->entries + a->count; t++)
            reference_add(sum, t->row, t->column, t->value);
        weft_matrix *result = NULL;
        expect_ok(weft_matrix_sum(1, make_matrix(*state, a), 2, make_matrix(*state, b), &result));
        expect_entries(adopt_matrix(result), reference_sorted(sum));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(patterns_that_are_symmetric_or_nearly_are_transposed),
        TEST(a_pattern_of_mostly_empty_rows_is_transposed),
        TEST(patterns_that_are_alike_or_nearly_are_added),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
