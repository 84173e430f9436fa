#include "exported.h"

#include "device_memory.h"
#include "harness.h"
#include "objects.h"
#include "rearranged.h"

#include <inttypes.h>
#include <string.h>

enum { GUARD_BYTES = 64, UNTOUCHED = 0x55 };

/* What an array should hold, and where it is exported to. */
typedef struct {
    size_t bytes;
    char *wanted;
    void *target;
} output;

static output make_output(int64_t count, size_t size, weft_memory memory)
{
    output made = {.bytes = (size_t)count * size + GUARD_BYTES};
    made.wanted = memset(scratch(1, made.bytes), UNTOUCHED, made.bytes);
    made.target = memory == WEFT_DEVICE ? copy_to_device(made.wanted, made.bytes)
                                        : memcpy(scratch(1, made.bytes), made.wanted, made.bytes);
    return made;
}

static void expect_output(const output *array, weft_memory memory, const char *name)
{
    const void *got =
        memory == WEFT_DEVICE ? copy_to_host(array->target, array->bytes) : array->target;
    expect(memcmp(got, array->wanted, array->bytes) == 0, "the exported %s differ", name);
}

static output index_output(const int64_t *indices, int64_t count, weft_export form)
{
    const bool is_wide = form.index_type == WEFT_INT64;
    const output made =
        make_output(count, is_wide ? sizeof(int64_t) : sizeof(int32_t), form.memory);
    for (int64_t i = 0; i < count; i++) {
        if (is_wide)
            ((int64_t *)made.wanted)[i] = indices[i] + form.index_base;
        else
            ((int32_t *)made.wanted)[i] = (int32_t)indices[i] + form.index_base;
    }
    return made;
}

static void want_value(const output *values, int64_t place, const scalar_type *type, number value)
{
    memcpy(values->wanted + (size_t)place * type->size, pack(type, 1, &value), type->size);
}

static void expect_dense(weft_matrix *matrix, weft_export form, const reference *a)
{
    const bool by_rows = form.format == WEFT_DENSE_BY_ROWS;
    const int64_t lines = by_rows ? a->rows : a->cols, length = by_rows ? a->cols : a->rows;
    const int64_t leading = form.leading ? form.leading : length;
    const size_t size = a->type->size;
    const output values = make_output(lines * leading, size, form.memory);
    for (int64_t line = 0; line < lines; line++)
        memset(values.wanted + (size_t)(line * leading) * size, 0, (size_t)length * size);
    for (int64_t k = 0; k < a->count; k++) {
        const triplet *e = &a->entries[k];
        want_value(&values, by_rows ? e->row * leading + e->column : e->row + e->column * leading,
                   a->type, e->value);
    }
    form.value = values.target;
    expect_ok(weft_matrix_export(matrix, &form, NULL));
    expect_output(&values, form.memory, "values");
}

/* An entry for each block that is not empty. */
static reference *blocks_of(const reference *a, int64_t size)
{
    reference *blocks = reference_create(a->type, a->rows / size, a->cols / size);
    for (int64_t k = 0; k < a->count; k++)
        reference_add(blocks, a->entries[k].row / size, a->entries[k].column / size, 1);
    return reference_sorted(blocks);
}

static output block_values(const reference *a, int64_t size, const int64_t *start,
                           const int64_t *column, weft_memory memory)
{
    const int64_t count = start[a->rows / size] * size * size;
    const output values = make_output(count, a->type->size, memory);
    memset(values.wanted, 0, (size_t)count * a->type->size);
    for (int64_t k = 0; k < a->count; k++) {
        const triplet *e = &a->entries[k];
        int64_t block = start[e->row / size];
        while (column[block] != e->column / size)
            block++;
        want_value(&values, (block * size + e->row % size) * size + e->column % size, a->type,
                   e->value);
    }
    return values;
}

/* Scalar formats count as having blocks of one entry. */
static void expect_sparse(weft_matrix *matrix, weft_export form, const reference *a, int64_t first)
{
    const int64_t size = form.format == WEFT_BLOCK_CSR ? form.block_size : 1;
    const reference *blocks = blocks_of(a, size);
    int64_t *start = scratch(blocks->rows + 1, sizeof *start);
    int64_t *row = scratch(blocks->count, sizeof *row),
            *column = scratch(blocks->count, sizeof *row);
    for (int64_t k = 0; k < blocks->count; k++) {
        start[blocks->entries[k].row + 1]++;
        row[k] = first + blocks->entries[k].row;
        column[k] = blocks->entries[k].column;
    }
    for (int64_t i = 0; i < blocks->rows; i++)
        start[i + 1] += start[i];
    const output major = form.format == WEFT_COO ? index_output(row, blocks->count, form)
                                                 : index_output(start, blocks->rows + 1, form);
    const output minor = index_output(column, blocks->count, form);
    const output values = block_values(a, size, start, column, form.memory);

    int64_t count = -1;
    expect_ok(weft_matrix_export(matrix, &form, &count));
    expect(count == blocks->count, "%" PRId64 " entries, not %" PRId64, count, blocks->count);
    form.room = count;
    form.row = form.format == WEFT_CSC ? minor.target : major.target;
    form.column = form.format == WEFT_CSC ? major.target : minor.target;
    form.value = values.target;
    expect_ok(weft_matrix_export(matrix, &form, NULL));
    expect_output(&major, form.memory, "starts or rows");
    expect_output(&minor, form.memory, "indices");
    expect_output(&values, form.memory, "values");
}

void expect_export(weft_matrix *matrix, weft_export form, const reference *a, int64_t first,
                   int64_t count)
{
    case_begin("format %d, index type %d, base %d, memory %d", form.format, form.index_type,
               form.index_base, form.memory);
    const reference *own = reference_rows(
        form.format == WEFT_CSC ? reference_transposed(a, WEFT_TRANSPOSE) : a, first, count);
    if (form.format == WEFT_DENSE_BY_ROWS || form.format == WEFT_DENSE_BY_COLUMNS)
        expect_dense(matrix, form, own);
    else
        expect_sparse(matrix, form, own, first);
    case_end();
}
