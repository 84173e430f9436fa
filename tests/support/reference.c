#include "reference.h"

#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void release_entries(void *a)
{
    free(((reference *)a)->entries);
}

reference *reference_create(const scalar_type *type, int64_t rows, int64_t cols)
{
    reference *a = scratch(1, sizeof *a);
    *a = (reference){.type = type, .rows = rows, .cols = cols};
    defer(release_entries, a);
    return a;
}

void reference_add(reference *a, int64_t row, int64_t column, number value)
{
    if (a->count == a->capacity) {
        a->capacity = 2 * a->capacity + 64;
        triplet *grown = realloc(a->entries, (size_t)a->capacity * sizeof *grown);
        expect(grown, "out of memory");
        a->entries = grown;
    }
    a->entries[a->count++] = (triplet){row, column, round_to(a->type, value)};
}

reference *reference_scaled(const reference *a, number factor)
{
    reference *scaled = reference_create(a->type, a->rows, a->cols);
    for (int64_t k = 0; k < a->count; k++)
        reference_add(scaled, a->entries[k].row, a->entries[k].column,
                      factor * a->entries[k].value);
    return scaled;
}

reference *reference_rows(const reference *a, int64_t first, int64_t count)
{
    reference *part = reference_create(a->type, count, a->cols);
    for (int64_t k = 0; k < a->count; k++) {
        const triplet *entry = &a->entries[k];
        if (entry->row >= first && entry->row < first + count)
            reference_add(part, entry->row - first, entry->column, entry->value);
    }
    return part;
}

static int compare_places(const void *left, const void *right)
{
    const triplet *p = left, *q = right;
    const int64_t difference = p->row != q->row ? p->row - q->row : p->column - q->column;
    return (difference > 0) - (difference < 0);
}

reference *reference_sorted(const reference *a)
{
    reference *sorted = reference_scaled(a, 1);
    triplet *entries = sorted->entries;
    if (!entries)
        return sorted;
    qsort(entries, (size_t)sorted->count, sizeof *entries, compare_places);
    int64_t last = 0;
    for (int64_t k = 1; k < sorted->count; k++) {
        if (compare_places(&entries[last], &entries[k]) == 0)
            entries[last].value = round_to(a->type, entries[last].value + entries[k].value);
        else
            entries[++last] = entries[k];
    }
    sorted->count = last + 1;
    return sorted;
}

reference *reference_shuffled(const reference *a)
{
    reference *shuffled = reference_create(a->type, a->rows, a->cols);
    for (int64_t k = 0; k < a->count; k++) {
        /* Halves add up exactly, in any precision. */
        const int parts = random_below(4) == 0 ? 2 : 1;
        for (int part = 0; part < parts; part++)
            reference_add(shuffled, a->entries[k].row, a->entries[k].column,
                          a->entries[k].value / parts);
    }
    for (int64_t k = shuffled->count - 1; k > 0; k--) {
        triplet *other = &shuffled->entries[random_below(k + 1)];
        const triplet held = *other;
        *other = shuffled->entries[k];
        shuffled->entries[k] = held;
    }
    return shuffled;
}

number *reference_multiply(const reference *a, const number *x)
{
    number *y = constant_numbers(a->rows, 0);
    for (int64_t k = 0; k < a->count; k++)
        y[a->entries[k].row] += a->entries[k].value * x[a->entries[k].column];
    return y;
}

double reference_residual(const reference *a, const number *b, const number *x)
{
    number *r = reference_multiply(a, x);
    for (int64_t i = 0; i < a->rows; i++)
        r[i] = b[i] - r[i];
    return (double)(norm(a->rows, r) / norm(a->rows, b));
}

/* Within a factor of sqrt(2) of the modulus, and far quicker. */
static long double magnitude(number value)
{
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

void expect_product(const reference *a, number alpha, const number *x, number beta, const number *y,
                    const number *got)
{
    const number *product = reference_multiply(a, x);
    long double *term_sizes = scratch(a->rows, sizeof *term_sizes);
    double *term_counts = scratch(a->rows, sizeof *term_counts);
    for (int64_t k = 0; k < a->count; k++) {
        const triplet *entry = &a->entries[k];
        term_sizes[entry->row] += magnitude(entry->value) * magnitude(x[entry->column]);
        term_counts[entry->row]++;
    }

    for (int64_t i = 0; i < a->rows; i++) {
        const number kept = beta == 0 ? 0 : beta * y[i];
        const number wanted = alpha * product[i] + kept;
        /* Rounding errors grow as the root of their number. A bound that grew as the number itself
         * would hide a lost entry of a long row. */
        const long double allowed = (4 + sqrt(term_counts[i])) * a->type->epsilon *
                                    (magnitude(alpha) * term_sizes[i] + magnitude(kept));
        const bool agrees = isfinite(magnitude(wanted)) ? magnitude(got[i] - wanted) <= allowed
                                                        : !isfinite(magnitude(got[i]));
        expect(agrees, "y[%" PRId64 "] is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", i, creall(got[i]),
               cimagl(got[i]), creall(wanted), cimagl(wanted));
    }
}
