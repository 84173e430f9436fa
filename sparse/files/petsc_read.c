#include "petsc.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LARGEST_READ = 1 << 24 };

typedef struct {
    wf_input *input;
    int integer_width;
    bool is_vec;
    wf_file *file; /* owns each array from the moment that it is allocated */
} reader;

/* ---- Bytes ---- */

/* Reads until `limit` bytes have come or the file ends. *bytes is for free(), whatever happens. */
static bool read_up_to(wf_input *input, int64_t limit, void **bytes, int64_t *size)
{
    int64_t capacity = 0, count = 0;
    *size = 0;
    do {
        if (*size == capacity) {
            capacity = wf_next_capacity(capacity, limit);
            if (!wf_input_resize(input, bytes, capacity, 1))
                return false;
        }
        const int64_t room = capacity - *size;
        count =
            wf_input_read(input, (char *)*bytes + *size, room < LARGEST_READ ? room : LARGEST_READ);
        if (count < 0)
            return false;
        *size += count;
    } while (count > 0 && *size < limit);
    return true;
}

/* Reads `count` integers as they are stored. *bytes is for free(), whatever happens. */
static bool read_integers(const reader *r, int64_t count, const char *what, void **bytes)
{
    const int width = r->integer_width;
    int64_t size = 0;
    return read_up_to(r->input, count < INT64_MAX / width ? count * width : INT64_MAX, bytes,
                      &size) &&
           (size / width == count || wf_input_fail(r->input, "the file ends within its %s", what));
}

static int64_t integer_at(const reader *r, const void *bytes, int64_t k)
{
    return wf_petsc_integer((const unsigned char *)bytes + k * r->integer_width, r->integer_width);
}

/* ---- The header ---- */

static bool read_header_word(const reader *r, int64_t *value)
{
    void *bytes = NULL;
    const bool read = read_integers(r, 1, "header", &bytes);
    if (read)
        *value = integer_at(r, bytes, 0);
    free(bytes);
    return read;
}

static bool read_header(reader *r)
{
    int64_t class = 0;
    r->integer_width = 4;
    if (!read_header_word(r, &class))
        return false;
    if (class == 0) { /* the upper half of a 64-bit integer */
        if (!read_header_word(r, &class))
            return false;
        r->integer_width = 8;
    }
    if (class != WF_PETSC_MAT && class != WF_PETSC_VEC)
        return wf_input_fail(r->input, "the file is binary, but starts with no PETSc Mat or Vec");

    weft_arrays *a = &r->file->matrix;
    r->is_vec = class == WF_PETSC_VEC;
    *a = (weft_arrays){.cols = 1, .entries = WF_PETSC_DENSE};
    if (!read_header_word(r, &a->rows) ||
        (!r->is_vec && !(read_header_word(r, &a->cols) && read_header_word(r, &a->entries))) ||
        !wf_input_check_shape(r->input, a->rows, a->cols))
        return false;
    r->file->is_csr = a->entries != WF_PETSC_DENSE;
    if (!r->file->is_csr)
        a->entries = a->rows * a->cols;
    else if (a->entries > INT32_MAX)
        a->index_type = WEFT_INT64;
    return a->entries >= 0 || wf_input_fail(r->input, "the number of entries is negative");
}

/* ---- The pattern ---- */

static int index_size(const weft_arrays *a)
{
    return a->index_type == WEFT_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static void set_index(const weft_arrays *a, void *indices, int64_t k, int64_t value)
{
    const int32_t narrow = (int32_t)value;
    if (a->index_type == WEFT_INT64)
        memcpy((int64_t *)indices + k, &value, sizeof value);
    else
        memcpy((int32_t *)indices + k, &narrow, sizeof narrow);
}

static bool sum_row_lengths(const reader *r, const void *lengths)
{
    weft_arrays *a = &r->file->matrix;
    void *start = wf_allocate(r->input->failure, a->rows + 1, index_size(a));
    a->row = start;
    if (!start)
        return false;
    int64_t total = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        const int64_t length = integer_at(r, lengths, row);
        if (length < 0 || length > a->entries - total)
            return wf_input_fail(r->input, "row %" PRId64 " cannot have %" PRId64 " entries", row,
                                 length);
        total += length;
        set_index(a, start, row + 1, total);
    }
    return total == a->entries ||
           wf_input_fail(r->input,
                         "the rows have %" PRId64 " entries, but the header says %" PRId64, total,
                         a->entries);
}

static bool read_row_starts(const reader *r)
{
    void *lengths = NULL;
    const bool read = read_integers(r, r->file->matrix.rows, "row lengths", &lengths) &&
                      sum_row_lengths(r, lengths);
    free(lengths);
    return read;
}

/* In place: only a file with 64-bit integers can hold enough entries to need 64-bit indices. */
static bool decode_columns(const reader *r, void *columns)
{
    const weft_arrays *a = &r->file->matrix;
    for (int64_t k = 0; k < a->entries; k++) {
        const int64_t column = integer_at(r, columns, k);
        if (column < 0 || column >= a->cols)
            return wf_input_fail(r->input,
                                 "entry %" PRId64 " has the column index %" PRId64
                                 ", outside 0 to %" PRId64,
                                 k, column, a->cols - 1);
        set_index(a, columns, k, column);
    }
    return true;
}

static bool read_columns(const reader *r)
{
    weft_arrays *a = &r->file->matrix;
    void *columns = NULL;
    const bool read = read_integers(r, a->entries, "column indices", &columns) &&
                      decode_columns(r, columns) &&
                      wf_input_resize(r->input, &columns, a->entries, index_size(a));
    a->column = columns;
    return read;
}

static bool list_dense_positions(const reader *r)
{
    weft_arrays *a = &r->file->matrix;
    int32_t *row = wf_allocate(r->input->failure, a->entries, sizeof *row);
    int32_t *column = wf_allocate(r->input->failure, a->entries, sizeof *column);
    a->row = row;
    a->column = column;
    if (!row || !column)
        return false;
    for (int64_t k = 0; k < a->entries; k++) {
        row[k] = (int32_t)(k / a->cols);
        column[k] = (int32_t)(k % a->cols);
    }
    return true;
}

/* ---- The values ---- */

static double decode_number(const unsigned char *bytes, int width)
{
    const int64_t bits = wf_petsc_integer(bytes, width);
    if (width == sizeof(float))
        return (union {
                   int32_t bits;
                   float value;
               }){(int32_t)bits}
            .value;
    return (union {
               int64_t bits;
               double value;
           }){bits}
        .value;
}

/* Goes backwards, so that `values` may be where `bytes` are even when floats are widened. */
static bool decode_values(const reader *r, const wf_petsc_scalars *scalars, const char *what,
                          const unsigned char *bytes, int64_t count, double *values)
{
    int64_t first_bad = -1;
    for (int64_t i = count * scalars->parts - 1; i >= 0; i--) {
        values[i] = decode_number(bytes + i * scalars->part_width, scalars->part_width);
        if (!isfinite(values[i]))
            first_bad = i / scalars->parts;
    }
    return first_bad < 0 ||
           wf_input_fail(r->input, "entry %" PRId64 " of the %s is not finite", first_bad, what);
}

static bool decode_rhs(const reader *r, const wf_petsc_scalars *scalars)
{
    const int64_t rows = r->file->matrix.rows;
    r->file->rhs = wf_allocate(r->input->failure, rows * scalars->parts, sizeof(double));
    return r->file->rhs &&
           decode_values(r, scalars, "right-hand side", scalars->rhs, rows, r->file->rhs);
}

/* Turns the `size` bytes at *memory, the rest of the file, into the matrix's values. */
static bool decode_tail(const reader *r, void **memory, int64_t size)
{
    weft_arrays *a = &r->file->matrix;
    const wf_petsc_tail tail = {.bytes = *memory,
                                .size = size,
                                .integer_width = r->integer_width,
                                .values = a->entries,
                                .rhs_length = r->is_vec ? -1 : a->rows};
    wf_petsc_scalars scalars;
    if (!wf_petsc_deduce_scalars(&tail, r->input, &scalars) ||
        (scalars.rhs && !decode_rhs(r, &scalars)))
        return false;
    a->type = scalars.parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE;
    return wf_input_resize(r->input, memory, a->entries * scalars.parts, sizeof(double)) &&
           decode_values(r, &scalars, r->is_vec ? "vector" : "matrix", *memory, a->entries,
                         *memory);
}

static bool read_values(const reader *r)
{
    void *memory = NULL;
    int64_t size = 0;
    const bool read =
        read_up_to(r->input, INT64_MAX, &memory, &size) && decode_tail(r, &memory, size);
    r->file->matrix.value = memory;
    return read;
}

bool wf_petsc_read(wf_input *input, wf_file *file)
{
    reader r = {.input = input, .file = file};
    if (!read_header(&r))
        return false;
    if (file->is_csr)
        return read_row_starts(&r) && read_columns(&r) && read_values(&r);
    return read_values(&r) && list_dense_positions(&r);
}
