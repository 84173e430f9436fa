/* Each format of weft_matrix_export, in each memory and with each form of index. */
#include "configurations.h"
#include "exported.h"
#include "harness.h"
#include "objects.h"
#include "rearranged.h"

#include <inttypes.h>

static void check_formats(weft_context *context, const scalar_type *type)
{
    static const int64_t shapes[][2] = {{78, 78}, {6, 102}, {30, 6}, {6, 0}, {0, 6}};
    const bool on_gpu = context_info(context).on_gpu;
    for (int s = 0; s < COUNT(shapes); s++) {
        case_begin("%" PRId64 " x %" PRId64, shapes[s][0], shapes[s][1]);
        const reference *a = integer_matrix(type, shapes[s][0], shapes[s][1]);
        weft_matrix *matrix = make_matrix(context, a);
        for (weft_format format = WEFT_CSR; format <= WEFT_DENSE_BY_COLUMNS; format++) {
            const weft_export form = {.format = format,
                                      .index_type = random_below(2) ? WEFT_INT64 : WEFT_INT32,
                                      .index_base = (int)random_below(2),
                                      .memory = on_gpu && random_below(2) ? WEFT_DEVICE : WEFT_HOST,
                                      .block_size = 1 + (int)random_below(3),
                                      .leading = random_below(2) * 105};
            expect_export(matrix, form, a, 0, format == WEFT_CSC ? a->cols : a->rows);
        }
        case_end();
    }
}

static void formats_match_the_reference(void **state)
{
    for_each_type(*state, check_formats);
}

static void expect_refusal(weft_matrix *matrix, weft_export to, const char *word)
{
    expect_status(weft_matrix_export(matrix, &to, NULL), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), word);
}

static void bad_arguments_are_named(void **state)
{
    weft_matrix *matrix = make_matrix(*state, integer_matrix(&scalar_types[WEFT_DOUBLE], 6, 8));
    double value[48] = {0};
    expect_status(weft_matrix_export(matrix, NULL, NULL), WEFT_BAD_ARGUMENT);
    expect_refusal(NULL, (weft_export){0}, "matrix");
    expect_refusal(matrix, (weft_export){.format = WEFT_DENSE_BY_COLUMNS + 1}, "format");
    expect_refusal(matrix, (weft_export){.index_type = WEFT_INT64 + 1}, "index_type");
    expect_refusal(matrix, (weft_export){.index_base = 2}, "index_base");
    expect_refusal(matrix, (weft_export){.memory = WEFT_DEVICE + 1}, "memory");
    for (weft_format format = WEFT_CSR; format <= WEFT_BLOCK_CSR; format++)
        expect_refusal(matrix, (weft_export){format, 1, .value = value, .block_size = 2}, "room");
    for (int size = -1; size <= 4; size += size == 0 ? 3 : 1)
        expect_refusal(matrix, (weft_export){WEFT_BLOCK_CSR, .block_size = size}, "block_size");
    expect_refusal(matrix, (weft_export){WEFT_DENSE_BY_ROWS, .value = value, .leading = 7},
                   "leading");
    expect_refusal(matrix,
                   (weft_export){WEFT_DENSE_BY_COLUMNS, .value = value, .leading = INT64_MAX},
                   "leading");
    for (int i = 0; i < COUNT(value); i++)
        expect_true(value[i] == 0);
}

static void indices_past_32_bits_need_64(void **state)
{
    if (context_info(*state).lanes == 1)
        return; /* one lane cannot number such columns */
    const int64_t last = INT32_MAX;
    reference *a = reference_create(&scalar_types[WEFT_DOUBLE], 2, last + 1);
    reference_add(a, 0, last, 3);
    weft_matrix *matrix = make_matrix_from(*state, a, (array_form){.index_type = WEFT_INT64});
    int32_t column = 0;
    expect_refusal(matrix, (weft_export){.room = 1, .column = &column, .index_base = 1},
                   "WEFT_INT64");
    expect_export(matrix, (weft_export){WEFT_CSR, .index_type = WEFT_INT32}, a, 0, a->rows);
    expect_export(matrix, (weft_export){WEFT_COO, .index_type = WEFT_INT64, .index_base = 1}, a, 0,
                  a->rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(formats_match_the_reference),
                                       TEST(bad_arguments_are_named),
                                       TEST(indices_past_32_bits_need_64)};
    return run_on_each_configuration(tests, COUNT(tests));
}
