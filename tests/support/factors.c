#include "factors.h"

#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

number *dense_matrix(const reference *a)
{
    number *dense = constant_numbers(a->rows * a->cols, 0);
    for (int64_t k = 0; k < a->count; k++)
        dense[a->entries[k].row * a->cols + a->entries[k].column] += a->entries[k].value;
    return dense;
}

static void add_row(int64_t width, number *to, number multiple, const number *from)
{
    for (int64_t j = 0; j < width && multiple != 0; j++)
        to[j] += multiple * from[j];
}

number *dense_inverse(int64_t order, const number *dense)
{
    const int64_t width = 2 * order;
    number *work = constant_numbers(order * width, 0);
    for (int64_t i = 0; i < order; i++) {
        memcpy(work + i * width, dense + i * order, (size_t)order * sizeof *work);
        work[i * width + order + i] = 1;
    }
    for (int64_t k = 0; k < order; k++) {
        number *row = work + k * width;
        const number *best = row;
        for (const number *other = row; other < work + order * width; other += width)
            best = cabsl(other[k]) > cabsl(best[k]) ? other : best;
        if (cabsl(row[k]) < cabsl(best[k]) / 4)
            add_row(width, row, 1, best);
        for (int64_t i = 0; i < order; i++)
            if (i != k)
                add_row(width, work + i * width, -work[i * width + k] / row[k], row);
    }
    number *inverse = scratch(order * order, sizeof *inverse);
    for (int64_t i = 0; i < order; i++)
        add_row(order, inverse + i * order, 1 / work[i * width + i], work + i * width + order);
    return inverse;
}

number *dense_product(int64_t order, const number *left, const number *right)
{
    number *product = constant_numbers(order * order, 0);
    for (int64_t i = 0; i < order; i++)
        for (int64_t k = 0; k < order; k++)
            add_row(order, product + i * order, left[i * order + k], right + k * order);
    return product;
}

number *textbook_ilu(const reference *a)
{
    const int64_t n = a->rows;
    bool *is_kept = scratch(n * n, sizeof *is_kept);
    for (int64_t k = 0; k < a->count; k++)
        is_kept[a->entries[k].row * n + a->entries[k].column] = true;
    number *lu = dense_matrix(a), *product = constant_numbers(n * n, 0);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < i; k++) {
            lu[i * n + k] /= lu[k * n + k];
            for (int64_t j = k + 1; j < n; j++)
                if (is_kept[i * n + j] || j == i)
                    lu[i * n + j] -= lu[i * n + k] * lu[k * n + j];
        }
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k <= i; k++)
            add_row(n - k, product + i * n + k, k == i ? 1 : lu[i * n + k], lu + k * n + k);
    return product;
}

static long double tolerance_for(const reference *a)
{
    long double largest = 0;
    for (int64_t k = 0; k < a->count; k++)
        largest = fmaxl(largest, cabsl(a->entries[k].value));
    return 300 * a->type->epsilon * largest;
}

static void expect_entry(int64_t i, int64_t j, number got, number wanted, long double tolerance)
{
    expect(cabsl(got - wanted) <= tolerance,
           "entry (%" PRId64 ", %" PRId64 ") is %Lg%+Lgi, not %Lg%+Lgi", i, j, creall(got),
           cimagl(got), creall(wanted), cimagl(wanted));
}

void expect_equal_on_pattern(const reference *a, double shift, const number *m)
{
    const number *dense = dense_matrix(a);
    const long double tolerance = tolerance_for(a);
    for (int64_t k = 0; k < a->count; k++) {
        const int64_t i = a->entries[k].row, j = a->entries[k].column, at = i * a->rows + j;
        expect_entry(i, j, m[at], dense[at] * (i == j ? 1 + shift : 1), tolerance);
    }
}

void expect_close_matrices(const reference *a, const number *got, const number *wanted)
{
    const long double tolerance = tolerance_for(a);
    for (int64_t at = 0; at < a->rows * a->rows; at++)
        expect_entry(at / a->rows, at % a->rows, got[at], wanted[at], tolerance);
}

void expect_close_entries(const reference *a, const number *got, const number *wanted)
{
    const int64_t n = a->rows;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            expect_entry(i, j, got[i * n + j], wanted[i * n + j],
                         300 * a->type->epsilon *
                             sqrtl(cabsl(wanted[i * n + i] * wanted[j * n + j])));
}

reference *block_matrix(const reference *nodes, int block, bool is_hermitian)
{
    const reference *sorted = reference_sorted(nodes);
    const int64_t order = nodes->rows * block;
    reference *a = reference_create(nodes->type, order, order);
    long double *size = scratch(order, sizeof *size);
    for (int64_t k = 0; k < sorted->count * block * block; k++) {
        const triplet node = sorted->entries[k / block / block];
        const int64_t i = node.row * block + k / block % block, j = node.column * block + k % block;
        if (i == j || (is_hermitian && i > j))
            continue;
        const number value = round_to(a->type, random_number());
        reference_add(a, i, j, value);
        size[i] += cabsl(value);
        if (is_hermitian) {
            reference_add(a, j, i, conjl(value));
            size[j] += cabsl(value);
        }
    }
    for (int64_t i = 0; i < order; i++)
        reference_add(a, i, i, 1 + size[i]);
    return a;
}
