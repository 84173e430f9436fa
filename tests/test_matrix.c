/* Assembly: whatever form the arrays take, the matrix is the one that was meant. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "scratch_files.h"

#include <inttypes.h>
#include <math.h>

/* Compares the description, the entries and the product. */
static void expect_holds(weft_context *context, weft_matrix *matrix, const reference *a)
{
    expect_figures(matrix, a);
    expect_entries(matrix, a);
    expect_acts_as(context, matrix, a);
}

static void check_every_form(weft_context *context, const reference *a)
{
    const int forms = context_info(context).on_gpu ? 16 : 8;
    for (int bits = 0; bits < forms; bits++) {
        const array_form form = {.is_coo = bits & 1,
                                 .index_type = bits & 2 ? WEFT_INT64 : WEFT_INT32,
                                 .index_base = bits & 4 ? 1 : 0,
                                 .memory = bits & 8 ? WEFT_DEVICE : WEFT_HOST};
        case_begin("%" PRId64 " x %" PRId64 ", %s, %d-bit, base %d, %s memory", a->rows, a->cols,
                   form.is_coo ? "COO" : "CSR", form.index_type == WEFT_INT64 ? 64 : 32,
                   form.index_base, form.memory == WEFT_DEVICE ? "device" : "host");
        expect_holds(context, make_matrix_from(context, a, form), a);
        case_end();
    }
}

static void check_sorted(weft_context *context, const scalar_type *type)
{
    check_every_form(context, random_matrix(type, 301, 263, 9));
}

static void takes_sorted_arrays_in_every_form(void **state)
{
    for_each_type(*state, check_sorted);
}

static void check_shuffled(weft_context *context, const scalar_type *type)
{
    reference *a = random_matrix(type, 263, 1201, 9);
    add_random_row(a, 100, a->cols); /* long rows may be sorted in another way */
    check_every_form(context, reference_shuffled(reference_sorted(a)));
}

static void sorts_entries_and_sums_duplicates(void **state)
{
    for_each_type(*state, check_shuffled);
}

static void check_empty(weft_context *context, const scalar_type *type)
{
    static const int64_t shapes[][2] = {{0, 0}, {0, 5}, {5, 0}, {9, 9}};
    for (int i = 0; i < COUNT(shapes); i++) {
        const reference *a = reference_create(type, shapes[i][0], shapes[i][1]);
        case_begin("%" PRId64 " x %" PRId64 ", NULL arrays", a->rows, a->cols);
        weft_arrays arrays = make_arrays(a, (array_form){0});
        weft_matrix *matrix = NULL;
        arrays.column = arrays.value = NULL;
        expect_ok(weft_matrix_create_csr(context, &arrays, &matrix));
        expect_holds(context, adopt_matrix(matrix), a);
        arrays.row = NULL;
        expect_ok(weft_matrix_create_coo(context, &arrays, &matrix));
        expect_holds(context, adopt_matrix(matrix), a);
        case_end();
    }
    check_every_form(context, reference_create(type, 3, 2));
}

static void takes_matrices_without_entries(void **state)
{
    for_each_type(*state, check_empty);
}

static void expect_symmetry(weft_context *context, const char *name, const reference *a,
                            bool symmetric, bool hermitian)
{
    case_begin("%s", name);
    const weft_matrix_info info = matrix_info(make_matrix(context, a));
    expect_true(info.symmetric == symmetric);
    expect_true(info.hermitian == hermitian);
    case_end();
}

static void check_symmetry(weft_context *context, const scalar_type *type)
{
    const bool is_real = !type->is_complex;
    stencil shape = {31, 29, 1, GENERAL, .varies = true};
    expect_symmetry(context, "general", stencil_matrix(type, shape), false, false);
    shape.symmetry = SYMMETRIC;
    expect_symmetry(context, "symmetric", stencil_matrix(type, shape), true, is_real);
    shape.symmetry = HERMITIAN;
    expect_symmetry(context, "Hermitian", stencil_matrix(type, shape), is_real, true);
    expect_symmetry(context, "complex diagonal", tridiagonal_matrix(type, 9, 1, 2 + I, 1), true,
                    is_real);
    expect_symmetry(context, "skew", tridiagonal_matrix(type, 9, -1, 0, 1), false, false);
    expect_symmetry(context, "rectangular", reference_create(type, 3, 4), false, false);

    reference *a = tridiagonal_matrix(type, 901, 1, 2, 1);
    reference_add(a, 900, 0, 1);
    expect_symmetry(context, "a far entry without its mirror", a, false, false);
    reference_add(a, 0, 900, 1);
    expect_symmetry(context, "a far entry with its mirror", a, true, true);
    reference_add(a, 0, 900, type->epsilon);
    expect_symmetry(context, "a far entry one bit from its mirror", a, false, false);
}

static void finds_exact_symmetry(void **state)
{
    for_each_type(*state, check_symmetry);
}

static void check_extreme_norms(weft_context *context, const scalar_type *type)
{
    const reference *a = random_matrix(type, 50, 50, 4);
    const long double huge = type->is_float ? 1e25L : 1e200L;
    const reference *large = reference_scaled(a, huge), *small = reference_scaled(a, 1 / huge);
    expect_holds(context, make_matrix(context, large), large);
    expect_holds(context, make_matrix(context, small), small);
}

static void norm_survives_squares_out_of_range(void **state)
{
    for_each_type(*state, check_extreme_norms);
}

static void check_files(weft_context *context, const scalar_type *type)
{
    static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc"};
    const reference *a = random_matrix(type, 101, 77, 6);
    weft_matrix *written = make_matrix(context, a);
    for (int i = 0; i < COUNT(names); i++) {
        case_begin("%s", names[i]);
        const char *path = scratch_path(names[i]);
        expect_ok(weft_matrix_write(written, path));

        weft_source *source = open_source(context, path);
        weft_source_info info;
        expect_ok(weft_source_get_info(source, &info));
        expect_true(info.rows == a->rows && info.cols == a->cols);
        expect_true(info.is_complex == type->is_complex && !info.has_rhs);
        weft_matrix *read = NULL;
        expect_ok(weft_source_get_matrix(source, type->type, &read));
        expect_holds(context, adopt_matrix(read), a);
        case_end();
    }
}

static void reads_back_exactly_from_a_file(void **state)
{
    for_each_type(*state, check_files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(takes_sorted_arrays_in_every_form),  TEST(sorts_entries_and_sums_duplicates),
        TEST(takes_matrices_without_entries),     TEST(finds_exact_symmetry),
        TEST(norm_survives_squares_out_of_range), TEST(reads_back_exactly_from_a_file),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
