#include "petsc.h"

#include "bounds.h"
#include "scalar_type.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum { LENGTHS_AT_ONCE = 1 << 11, WIDEST_VALUE = 16 };

typedef struct {
    wf_input *input;
    int integer_width;
    bool is_vec;
    int64_t entries;     /* of all shares */
    int64_t first_entry; /* of this one */
    wf_file *file;       /* owns each array from the moment that it is allocated */
    unsigned char lengths[LENGTHS_AT_ONCE * sizeof(int64_t)]; /* of the rows, as they stream by */
} reader;

/* ---- Bytes ---- */

/* Stops short of overflow, at a size that no file has. */
static int64_t size_of_integers(const reader *r, int64_t count)
{
    const int64_t most = INT64_MAX / 2 / r->integer_width;
    return (count < most ? count : most) * r->integer_width;
}

static bool fail_within(const reader *r, const char *what)
{
    wf_input_fail(r->input, "the file ends within its %s", what);
    return false;
}

static int64_t integer_at(const reader *r, const void *bytes, int64_t k)
{
    return wf_petsc_integer((const unsigned char *)bytes + k * r->integer_width, r->integer_width);
}

/* ---- The header ---- */

static bool read_header_word(const reader *r, int64_t *value)
{
    unsigned char bytes[sizeof(int64_t)];
    if (!wf_input_read_exactly(r->input, bytes, r->integer_width))
        return fail_within(r, "header");
    *value = integer_at(r, bytes, 0);
    return true;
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
        return wf_input_fail(r->input, WF_UNKNOWN_BINARY);

    wf_file *file = r->file;
    weft_arrays *a = &file->matrix;
    r->is_vec = class == WF_PETSC_VEC;
    r->entries = WF_PETSC_DENSE;
    a->cols = 1;
    if (!read_header_word(r, &file->rows) ||
        (!r->is_vec && !(read_header_word(r, &a->cols) && read_header_word(r, &r->entries))) ||
        !wf_check_shape(r->input, file->rows, a->cols))
        return false;
    file->is_csr = r->entries != WF_PETSC_DENSE;
    if (!file->is_csr)
        r->entries = file->rows * a->cols;
    else if (r->entries >= INT32_MAX)
        a->index_type = WEFT_INT64;
    return r->entries >= 0 || wf_input_fail(r->input, "the number of entries is negative");
}

/* The rows must be taken in order. */
static bool take_row_length(reader *r, int64_t row, int64_t *length)
{
    const int64_t batch = MIN(r->file->rows - row, LENGTHS_AT_ONCE);
    if (row % LENGTHS_AT_ONCE == 0 &&
        !wf_input_read_exactly(r->input, r->lengths, size_of_integers(r, batch)))
        return fail_within(r, "row lengths");
    *length = integer_at(r, r->lengths, row % LENGTHS_AT_ONCE);
    return true;
}

/* Faulty lengths are left for read_row_starts to word. */
static bool count_entries(reader *r)
{
    const int64_t start = wf_input_position(r->input);
    int64_t length = 0;
    r->entries = 0;
    for (int64_t row = 0; row < r->file->rows; row++) {
        if (!take_row_length(r, row, &length))
            return false;
        r->entries += MAX(length, 0);
    }
    return wf_input_seek(r->input, start) ||
           wf_input_fail(r->input, "the header does not count the entries, so the matrix cannot be "
                                   "read from a pipe; save it as a file");
}

static bool check_size(reader *r)
{
    const wf_input *input = r->input;
    const wf_file *file = r->file;
    if (!file->is_csr)
        return wf_check_promise(input, r->entries, sizeof(float),
                                2 * sizeof(int32_t) + sizeof(double));
    const bool is_uncounted = r->entries == INT32_MAX && r->integer_width == sizeof(int32_t);
    const int held = sizeof(int32_t) + sizeof(double); /* of an entry, or of a row with its rhs */
    const int ranks = input->context->ranks;
    return wf_check_filled(input->failure, input->path, file->rows, file->matrix.cols,
                           r->entries) &&
           (!is_uncounted ||
            (wf_check_room(input, file->rows / ranks, held) && count_entries(r))) &&
           wf_check_promise(input, r->entries, r->integer_width + (int)sizeof(float), held) &&
           wf_check_room(input, file->rows / ranks, held);
}

/* ---- The pattern ---- */

/* The shares get equal numbers of entries plus rows, so that empty rows are spread too. This is
 * where that of `rank` begins on that scale. */
static double boundary(const reader *r, int rank)
{
    const int ranks = r->input->context->ranks;
    return rank < ranks ? ((double)r->entries + (double)r->file->rows) * rank / ranks : INFINITY;
}

/* Records that the share's rows end at its last entry. */
static bool append_row_start(const reader *r, int64_t *capacity)
{
    weft_arrays *a = &r->file->matrix;
    void *start = (void *)a->row;
    if (a->rows == *capacity) {
        *capacity = wf_next_capacity(*capacity, r->file->rows + 1);
        if (!wf_input_resize(r->input, &start, *capacity, wf_index_size(a)))
            return false;
        a->row = start;
    }
    wf_set_index(a, start, a->rows, a->entries);
    return true;
}

/* Chooses the share's rows while the lengths stream by. */
static bool read_row_starts(reader *r)
{
    wf_file *file = r->file;
    const weft_context *context = r->input->context;
    const double begin = boundary(r, context->rank), end = boundary(r, context->rank + 1);
    enum { BEFORE, WITHIN, AFTER };
    int side = BEFORE; /* of the share; it changes only between blocks */
    int64_t total = 0, capacity = 0;
    if (!append_row_start(r, &capacity))
        return false;
    for (int64_t row = 0; row < file->rows; row++) {
        int64_t length = 0;
        if (!take_row_length(r, row, &length))
            return false;
        if (length < 0 || length > r->entries - total)
            return wf_input_fail(r->input, "row %" PRId64 " cannot have %" PRId64 " entries", row,
                                 length);
        const double place = (double)total + (double)row;
        const int wanted = (place >= begin) + (place >= end);
        if (wanted != side && wf_share_boundary(context, row, file->rows) == row)
            side = wanted;
        total += length;
        if (side == BEFORE) {
            file->first_row++;
            r->first_entry = total;
        } else if (side == WITHIN) {
            file->matrix.rows++;
            file->matrix.entries += length;
            if (!append_row_start(r, &capacity))
                return false;
        }
    }
    return total == r->entries ||
           wf_input_fail(r->input,
                         "the rows have %" PRId64 " entries, but the header says %" PRId64, total,
                         r->entries);
}

/* In place, in an array with room for both forms: backwards, if the indices are widened. */
static bool decode_columns(const reader *r, void *columns)
{
    const weft_arrays *a = &r->file->matrix;
    for (int64_t k = 0; k < a->entries; k++) {
        const int64_t column = integer_at(r, columns, k);
        if (column < 0 || column >= a->cols)
            return wf_input_fail(r->input,
                                 "entry %" PRId64 " has the column index %" PRId64
                                 ", outside 0 to %" PRId64,
                                 r->first_entry + k, column, a->cols - 1);
    }
    const bool widens = wf_index_size(a) > r->integer_width;
    for (int64_t i = 0; i < a->entries; i++) {
        const int64_t k = widens ? a->entries - 1 - i : i;
        wf_set_index(a, columns, k, integer_at(r, columns, k));
    }
    return true;
}

/* Reads the share's columns as they are stored, and passes over the others. *columns is for free(),
 * whatever happens. */
static bool read_stored_columns(const reader *r, void **columns)
{
    const int64_t own = r->file->matrix.entries, after = r->entries - r->first_entry - own;
    int64_t size = 0;
    return (wf_input_skip(r->input, size_of_integers(r, r->first_entry)) &&
            wf_input_read_up_to(r->input, size_of_integers(r, own), columns, &size) &&
            size == size_of_integers(r, own) &&
            wf_input_skip(r->input, size_of_integers(r, after))) ||
           fail_within(r, "column indices");
}

static bool read_columns(const reader *r)
{
    weft_arrays *a = &r->file->matrix;
    void *columns = NULL;
    const bool read =
        read_stored_columns(r, &columns) &&
        wf_input_resize(r->input, &columns, a->entries, MAX(wf_index_size(a), r->integer_width)) &&
        decode_columns(r, columns) &&
        wf_input_resize(r->input, &columns, a->entries, wf_index_size(a));
    a->column = columns;
    return read;
}

static void choose_dense_rows(reader *r)
{
    weft_arrays *a = &r->file->matrix;
    const wf_range rows = wf_share_evenly(r->input->context, r->file->rows);
    r->file->first_row = rows.first;
    r->first_entry = rows.first * a->cols;
    a->rows = rows.count;
    a->entries = rows.count * a->cols;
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
        row[k] = (int32_t)(r->file->first_row + k / a->cols);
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

/* Turns the stored values `own` into doubles, in place: backwards, since floats are widened. */
static bool decode_values(const reader *r, const wf_petsc_scalars *scalars, const char *what,
                          wf_range own, double *values)
{
    const unsigned char *bytes = (const unsigned char *)values;
    int64_t first_bad = -1;
    for (int64_t i = own.count * scalars->parts - 1; i >= 0; i--) {
        values[i] = decode_number(bytes + i * scalars->part_width, scalars->part_width);
        if (!isfinite(values[i]))
            first_bad = own.first + i / scalars->parts;
    }
    return first_bad < 0 ||
           wf_input_fail(r->input, "entry %" PRId64 " of the %s is not finite", first_bad, what);
}

/* The bytes of the values `own`, in an object whose values start at `offset`. */
static wf_range bytes_of(const wf_petsc_scalars *scalars, int64_t offset, wf_range own)
{
    const int width = scalars->parts * scalars->part_width;
    return (wf_range){offset + own.first * width, own.count * width};
}

static bool read_rhs(const reader *r, const wf_rest *rest, const wf_petsc_scalars *scalars)
{
    const wf_range own = {r->file->first_row, r->file->matrix.rows};
    double *rhs = wf_allocate(r->input->failure, own.count * scalars->parts, sizeof *rhs);
    r->file->rhs = rhs;
    return rhs && wf_rest_copy(rest, bytes_of(scalars, scalars->rhs_offset, own), rhs) &&
           decode_values(r, scalars, "right-hand side", own, rhs);
}

static bool read_tail(const reader *r, wf_rest *rest)
{
    weft_arrays *a = &r->file->matrix;
    const wf_range own = {r->first_entry, a->entries};
    const wf_petsc_tail tail = {.bytes = rest,
                                .integer_width = r->integer_width,
                                .values = r->entries,
                                .rhs_length = r->is_vec ? -1 : r->file->rows,
                                .own_values = own,
                                .own_rows = {r->file->first_row, a->rows}};
    wf_petsc_scalars scalars;
    if (!wf_petsc_deduce_scalars(&tail, r->input, &scalars) ||
        (scalars.rhs_offset > 0 && !read_rhs(r, rest, &scalars)))
        return false;

    double *values = wf_rest_take(rest, bytes_of(&scalars, 0, own),
                                  own.count * scalars.parts * (int64_t)sizeof *values);
    a->value = values;
    a->type = scalars.parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE;
    return values && decode_values(r, &scalars, r->is_vec ? "vector" : "matrix", own, values);
}

static bool read_values(const reader *r)
{
    /* The values, a right-hand side, and the integers that come before and after it */
    const int64_t limit = WIDEST_VALUE * (r->entries + r->file->rows) + size_of_integers(r, 4);
    wf_rest rest;
    const bool read =
        wf_rest_open(&rest, r->input, limit, r->input->context->ranks == 1) && read_tail(r, &rest);
    wf_rest_close(&rest);
    return read;
}

bool wf_petsc_read(wf_input *input, wf_file *file)
{
    reader r = {.input = input, .file = file};
    if (!read_header(&r) || !check_size(&r))
        return false;
    const int64_t facts[] = {file->rows, file->matrix.cols, file->is_csr, r.entries};
    if (!wf_check_ranks_alike(input->context, input->path, facts, sizeof facts))
        return false;
    if (file->is_csr)
        return read_row_starts(&r) && read_columns(&r) && read_values(&r);
    choose_dense_rows(&r);
    return read_values(&r) && list_dense_positions(&r);
}
