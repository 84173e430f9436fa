#include "rearranged.h"

#include "harness.h"

#include <math.h>

static const triplet *end_of(const reference *a)
{
    return a->entries ? a->entries + a->count : NULL;
}

reference *reference_transposed(const reference *a, weft_transposition how)
{
    if (how == WEFT_AS_IS)
        return reference_scaled(a, 1);
    reference *t = reference_create(a->type, a->cols, a->rows);
    for (const triplet *e = a->entries; e != end_of(a); e++)
        reference_add(t, e->column, e->row, how == WEFT_TRANSPOSE ? e->value : conjl(e->value));
    return t;
}

reference *reference_part(const reference *a, weft_part part)
{
    reference *kept = reference_create(a->type, a->rows, a->cols);
    for (const triplet *e = a->entries; e != end_of(a); e++) {
        const bool is_in[] = {[WEFT_LOWER] = e->row >= e->column,
                              [WEFT_STRICT_LOWER] = e->row > e->column,
                              [WEFT_UPPER] = e->column >= e->row,
                              [WEFT_STRICT_UPPER] = e->column > e->row,
                              [WEFT_DIAGONAL] = e->row == e->column};
        if (is_in[part])
            reference_add(kept, e->row, e->column, e->value);
    }
    return kept;
}

static int64_t *inverse_of(const int64_t *permutation, int64_t count)
{
    int64_t *inverse = scratch(count, sizeof *inverse);
    for (int64_t i = 0; i < count; i++)
        inverse[permutation ? permutation[i] : i] = i;
    return inverse;
}

reference *reference_permuted(const reference *a, const int64_t *row, const int64_t *column)
{
    const int64_t *new_row = inverse_of(row, a->rows), *new_column = inverse_of(column, a->cols);
    reference *b = reference_create(a->type, a->rows, a->cols);
    for (const triplet *e = a->entries; e != end_of(a); e++)
        reference_add(b, new_row[e->row], new_column[e->column], e->value);
    return b;
}

reference *reference_scaled_by(const number *left, const reference *a, const number *right)
{
    reference *b = reference_create(a->type, a->rows, a->cols);
    for (const triplet *e = a->entries; e != end_of(a); e++)
        reference_add(b, e->row, e->column,
                      (left ? left[e->row] : 1) * e->value * (right ? right[e->column] : 1));
    return b;
}

number *reference_diagonal(const reference *a)
{
    number *d = constant_numbers(a->rows, 0);
    for (const triplet *e = a->entries; e != end_of(a); e++)
        if (e->row == e->column)
            d[e->row] += e->value;
    return d;
}

reference *reference_pruned(const reference *a, weft_pruning rule, double threshold)
{
    const number *d = reference_diagonal(a);
    const bool is_relative = rule == WEFT_RELATIVE_TO_DIAGONAL;
    reference *kept = reference_create(a->type, a->rows, a->cols);
    for (const triplet *e = a->entries; e != end_of(a); e++) {
        const long double unit = is_relative ? sqrtl(cabsl(d[e->row] * d[e->column])) : 1;
        if (cabsl(e->value) > threshold * unit || (is_relative && e->row == e->column))
            reference_add(kept, e->row, e->column, e->value);
    }
    return kept;
}

static long double squared(number z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

reference *reference_largest(const reference *a, int64_t k)
{
    const reference *sorted = reference_sorted(a);
    const triplet *row = sorted->entries;
    reference *kept = reference_create(a->type, a->rows, a->cols);
    for (const triplet *e = sorted->entries; e != end_of(sorted); e++) {
        row = row->row == e->row ? row : e;
        int64_t ahead = 0;
        for (const triplet *f = row; f != end_of(sorted) && f->row == e->row; f++)
            ahead += f < e ? squared(f->value) >= squared(e->value)
                           : squared(f->value) > squared(e->value);
        if (ahead < k)
            reference_add(kept, e->row, e->column, e->value);
    }
    return kept;
}

/* Two of these have equal moduli only if their parts do, so no tie depends on rounding. */
static number random_integer(void)
{
    const int real = (int)(1 + random_below(4)) * (random_below(2) ? 1 : -1);
    return real + (int)(random_below(3) - 1) * I;
}

number *random_integers(const scalar_type *type, int64_t count)
{
    number *values = scratch(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = round_to(type, random_integer());
    return values;
}

reference *integer_matrix(const scalar_type *type, int64_t rows, int64_t cols)
{
    reference *a = reference_create(type, rows, cols);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            if (i == 1 || j == 2 || (i == j && i % 5 != 4) || random_below(cols) < 3)
                reference_add(a, i, j, random_integer());
    return a;
}

int64_t *random_permutation(int64_t count)
{
    int64_t *permutation = scratch(count, sizeof *permutation);
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = random_below(i + 1);
        permutation[i] = permutation[other];
        permutation[other] = i;
    }
    return permutation;
}
