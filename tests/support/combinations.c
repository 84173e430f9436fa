#include "combinations.h"

#include "harness.h"

reference *with_small_integers(const reference *a)
{
    reference *sorted = reference_sorted(a);
    for (int64_t k = 0; k < sorted->count; k++) {
        const long double re = random_below(7) - 3, im = random_below(7) - 3;
        sorted->entries[k].value = round_to(a->type, re + im * I);
    }
    return sorted;
}

static void add_multiple(reference *sum, number factor, const reference *term)
{
    for (int64_t k = 0; term && k < term->count; k++)
        reference_add(sum, term->entries[k].row, term->entries[k].column,
                      factor * term->entries[k].value);
}

static void add_products(reference *sum, number factor, const reference *a, const reference *b)
{
    const reference *sorted = reference_sorted(b);
    int64_t *start = scratch(b->rows + 1, sizeof *start);
    for (int64_t k = 0; k < sorted->count; k++)
        start[sorted->entries[k].row + 1]++;
    for (int64_t row = 0; row < b->rows; row++)
        start[row + 1] += start[row];
    for (const triplet *left = a->entries; left < a->entries + a->count; left++)
        for (int64_t k = start[left->column]; k < start[left->column + 1]; k++)
            reference_add(sum, left->row, sorted->entries[k].column,
                          factor * left->value * sorted->entries[k].value);
}

reference *reference_combination(number alpha, const reference *a, const reference *x, number beta,
                                 const reference *y)
{
    const reference *last = x ? x : y;
    reference *sum = reference_create(last->type, a ? a->rows : last->rows, last->cols);
    if (a && x)
        add_products(sum, alpha, a, x);
    else
        add_multiple(sum, alpha, x);
    add_multiple(sum, beta, y);
    return reference_sorted(sum);
}

void *packed_entries(const reference *a)
{
    number *values = constant_numbers(a->count, 0);
    for (int64_t k = 0; k < a->count; k++)
        values[k] = a->entries[k].value;
    return pack(a->type, a->count, values);
}
