/* Matrices that rearrange, select or scale the entries of another, and diagonals. */
#include "configurations.h"
#include "device_memory.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "rearranged.h"

#include <inttypes.h>
#include <math.h>

static const scalar_type *const doubles = &scalar_types[WEFT_DOUBLE];

typedef struct {
    weft_context *context;
    const reference *a;
    weft_matrix *matrix;
} operand;

/* The long rows and columns need up to three passes of the sort within rows. The types take turns
 * over the shapes, and each gets a square one. */
static void for_each_operand(weft_context *context, void (*check)(const operand *))
{
    static const int64_t shapes[][2] = {{90, 90}, {70, 70}, {3, 3},   {41, 41},
                                        {5, 0},   {0, 5},   {530, 7}, {4, 600}};
    const int64_t bytes = context_info(context).bytes;
    for (int s = 0; s < COUNT(shapes); s++) {
        const scalar_type *type = &scalar_types[s % TYPE_COUNT];
        case_begin("%s, %" PRId64 " x %" PRId64, type->name, shapes[s][0], shapes[s][1]);
        const reference *a = integer_matrix(type, shapes[s][0], shapes[s][1]);
        check(&(operand){context, a, make_matrix(context, a)});
        case_end();
        expect_true(context_info(context).bytes == bytes);
    }
}

static void set_multiple(const operand *o, number factor)
{
    expect_ok(weft_matrix_set_values(
        o->matrix, make_arrays(reference_scaled(o->a, factor), (array_form){0}).value, WEFT_HOST));
}

/* Fails unless `result` is `wanted`, and follows new values of the operand without allocating. */
static void expect_derived(const operand *o, weft_matrix *result, const reference *wanted)
{
    adopt_matrix(result);
    expect_entries(result, wanted);
    set_multiple(o, 0.125);
    const int64_t bytes = context_info(o->context).bytes;
    expect_ok(weft_matrix_recompute(result));
    expect_true(context_info(o->context).bytes == bytes);
    expect_acts_as(o->context, result, reference_scaled(wanted, 0.125));
    set_multiple(o, 1);
}

static void check_transposes(const operand *o)
{
    weft_matrix *result = NULL;
    expect_ok(weft_matrix_transpose(o->matrix, WEFT_CONJUGATE_TRANSPOSE, &result));
    expect_derived(o, result, reference_transposed(o->a, WEFT_CONJUGATE_TRANSPOSE));
    for (weft_transposition how = WEFT_AS_IS; how <= WEFT_TRANSPOSE; how++) {
        expect_ok(weft_matrix_transpose(o->matrix, how, &result));
        expect_entries(adopt_matrix(result), reference_transposed(o->a, how));
    }
}

static void transposes_match_the_reference(void **state)
{
    for_each_operand(*state, check_transposes);
}

static void check_selections(const operand *o)
{
    weft_matrix *result = NULL;
    for (weft_part part = WEFT_LOWER; part <= WEFT_DIAGONAL; part++) {
        expect_ok(weft_matrix_part(o->matrix, part, &result));
        expect_entries(adopt_matrix(result), reference_part(o->a, part));
    }
    expect_ok(weft_matrix_prune(o->matrix, WEFT_ABSOLUTE, 2, &result));
    expect_derived(o, result, reference_pruned(o->a, WEFT_ABSOLUTE, 2));
    if (o->a->rows == o->a->cols) {
        expect_ok(weft_matrix_prune(o->matrix, WEFT_RELATIVE_TO_DIAGONAL, 1.1, &result));
        expect_entries(adopt_matrix(result),
                       reference_pruned(o->a, WEFT_RELATIVE_TO_DIAGONAL, 1.1));
    }
    const int64_t k = o->a->cols > 100 ? 100 : random_below(5);
    expect_ok(weft_matrix_keep_largest(o->matrix, k, &result));
    expect_entries(adopt_matrix(result), reference_largest(o->a, k));
}

static void parts_and_prunings_match_the_reference(void **state)
{
    for_each_operand(*state, check_selections);
}

static const void *from_one(const int64_t *indices, int64_t count, weft_memory memory)
{
    int32_t *narrow = scratch(count, sizeof *narrow);
    for (int64_t i = 0; i < count; i++)
        narrow[i] = (int32_t)indices[i] + 1;
    return memory == WEFT_DEVICE ? copy_to_device(narrow, (size_t)count * sizeof *narrow) : narrow;
}

static void check_permutations(const operand *o)
{
    const int64_t *row = random_permutation(o->a->rows), *column = random_permutation(o->a->cols);
    const weft_memory memory = context_info(o->context).on_gpu ? WEFT_DEVICE : WEFT_HOST;
    const weft_permutation both = {from_one(row, o->a->rows, memory),
                                   from_one(column, o->a->cols, memory), WEFT_INT32, 1, memory};
    weft_matrix *result = NULL;
    expect_ok(weft_matrix_permute(o->matrix, &both, &result));
    expect_derived(o, result, reference_permuted(o->a, row, column));

    const bool of_rows = random_below(2);
    const weft_permutation one = {of_rows ? row : NULL, of_rows ? NULL : column,
                                  .index_type = WEFT_INT64};
    expect_ok(weft_matrix_permute(o->matrix, &one, &result));
    expect_entries(adopt_matrix(result), reference_permuted(o->a, one.row, one.column));
}

static void permutations_match_the_reference(void **state)
{
    for_each_operand(*state, check_permutations);
}

static void check_scalings(const operand *o)
{
    const reference *a = o->a;
    const number *l = random_integers(a->type, a->rows), *r = random_integers(a->type, a->cols);
    weft_vector *left = make_vector(o->context, a->type, a->rows, l);
    weft_vector *right = make_vector(o->context, a->type, a->cols, r);
    weft_matrix *result = NULL;
    expect_ok(weft_matrix_scale(left, o->matrix, right, &result));
    expect_derived(o, result, reference_scaled_by(l, a, r));
    expect_ok(weft_matrix_scale(NULL, o->matrix, right, &result));
    expect_entries(adopt_matrix(result), reference_scaled_by(NULL, a, r));
}

static void scalings_match_the_reference(void **state)
{
    for_each_operand(*state, check_scalings);
}

static reference *diagonal_matrix(const scalar_type *type, int64_t rows, int64_t cols,
                                  const number *d)
{
    reference *a = reference_create(type, rows, cols);
    for (int64_t i = 0; i < rows && i < cols; i++)
        reference_add(a, i, i, d ? d[i] : 1);
    return a;
}

static void check_diagonals(const operand *o)
{
    const reference *a = o->a;
    weft_vector *d = make_vector(o->context, a->type, a->rows, constant_numbers(a->rows, NAN));
    expect_ok(weft_matrix_get_diagonal(o->matrix, d));
    expect_same(a->rows, read_vector(d, a->type, a->rows), reference_diagonal(a));

    weft_matrix *result = NULL;
    expect_ok(weft_matrix_from_diagonal(d, &result));
    expect_entries(adopt_matrix(result),
                   diagonal_matrix(a->type, a->rows, a->rows, reference_diagonal(a)));
    expect_ok(weft_matrix_identity(o->matrix, &result));
    expect_acts_as(o->context, adopt_matrix(result),
                   diagonal_matrix(a->type, a->rows, a->cols, NULL));
    expect_ok(weft_matrix_set_diagonal(result, d));
    expect_acts_as(o->context, result,
                   diagonal_matrix(a->type, a->rows, a->cols, reference_diagonal(a)));
}

static void diagonals_match_the_reference(void **state)
{
    for_each_operand(*state, check_diagonals);
}

static void check_inverse_diagonal(weft_context *context, const scalar_type *type)
{
    reference *a = reference_sorted(irregular_matrix(type, 60));
    weft_matrix *matrix = make_matrix(context, a);
    const number *x = random_integers(type, a->rows);
    weft_vector *d = make_vector(context, type, a->rows, x);
    expect_acts_as(context, matrix, a);
    expect_ok(weft_vector_invert(d, d));
    const number *inverse = read_vector(d, type, a->rows);
    for (int64_t i = 0; i < a->rows; i++)
        expect_true(cabsl(inverse[i] * x[i] - 1) <= 4 * type->epsilon);

    expect_ok(weft_matrix_set_diagonal(matrix, d));
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value = e->row == e->column ? inverse[e->row] : e->value;
    expect_entries(matrix, a);
    expect_acts_as(context, matrix, a);
}

static void a_diagonal_is_inverted_and_set(void **state)
{
    for_each_type(*state, check_inverse_diagonal);
}

/* The full row gives the matrix another split than the one that the vector is later moved to. */
static void operands_may_be_split_anew_and_outlive_their_handles(void **state)
{
    const int64_t order = 200;
    const reference *a = integer_matrix(doubles, order, order);
    const weft_arrays arrays = make_arrays(a, (array_form){0});
    weft_matrix *matrix = NULL, *scaled = NULL, *transpose = NULL;
    weft_vector *d = NULL;
    expect_ok(weft_matrix_create_csr(*state, &arrays, &matrix));
    expect_ok(weft_vector_create(*state, WEFT_DOUBLE, order, &d));
    expect_ok(weft_matrix_scale(d, matrix, d, &scaled));
    expect_ok(weft_matrix_transpose(adopt_matrix(scaled), WEFT_TRANSPOSE, &transpose));
    adopt_matrix(transpose);

    const number *values = random_integers(doubles, order);
    expect_ok(weft_matrix_get_diagonal(
        make_matrix(*state, diagonal_matrix(doubles, order, order, values)), d));
    weft_vector_destroy(d);
    weft_matrix_destroy(matrix);
    expect_ok(weft_matrix_recompute(scaled));
    expect_ok(weft_matrix_recompute(transpose));
    expect_entries(transpose,
                   reference_transposed(reference_scaled_by(values, a, values), WEFT_TRANSPOSE));
}

static void a_nan_passes_through_the_algebra(void **state)
{
    const reference *a = tridiagonal_matrix(doubles, 50, -1, 4, -1);
    number *values = constant_numbers(a->rows, 1);
    weft_vector *d = make_vector(*state, doubles, a->rows, values);
    weft_matrix *scaled = NULL, *pruned = NULL;
    expect_ok(weft_matrix_scale(d, make_matrix(*state, a), NULL, &scaled));
    expect_acts_as(*state, adopt_matrix(scaled), a);

    values[29] = NAN;
    expect_ok(weft_vector_set(d, pack(doubles, a->rows, values), WEFT_HOST));
    expect_ok(weft_matrix_recompute(scaled));
    expect_acts_as(*state, scaled, reference_scaled_by(values, a, NULL));
    expect_ok(weft_matrix_prune(scaled, WEFT_ABSOLUTE, 5, &pruned));
    expect_true(matrix_info(adopt_matrix(pruned)).entries == 3);
}

#define expect_refusal(call, word)                                                                 \
    (expect_status(call, WEFT_BAD_ARGUMENT), expect_mention(weft_error_message(), word))

static void a_solver_refuses_a_result_while_it_is_not_finite(void **state)
{
    const reference *a = tridiagonal_matrix(doubles, 50, -1, 4, -1);
    number *values = constant_numbers(a->rows, 1e200);
    weft_vector *d = make_vector(*state, doubles, a->rows, values);
    weft_vector *x = make_vector(*state, doubles, a->rows, NULL);
    weft_matrix *scaled = NULL;
    expect_ok(weft_matrix_scale(d, make_matrix(*state, a), NULL, &scaled));
    weft_solver *solver = make_solver(adopt_matrix(scaled), NULL), *another = NULL;

    weft_result result;
    values[29] = NAN;
    expect_ok(weft_vector_set(d, pack(doubles, a->rows, values), WEFT_HOST));
    expect_ok(weft_matrix_recompute(scaled));
    expect_refusal(weft_solver_solve(solver, d, x, &result), "row 30 ");
    expect_refusal(weft_solver_create(scaled, NULL, &another), "row 30 ");

    expect_ok(weft_vector_fill(d, 1e-200));
    expect_ok(weft_matrix_recompute(scaled));
    expect_ok(weft_solver_solve(solver, d, x, &result));
    expect_true(result.converged);
    expect_true(reference_residual(a, constant_numbers(a->rows, 1),
                                   read_vector(x, doubles, a->rows)) < 1e-6);
}

static void bad_arguments_are_named(void **state)
{
    weft_matrix *a = make_matrix(*state, integer_matrix(doubles, 3, 4)), *result = a;
    weft_vector *three = make_vector(*state, doubles, 3, NULL);
    weft_vector *floats = make_vector(*state, &scalar_types[WEFT_FLOAT], 3, NULL);
    expect_refusal(weft_matrix_transpose(NULL, WEFT_TRANSPOSE, &result), "a is NULL");
    expect_true(!result);
    expect_refusal(weft_matrix_identity(a, NULL), "result is NULL");
    expect_refusal(weft_matrix_transpose(a, WEFT_CONJUGATE_TRANSPOSE + 1, &result), "how");
    expect_refusal(weft_matrix_part(a, WEFT_DIAGONAL + 1, &result), "part is");
    expect_refusal(weft_matrix_from_diagonal(NULL, &result), "d is NULL");
    expect_refusal(weft_matrix_scale(floats, a, NULL, &result), "left");
    expect_refusal(weft_matrix_scale(three, a, three, &result), "right");
    expect_refusal(weft_matrix_prune(a, WEFT_RELATIVE_TO_DIAGONAL + 1, 0, &result), "rule");
    expect_refusal(weft_matrix_prune(a, WEFT_ABSOLUTE, NAN, &result), "threshold");
    expect_refusal(weft_matrix_prune(a, WEFT_RELATIVE_TO_DIAGONAL, 0, &result), "square");
    expect_refusal(weft_matrix_keep_largest(a, -1, &result), "k must");
    expect_refusal(weft_matrix_get_diagonal(NULL, three), "a is NULL");
    expect_refusal(weft_matrix_get_diagonal(a, floats), "vector d");
    expect_refusal(weft_matrix_set_diagonal(a, NULL), "vector d");
    expect_refusal(weft_vector_invert(NULL, three), "x is NULL");
    expect_ok(weft_vector_fill(three, 1));
    expect_refusal(weft_vector_invert(three, floats), "vector y");
}

static void only_permutations_are_taken(void **state)
{
    weft_matrix *a = make_matrix(*state, integer_matrix(doubles, 3, 4)), *result = NULL;
    const struct {
        weft_permutation given;
        const char *word;
    } cases[] = {
        {{.row = (int32_t[]){0, 3, 1}}, "index 2 of permutation->row"},
        {{.row = (int32_t[]){2, 0, 2}}, "permutation->row repeats"},
        {{.column = (int32_t[]){1, 2, 3, 0}, .index_base = 1}, "index 4 of permutation->column"},
        {{.column = (int32_t[]){3, 1, 2, 3}}, "permutation->column repeats"},
        {{.index_base = 2}, "index_base"},
        {{.index_type = WEFT_INT64 + 1}, "index_type"},
        {{.memory = WEFT_DEVICE + 1}, "memory"}};
    expect_refusal(weft_matrix_permute(a, NULL, &result), "permutation is NULL");
    for (int i = 0; i < COUNT(cases); i++)
        expect_refusal(weft_matrix_permute(a, &cases[i].given, &result), cases[i].word);
}

static void a_refused_diagonal_changes_nothing(void **state)
{
    const reference *a = tridiagonal_matrix(doubles, 40, -1, 4, -1);
    weft_matrix *matrix = make_matrix(*state, a);
    number *values = constant_numbers(a->rows, 2);
    values[20] = INFINITY;
    values[33] = values[38] = 0;
    weft_vector *d = make_vector(*state, doubles, a->rows, values);
    expect_refusal(weft_vector_invert(d, d), "row 34 ");
    expect_same(a->rows, read_vector(d, doubles, a->rows), values);
    expect_refusal(weft_matrix_set_diagonal(matrix, d), "row 21 of d");
    expect_entries(matrix, a);
    expect_refusal(
        weft_matrix_set_diagonal(make_matrix(*state, tridiagonal_matrix(doubles, 40, 1, 0, 1)), d),
        "row 1 of a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(transposes_match_the_reference),
        TEST(parts_and_prunings_match_the_reference),
        TEST(permutations_match_the_reference),
        TEST(scalings_match_the_reference),
        TEST(diagonals_match_the_reference),
        TEST(a_diagonal_is_inverted_and_set),
        TEST(operands_may_be_split_anew_and_outlive_their_handles),
        TEST(a_nan_passes_through_the_algebra),
        TEST(a_solver_refuses_a_result_while_it_is_not_finite),
        TEST(bad_arguments_are_named),
        TEST(only_permutations_are_taken),
        TEST(a_refused_diagonal_changes_nothing),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
