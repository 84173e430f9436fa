#include "configurations.h"
#include "harness.h"
#include "objects.h"

#include "algebra/transpose.h"

static void check_transpose(weft_context *context, const scalar_type *type)
{
    static const int shapes[][2] = {{700, 700}, {900, 40}, {3, 50}, {5, 0}, {0, 5}, {0, 0}};
    for (int s = 0; s < COUNT(shapes); s++) {
        const int rows = shapes[s][0], cols = shapes[s][1];
        reference *a = reference_create(type, rows, cols), *t = reference_create(type, cols, rows);
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < cols; j++)
                if (j == 1 || random_below(cols) < 4) {
                    const number value = random_number();
                    reference_add(a, i, j, value);
                    reference_add(t, j, i, conjl(value));
                }
        weft_matrix *matrix = make_matrix(context, a);
        wf_enter(context);
        weft_matrix *made = adopt_matrix(wf_matrix_transpose(matrix, WEFT_CONJUGATE_TRANSPOSE));
        expect_ok(wf_finish(context));
        expect_entries(made, t);
        expect_acts_as(context, made, t);
    }
}

static void transposes_match_the_reference(void **state)
{
    for_each_type(*state, check_transpose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(transposes_match_the_reference)};
    return run_on_each_configuration(tests, COUNT(tests));
}
