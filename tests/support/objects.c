#include "objects.h"

#include "device_memory.h"
#include "harness.h"

#include <inttypes.h>
#include <math.h>

static void release_context(void *context)
{
    weft_context_destroy(context);
}

static void release_matrix(void *matrix)
{
    weft_matrix_destroy(matrix);
}

static void release_vector(void *vector)
{
    weft_vector_destroy(vector);
}

static void release_solver(void *solver)
{
    weft_solver_destroy(solver);
}

static void release_source(void *source)
{
    weft_source_close(source);
}

static const void *place(const void *host, int64_t count, size_t size, weft_memory memory)
{
    return memory == WEFT_DEVICE ? copy_to_device(host, (size_t)count * size) : host;
}

static const void *place_indices(const int64_t *indices, int64_t count, array_form form)
{
    const bool is_wide = form.index_type == WEFT_INT64;
    const size_t size = is_wide ? sizeof(int64_t) : sizeof(int32_t);
    void *packed = scratch(count, size);
    for (int64_t i = 0; i < count; i++) {
        if (is_wide)
            ((int64_t *)packed)[i] = indices[i] + form.index_base;
        else
            ((int32_t *)packed)[i] = (int32_t)indices[i] + form.index_base;
    }
    return place(packed, count, size, form.memory);
}

static int64_t *row_starts(const reference *a)
{
    int64_t *start = scratch(a->rows + 1, sizeof *start);
    for (int64_t k = 0; k < a->count; k++)
        start[a->entries[k].row + 1]++;
    for (int64_t row = 0; row < a->rows; row++)
        start[row + 1] += start[row];
    return start;
}

weft_arrays make_arrays(const reference *a, array_form form)
{
    int64_t *rows = scratch(a->count, sizeof *rows);
    int64_t *columns = scratch(a->count, sizeof *columns);
    number *values = scratch(a->count, sizeof *values);
    int64_t *next_in_row = row_starts(a);
    for (int64_t k = 0; k < a->count; k++) {
        const triplet *entry = &a->entries[k];
        const int64_t slot = form.is_coo ? k : next_in_row[entry->row]++;
        rows[slot] = entry->row;
        columns[slot] = entry->column;
        values[slot] = entry->value;
    }
    return (weft_arrays){
        .rows = a->rows,
        .cols = a->cols,
        .entries = a->count,
        .row = form.is_coo ? place_indices(rows, a->count, form)
                           : place_indices(row_starts(a), a->rows + 1, form),
        .column = place_indices(columns, a->count, form),
        .value = place(pack(a->type, a->count, values), a->count, a->type->size, form.memory),
        .type = a->type->type,
        .index_type = form.index_type,
        .index_base = form.index_base,
        .memory = form.memory,
    };
}

weft_context *make_context(const char *options)
{
    weft_context *context = NULL;
    expect_ok(weft_context_create(options, &context));
    defer(release_context, context);
    return context;
}

weft_matrix *adopt_matrix(weft_matrix *matrix)
{
    defer(release_matrix, matrix);
    return matrix;
}

weft_matrix *make_matrix_from(weft_context *context, const reference *a, array_form form)
{
    weft_matrix *matrix = NULL;
    /* The arrays are freed at once, so that a matrix that kept them would be caught. */
    case_begin("assembly");
    const weft_arrays arrays = make_arrays(a, form);
    if (form.is_coo)
        expect_ok(weft_matrix_create_coo(context, &arrays, &matrix));
    else
        expect_ok(weft_matrix_create_csr(context, &arrays, &matrix));
    case_end();
    return adopt_matrix(matrix);
}

weft_matrix *make_matrix(weft_context *context, const reference *a)
{
    return make_matrix_from(context, a, (array_form){0});
}

weft_solver *make_solver(weft_matrix *matrix, const char *options)
{
    weft_solver *solver = NULL;
    expect_ok(weft_solver_create(matrix, options, &solver));
    defer(release_solver, solver);
    return solver;
}

weft_source *open_source(weft_context *context, const char *name)
{
    weft_source *source = NULL;
    expect_ok(weft_source_open(context, name, &source));
    defer(release_source, source);
    return source;
}

weft_vector *make_vector(weft_context *context, const scalar_type *type, int64_t size,
                         const number *values)
{
    weft_vector *vector = NULL;
    expect_ok(weft_vector_create(context, type->type, size, &vector));
    defer(release_vector, vector);
    if (values)
        expect_ok(weft_vector_set(vector, pack(type, size, values), WEFT_HOST));
    return vector;
}

number *read_vector(weft_vector *vector, const scalar_type *type, int64_t size)
{
    void *packed = scratch(size, type->size);
    expect_ok(weft_vector_get(vector, packed, WEFT_HOST));
    return unpack(type, size, packed);
}

number *read_vector_file(weft_context *context, const char *path, const scalar_type *type,
                         int64_t size)
{
    weft_vector *vector = make_vector(context, type, size, NULL);
    expect_ok(weft_source_get_vector(open_source(context, path), vector));
    return read_vector(vector, type, size);
}

weft_context_info context_info(const weft_context *context)
{
    weft_context_info info;
    expect_ok(weft_context_get_info(context, &info));
    return info;
}

weft_matrix_info matrix_info(weft_matrix *matrix)
{
    weft_matrix_info info;
    expect_ok(weft_matrix_get_info(matrix, &info));
    return info;
}

void expect_same(int64_t count, const number *got, const number *wanted)
{
    for (int64_t i = 0; i < count; i++)
        expect(got[i] == wanted[i], "value %" PRId64 " is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", i,
               creall(got[i]), cimagl(got[i]), creall(wanted[i]), cimagl(wanted[i]));
}

void expect_entries(weft_matrix *matrix, const reference *a)
{
    const reference *sorted = reference_sorted(a);
    const weft_matrix_info info = matrix_info(matrix);
    expect_true(info.local_rows == a->rows && info.local_entries == sorted->count);

    int64_t *start = scratch(a->rows + 1, sizeof *start);
    int64_t *column = scratch(sorted->count, sizeof *column);
    void *packed = scratch(sorted->count, a->type->size);
    expect_ok(weft_matrix_get_csr(matrix, start, column, packed));
    const number *value = unpack(a->type, sorted->count, packed);
    expect_true(start[0] == 0);
    int64_t k = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        for (; k < sorted->count && sorted->entries[k].row == row; k++)
            expect(column[k] == sorted->entries[k].column && value[k] == sorted->entries[k].value,
                   "entry %" PRId64 ", in row %" PRId64 ", differs", k, row);
        expect(start[row + 1] == k, "row %" PRId64 " ends at the wrong entry", row);
    }
}

void expect_figures(weft_matrix *matrix, const reference *a)
{
    const reference *sorted = reference_sorted(a);
    const weft_matrix_info info = matrix_info(matrix);
    expect_true(info.rows == a->rows && info.cols == a->cols && info.type == a->type->type);
    expect(info.entries == sorted->count, "%" PRId64 " entries, not %" PRId64, info.entries,
           sorted->count);

    number *values = scratch(sorted->count, sizeof *values);
    for (int64_t k = 0; k < sorted->count; k++)
        values[k] = sorted->entries[k].value;
    const long double frobenius = norm(sorted->count, values);
    expect(fabsl(info.frobenius - frobenius) <= 100 * a->type->epsilon * frobenius,
           "the norm is %.17g, not %.17Lg", info.frobenius, frobenius);
}

void expect_acts_as(weft_context *context, weft_matrix *matrix, const reference *a)
{
    const number *x = random_numbers(a->type, a->cols);
    weft_vector *y = make_vector(context, a->type, a->rows, NULL);
    expect_ok(weft_matrix_multiply(matrix, 1, make_vector(context, a->type, a->cols, x), 0, y));
    expect_product(a, 1, x, 0, NULL, read_vector(y, a->type, a->rows));
}
