#include "blocks.h"

#include "device_memory.h"
#include "harness.h"
#include "objects.h"

#include <inttypes.h>
#include <math.h>

static void release(void *dense)
{
    weft_dense_destroy(dense);
}

weft_dense *adopt_dense(weft_dense *dense)
{
    defer(release, dense);
    return dense;
}

weft_dense *borrow_dense(weft_context *context, weft_dense_array array)
{
    weft_dense *dense = NULL;
    expect_ok(weft_dense_borrow(context, &array, &dense));
    return adopt_dense(dense);
}

static weft_dense *borrow_whole(const block *b, void *values)
{
    return borrow_dense(b->context, (weft_dense_array){b->whole_rows, b->whole_cols, values,
                                                       .type = b->type->type});
}

static weft_dense *make_owned(const block *b)
{
    weft_dense *dense = NULL;
    expect_ok(weft_dense_create(b->context, b->type->type, b->whole_rows, b->whole_cols,
                                (weft_order)random_below(2), &dense));
    adopt_dense(dense);
    weft_dense *given = borrow_whole(b, pack(b->type, b->whole_rows * b->whole_cols, b->of_whole));
    expect_ok(weft_dense_add(weft_real(1), given, weft_real(0), dense));
    return dense;
}

static weft_dense *make_of_vector(const block *b)
{
    weft_dense *dense = NULL;
    expect_ok(
        weft_dense_of_vector(make_vector(b->context, b->type, b->whole_rows, b->of_whole), &dense));
    return adopt_dense(dense);
}

/* Its gaps hold NaN. */
static weft_dense *make_borrowed(const block *b)
{
    weft_dense_array array = {b->whole_rows, b->whole_cols, .type = b->type->type};
    array.order = (weft_order)random_below(2);
    array.stride = random_below(4) ? 1 : 2;
    array.offset = random_below(3);
    const bool by_rows = array.order == WEFT_ROW_MAJOR;
    array.leading = (by_rows ? array.cols : array.rows) * array.stride + random_below(3);
    const int64_t count = array.offset + array.leading * (by_rows ? array.rows : array.cols);
    number *spread = constant_numbers(count, NAN);
    for (int64_t j = 0; j < array.cols; j++)
        for (int64_t i = 0; i < array.rows; i++)
            spread[array.offset + (by_rows ? i : j) * array.leading +
                   (by_rows ? j : i) * array.stride] = b->of_whole[i + j * array.rows];
    if (array.rows * array.cols > 0)
        array.values = pack(b->type, count, spread);
    if (random_below(2) && array.values && context_info(b->context).on_gpu) {
        array.values = copy_to_device(array.values, (size_t)count * b->type->size);
        array.memory = WEFT_DEVICE;
    }
    return borrow_dense(b->context, array);
}

static int64_t place_in_whole(const block *b, int64_t k)
{
    return b->first_row + k % b->rows + (b->first_col + k / b->rows) * b->whole_rows;
}

block *make_block(weft_context *context, const scalar_type *type, int64_t rows, int64_t cols,
                  const number *values)
{
    const int64_t above = random_below(3) ? 0 : 1 + random_below(9), left = random_below(3) / 2;
    block *b = scratch(1, sizeof *b);
    *b = (block){context, type, rows, cols, values, .first_row = above, .first_col = left};
    b->whole_rows = rows + above + above / 2;
    b->whole_cols = cols + 2 * left;
    number *of_whole = random_numbers(type, b->whole_rows * b->whole_cols);
    for (int64_t k = 0; k < rows * cols; k++)
        of_whole[place_in_whole(b, k)] = values[k];
    b->of_whole = of_whole;
    const int64_t kind = random_below(3);
    const bool is_vector = kind == 1 && b->whole_cols == 1 && context_info(context).ranks == 1;
    b->whole = kind == 0 ? make_owned(b) : is_vector ? make_of_vector(b) : make_borrowed(b);
    expect_ok(weft_dense_view(b->whole, above, left, rows, cols, &b->view));
    adopt_dense(b->view);
    return b;
}

block *random_block(weft_context *context, const scalar_type *type, int64_t rows, int64_t cols)
{
    return make_block(context, type, rows, cols, random_numbers(type, rows * cols));
}

number *read_block(const block *b)
{
    const int64_t count = b->whole_rows * b->whole_cols;
    void *packed = scratch(count, b->type->size);
    expect_ok(weft_dense_add(weft_real(1), b->whole, weft_real(0), borrow_whole(b, packed)));
    expect_ok(weft_context_wait(b->context));
    const number *of_whole = unpack(b->type, count, packed);
    number *values = scratch(b->rows * b->cols, sizeof *values);
    bool *is_inside = scratch(count, sizeof *is_inside);
    for (int64_t k = 0; k < b->rows * b->cols; k++) {
        values[k] = of_whole[place_in_whole(b, k)];
        is_inside[place_in_whole(b, k)] = true;
    }
    for (int64_t k = 0; k < count; k++)
        expect(is_inside[k] || of_whole[k] == b->of_whole[k], "the margin changed at %" PRId64, k);
    return values;
}

void expect_block(const block *b, const number *wanted, int64_t terms)
{
    const number *got = read_block(b);
    for (int64_t k = 0; k < b->rows * b->cols; k++)
        expect(cabsl(got[k] - wanted[k]) <=
                   8 * b->type->epsilon * (long double)terms * (1 + cabsl(wanted[k])),
               "(%" PRId64 ", %" PRId64 ") is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", k % b->rows,
               k / b->rows, creall(got[k]), cimagl(got[k]), creall(wanted[k]), cimagl(wanted[k]));
}

factor random_factor(weft_context *context, const scalar_type *type)
{
    const int64_t kind = random_below(5);
    const number value = kind < 2 ? (number)kind : round_to(type, random_number());
    if (random_below(4))
        return (factor){value, {{(double)creall(value), (double)cimagl(value)}, NULL}};
    const block *times = make_block(context, type, 1, 1, constant_numbers(1, value));
    return (factor){-value, {{-1, 0}, times->view}};
}

number *output_numbers(const scalar_type *type, int64_t count, factor beta)
{
    number *values = random_numbers(type, count);
    return beta.value == 0 ? constant_numbers(count, NAN) : values;
}

number *combined(int64_t count, factor alpha, const number *x, factor beta, const number *y)
{
    number *sum = scratch(count, sizeof *sum);
    for (int64_t k = 0; k < count; k++)
        sum[k] = alpha.value * x[k] + (beta.value == 0 ? 0 : beta.value * y[k]);
    return sum;
}

number conjugate_for(weft_transposition op, number z)
{
    return op == WEFT_CONJUGATE_TRANSPOSE ? conjl(z) : z;
}

reference *reference_of_op(const reference *a, weft_transposition op)
{
    const bool turns = op != WEFT_AS_IS;
    reference *made =
        reference_create(a->type, turns ? a->cols : a->rows, turns ? a->rows : a->cols);
    for (const triplet *t = a->entries; t < a->entries + a->count; t++)
        reference_add(made, turns ? t->column : t->row, turns ? t->row : t->column,
                      conjugate_for(op, t->value));
    return made;
}

number *reference_multiply_columns(const reference *a, const number *x, int64_t cols)
{
    number *y = scratch(a->rows * cols, sizeof *y);
    for (int64_t j = 0; j < cols; j++)
        for (const triplet *t = a->entries; t < a->entries + a->count; t++)
            y[t->row + j * a->rows] += t->value * x[t->column + j * a->cols];
    return y;
}

reference *reference_triangle(const reference *a, weft_part part, bool is_unit)
{
    reference *made = reference_create(a->type, a->rows, a->cols);
    for (const triplet *t = a->entries; t < a->entries + a->count; t++)
        if (t->row == t->column ? !is_unit : (t->column < t->row) == (part == WEFT_LOWER))
            reference_add(made, t->row, t->column, t->value);
    for (int64_t i = 0; is_unit && i < a->rows; i++)
        reference_add(made, i, i, 1);
    return made;
}

static void release_triangular(void *t)
{
    weft_triangular_destroy(t);
}

weft_triangular *make_triangular(weft_matrix *matrix, weft_part part, bool is_unit)
{
    weft_triangular *t = NULL;
    expect_ok(weft_triangular_create(matrix, part, is_unit, &t));
    defer(release_triangular, t);
    return t;
}

int64_t *random_indices(int64_t size, int64_t count)
{
    int64_t *index = scratch(size, sizeof *index);
    for (int64_t i = 0; i < size; i++) {
        const int64_t other = random_below(i + 1);
        index[i] = index[other];
        index[other] = i;
    }
    return index + size - count;
}

static void release_indices(void *indices)
{
    weft_indices_destroy(indices);
}

weft_indices *make_indices(weft_context *context, int64_t size, int64_t count, const int64_t *index)
{
    weft_index_array array = {size, count, count ? index : NULL, .index_type = WEFT_INT64};
    if (count % 2 && context_info(context).on_gpu) {
        array.index = copy_to_device(index, (size_t)count * sizeof *index);
        array.memory = WEFT_DEVICE;
    }
    weft_indices *indices = NULL;
    expect_ok(weft_indices_create(context, &array, &indices));
    defer(release_indices, indices);
    return indices;
}
