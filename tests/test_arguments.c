/* From a valid call, spoil one argument at a time and expect the exact status. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "scratch_files.h"

#include <math.h>
#include <string.h>

enum { ORDER = 3, ENTRIES = 7 };
static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

#define expect_refused(call) expect_status(call, WEFT_BAD_ARGUMENT)

/* `call` takes `&handle`, which it must set to NULL. */
#define expect_no_handle(handle, call, status)                                                     \
    do {                                                                                           \
        (handle) = scratch(1, 1);                                                                  \
        expect_status(call, status);                                                               \
        expect_true(!(handle));                                                                    \
    } while (0)

static reference *valid_matrix(void)
{
    return tridiagonal_matrix(real, ORDER, -1, 2, -1);
}

/* Vectors that do not suit valid_matrix() in `context`. */
enum { MISFITS = 5 };
static weft_vector **make_misfits(weft_context *context)
{
    weft_vector **misfits = scratch(MISFITS, sizeof(weft_vector *));
    misfits[0] = NULL;
    misfits[1] = make_vector(context, real, ORDER + 1, NULL);
    misfits[2] = make_vector(context, &scalar_types[WEFT_FLOAT], ORDER, NULL);
    misfits[3] = make_vector(context, &scalar_types[WEFT_COMPLEX_DOUBLE], ORDER, NULL);
    misfits[4] = make_vector(make_context(configuration_options()), real, ORDER, NULL);
    return misfits;
}

static void context_calls(void **state)
{
    weft_context_info info;
    expect_refused(weft_context_create(NULL, NULL));
    expect_refused(weft_context_get_info(NULL, &info));
    expect_refused(weft_context_get_info(*state, NULL));
    expect_refused(weft_context_wait(NULL));
    weft_context *context = NULL;
    if (!gpu_is_tested())
        expect_no_handle(context, weft_context_create("device=gpu", &context), WEFT_SYSTEM_FAILURE);

    weft_context_destroy(NULL);
    weft_vector_destroy(NULL);
    weft_matrix_destroy(NULL);
    weft_solver_destroy(NULL);
    weft_source_close(NULL);
}

static void bad_options_are_explained(void **state)
{
    static const struct {
        const char *options, *mention;
    } spoilt[] = {
        {"colour=red", "colour"},
        {"ksp=guess", "gmres"},
        {"pc=", "jacobi"},
        {"rtol", "rtol"},
        {"rtol=-1", "rtol"},
        {"rtol=nan", "rtol"},
        {"rtol=1e-8x", "rtol"},
        {"atol=inf", "atol"},
        {"max-it=-1", "max-it"},
        {"max-it=2.5", "max-it"},
        {"restart=0", "restart"},
        {"workers=-1", "workers"},
        {"device=tpu", "cpu"},
        {"gpus=-1", "gpus"},
        {"devices=0,0", "devices"},
        {"devices=0,x", "devices"},
        {"meeting=often", "events"},
        {"executor=1", "fused"},
        {"precision=half", "double"},
        {"max-it=99999999999999999999", "max-it"},
    };
    weft_matrix *matrix = make_matrix(*state, valid_matrix());
    for (int i = 0; i < COUNT(spoilt); i++) {
        const char *options = spoilt[i].options;
        weft_context *context = NULL;
        weft_solver *solver = NULL;
        case_begin("%s", options);
        expect_no_handle(context, weft_context_create(options, &context), WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), spoilt[i].mention);
        expect_no_handle(solver, weft_solver_create(matrix, options, &solver), WEFT_BAD_ARGUMENT);
        case_end();
    }
}

static void vector_calls(void **state)
{
    weft_vector *vector = NULL;
    expect_no_handle(vector, weft_vector_create(NULL, WEFT_DOUBLE, 1, &vector), WEFT_BAD_ARGUMENT);
    expect_no_handle(vector, weft_vector_create(*state, 4, 1, &vector), WEFT_BAD_ARGUMENT);
    expect_no_handle(vector, weft_vector_create(*state, WEFT_DOUBLE, -1, &vector),
                     WEFT_BAD_ARGUMENT);
    expect_refused(weft_vector_create(*state, WEFT_DOUBLE, 1, NULL));

    double values[ORDER] = {0};
    vector = make_vector(*state, real, ORDER, NULL);
    expect_refused(weft_vector_fill(NULL, 1));
    expect_refused(weft_vector_set(NULL, values, WEFT_HOST));
    expect_refused(weft_vector_set(vector, NULL, WEFT_HOST));
    expect_refused(weft_vector_set(vector, values, 2));
    expect_refused(weft_vector_get(NULL, values, WEFT_HOST));
    expect_refused(weft_vector_get(vector, NULL, WEFT_HOST));
    expect_refused(weft_vector_get(vector, values, 2));
    if (!context_info(*state).on_gpu) {
        expect_refused(weft_vector_set(vector, values, WEFT_DEVICE));
        expect_refused(weft_vector_get(vector, values, WEFT_DEVICE));
    }
    expect_refused(weft_vector_write(NULL, scratch_path("x.mtx")));
    expect_refused(weft_vector_write(vector, NULL));
    expect_status(weft_vector_write(vector, scratch_path("missing/x.mtx")), WEFT_BAD_FILE);
}

typedef weft_status matrix_maker(weft_context *, const weft_arrays *, weft_matrix **);

static void expect_no_matrix(weft_context *context, matrix_maker *create, const weft_arrays *arrays,
                             const char *flaw)
{
    weft_matrix *matrix = NULL;
    case_begin("%s, %s", create == weft_matrix_create_coo ? "COO" : "CSR", flaw);
    expect_no_handle(matrix, create(context, arrays, &matrix), WEFT_BAD_ARGUMENT);
    case_end();
}

static void check_array_fields(weft_context *context, matrix_maker *create, weft_arrays valid)
{
#define SPOIL(field, bad)                                                                          \
    do {                                                                                           \
        weft_arrays arrays = valid;                                                                \
        arrays.field = (bad);                                                                      \
        expect_no_matrix(context, create, &arrays, #field " = " #bad);                             \
    } while (0)
    SPOIL(rows, -1);
    SPOIL(rows, ORDER - 1);
    SPOIL(cols, -1);
    SPOIL(cols, ORDER - 1);
    SPOIL(entries, -1);
    SPOIL(row, NULL);
    SPOIL(column, NULL);
    SPOIL(value, NULL);
    SPOIL(type, 4);
    SPOIL(index_type, 2);
    SPOIL(index_base, 1);
    SPOIL(index_base, 2);
    SPOIL(memory, 2);
    if (!context_info(context).on_gpu)
        SPOIL(memory, WEFT_DEVICE);
#undef SPOIL
    expect_no_matrix(NULL, create, &valid, "no context");
    expect_no_matrix(context, create, NULL, "no arrays");
    expect_refused(create(context, &valid, NULL));

    weft_matrix *matrix = NULL;
    expect_ok(create(context, &valid, &matrix));
    expect_acts_as(context, adopt_matrix(matrix), valid_matrix());
}

static void array_fields(void **state)
{
    check_array_fields(*state, weft_matrix_create_csr,
                       make_arrays(valid_matrix(), (array_form){0}));
    check_array_fields(*state, weft_matrix_create_coo,
                       make_arrays(valid_matrix(), (array_form){.is_coo = true}));
}

static void check_array_contents(weft_context *context, array_form form)
{
    /* The last one is valid if it is cut to 32 bits. */
    static const int64_t bad_indices[] = {-1, ORDER, (INT64_C(1) << 32) + 1};
    matrix_maker *create = form.is_coo ? weft_matrix_create_coo : weft_matrix_create_csr;
    for (int i = 0; i < COUNT(bad_indices); i++) {
        reference *a = valid_matrix();
        a->entries[ENTRIES - 1].column = bad_indices[i];
        weft_arrays arrays = make_arrays(a, form);
        expect_no_matrix(context, create, &arrays, text("bad column %d", i));
        if (form.is_coo) {
            const weft_arrays original = arrays;
            arrays.row = original.column;
            arrays.column = original.row;
            expect_no_matrix(context, create, &arrays, text("bad row %d", i));
        }
    }

    const number bad_values[] = {NAN, INFINITY};
    for (int i = 0; i < COUNT(bad_values); i++) {
        reference *a = valid_matrix();
        a->entries[ENTRIES - 1].value = bad_values[i];
        const weft_arrays arrays = make_arrays(a, form);
        expect_no_matrix(context, create, &arrays, "a value that is not finite");
        expect_mention(weft_error_message(), text("row %d", ORDER));
    }
}

static void array_contents(void **state)
{
    const weft_memory last = context_info(*state).on_gpu ? WEFT_DEVICE : WEFT_HOST;
    for (weft_memory memory = WEFT_HOST; memory <= last; memory++) {
        check_array_contents(*state, (array_form){false, WEFT_INT64, 0, memory});
        check_array_contents(*state, (array_form){true, WEFT_INT64, 0, memory});
    }

    static const int32_t bad_starts[][ORDER + 1] = {{1, 2, 5, 7},       {0, 5, 2, 7}, {0, -9, 5, 7},
                                                    {0, 2, 1 << 30, 7}, {0, 2, 5, 6}, {0, 2, 5, 8}};
    weft_arrays arrays = make_arrays(valid_matrix(), (array_form){0});
    for (int i = 0; i < COUNT(bad_starts); i++) {
        arrays.row = bad_starts[i];
        expect_no_matrix(*state, weft_matrix_create_csr, &arrays, text("bad row starts %d", i));
    }
}

static void matrix_calls(void **state)
{
    weft_matrix *matrix = make_matrix(*state, valid_matrix());
    weft_matrix_info info;
    const char *storage = NULL;
    int64_t start[ORDER + 1], column[ENTRIES];
    double value[ENTRIES];
    expect_refused(weft_matrix_get_info(NULL, &info));
    expect_refused(weft_matrix_get_info(matrix, NULL));
    int64_t rows = 0, cols = 0;
    expect_refused(weft_matrix_get_local_size(NULL, &rows, &cols));
    expect_refused(weft_matrix_get_storage(NULL, &storage));
    expect_refused(weft_matrix_get_storage(matrix, NULL));
    expect_refused(weft_matrix_get_csr(NULL, start, column, value));
    expect_refused(weft_matrix_get_csr(matrix, NULL, column, value));
    expect_refused(weft_matrix_get_csr(matrix, start, NULL, value));
    expect_refused(weft_matrix_get_csr(matrix, start, column, NULL));
    expect_refused(weft_matrix_write(NULL, scratch_path("a.mtx")));
    expect_refused(weft_matrix_write(matrix, NULL));
    expect_status(weft_matrix_write(matrix, scratch_path("missing/a.mtx")), WEFT_BAD_FILE);

    weft_vector *x = make_vector(*state, real, ORDER, NULL);
    weft_vector *y = make_vector(*state, real, ORDER, NULL);
    const weft_complex one = {1, 0}, imaginary = {0, 1};
    expect_refused(weft_matrix_multiply(NULL, 1, x, 0, y));
    expect_refused(weft_matrix_multiply(matrix, 1, x, 0, x));
    expect_refused(weft_matrix_multiply_complex(matrix, imaginary, x, one, y));
    expect_refused(weft_matrix_multiply_complex(matrix, one, x, imaginary, y));
    weft_vector **misfits = make_misfits(*state);
    for (int i = 0; i < MISFITS; i++) {
        case_begin("misfit %d", i);
        expect_refused(weft_matrix_multiply(matrix, 1, misfits[i], 0, y));
        expect_refused(weft_matrix_multiply(matrix, 1, x, 0, misfits[i]));
        case_end();
    }
    expect_ok(weft_matrix_multiply_complex(matrix, one, x, one, y));
}

static void source_calls(void **state)
{
    weft_source *source = NULL;
    expect_no_handle(source, weft_source_open(NULL, "gallery:poisson:3", &source),
                     WEFT_BAD_ARGUMENT);
    expect_no_handle(source, weft_source_open(*state, NULL, &source), WEFT_BAD_ARGUMENT);
    expect_no_handle(source, weft_source_open(*state, "gallery:none:3", &source),
                     WEFT_BAD_ARGUMENT);
    expect_no_handle(source, weft_source_open(*state, scratch_path("absent"), &source),
                     WEFT_BAD_FILE);
    expect_refused(weft_source_open(*state, "gallery:poisson:3", NULL));

    source = open_source(
        *state,
        scratch_file("z.mtx", "%%MatrixMarket matrix array complex general\n2 1\n1 2\n3 4\n"));
    const scalar_type *wide = &scalar_types[WEFT_COMPLEX_DOUBLE];
    weft_source_info info;
    weft_matrix *a = NULL;
    expect_refused(weft_source_get_info(NULL, &info));
    expect_refused(weft_source_get_info(source, NULL));
    expect_no_handle(a, weft_source_get_matrix(NULL, wide->type, &a), WEFT_BAD_ARGUMENT);
    expect_no_handle(a, weft_source_get_matrix(source, WEFT_DOUBLE, &a), WEFT_BAD_ARGUMENT);
    expect_no_handle(a, weft_source_get_matrix(source, 4, &a), WEFT_BAD_ARGUMENT);
    expect_refused(weft_source_get_matrix(source, wide->type, NULL));

    weft_vector *vector = make_vector(*state, wide, 2, NULL);
    expect_refused(weft_source_get_vector(NULL, vector));
    expect_refused(weft_source_get_vector(source, NULL));
    expect_refused(weft_source_get_vector(source, make_vector(*state, wide, 3, NULL)));
    expect_refused(weft_source_get_vector(source, make_vector(*state, real, 2, NULL)));
    expect_ok(weft_source_get_vector(source, vector));
}

static void solver_calls(void **state)
{
    weft_matrix *matrix = make_matrix(*state, valid_matrix());
    weft_matrix *rectangular = make_matrix(*state, reference_create(real, 2, 3));
    weft_solver *solver = NULL;
    expect_no_handle(solver, weft_solver_create(NULL, NULL, &solver), WEFT_BAD_ARGUMENT);
    expect_no_handle(solver, weft_solver_create(rectangular, NULL, &solver), WEFT_BAD_ARGUMENT);
    expect_refused(weft_solver_create(matrix, NULL, NULL));

    solver = make_solver(matrix, NULL);
    weft_vector *b = make_vector(*state, real, ORDER, constant_numbers(ORDER, 1));
    weft_vector *x = make_vector(*state, real, ORDER, NULL);
    weft_result result;
    expect_refused(weft_solver_solve(NULL, b, x, &result));
    expect_refused(weft_solver_solve(solver, b, b, &result));
    expect_refused(weft_solver_solve(solver, b, x, NULL));
    expect_refused(weft_solver_precondition(NULL, b, x));
    weft_vector **misfits = make_misfits(*state);
    for (int i = 0; i < MISFITS; i++) {
        case_begin("misfit %d", i);
        expect_refused(weft_solver_solve(solver, misfits[i], x, &result));
        expect_refused(weft_solver_solve(solver, b, misfits[i], &result));
        expect_refused(weft_solver_precondition(solver, misfits[i], x));
        expect_refused(weft_solver_precondition(solver, b, misfits[i]));
        case_end();
    }
    expect_ok(weft_solver_solve(solver, b, x, &result));
    expect_true(result.converged);
}

static void every_reason_has_its_own_words_and_a_bad_one_has_some(void **state)
{
    (void)state;
    for (weft_reason reason = WEFT_CONVERGED; reason <= WEFT_DIVERGED + 1; reason++) {
        expect_true(*weft_reason_name(reason) && *weft_reason_advice(reason));
        for (weft_reason other = WEFT_CONVERGED; other < reason; other++)
            expect_true(strcmp(weft_reason_name(reason), weft_reason_name(other)) != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(context_calls),
        TEST(bad_options_are_explained),
        TEST(vector_calls),
        TEST(array_fields),
        TEST(array_contents),
        TEST(matrix_calls),
        TEST(source_calls),
        TEST(solver_calls),
        TEST(every_reason_has_its_own_words_and_a_bad_one_has_some),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
