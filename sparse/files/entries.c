#include "entries.h"

#include <stdlib.h>

bool wf_entries_reserve(wf_entries *entries, int64_t capacity, const wf_input *input)
{
    void *row = entries->row, *column = entries->column, *value = entries->value;
    const bool resized = wf_input_resize(input, &row, capacity, sizeof(int32_t)) &&
                         wf_input_resize(input, &column, capacity, sizeof(int32_t)) &&
                         wf_input_resize(input, &value, capacity * entries->parts, sizeof(double));
    entries->row = row;
    entries->column = column;
    entries->value = value;
    if (resized)
        entries->capacity = capacity;
    return resized;
}

static uint64_t position_key(int32_t row, int32_t column)
{
    return (uint64_t)row << 32 | (uint64_t)column;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A file that stores both (i, j) and (j, i) would have them doubled by mirroring. */
static bool check_no_pair_repeats(const wf_entries *entries, int64_t above, const wf_input *input)
{
    uint64_t *images = wf_allocate(input->failure, above, sizeof *images);
    if (!images)
        return false;
    size_t count = 0;
    for (int64_t k = 0; k < entries->count; k++)
        if (entries->row[k] < entries->column[k])
            images[count++] = position_key(entries->column[k], entries->row[k]);
    qsort(images, count, sizeof *images, compare_keys);

    bool distinct = true;
    for (int64_t k = 0; k < entries->count && distinct; k++) {
        const int32_t i = entries->row[k], j = entries->column[k];
        const uint64_t key = position_key(i, j);
        if (i > j && bsearch(&key, images, count, sizeof key, compare_keys))
            distinct = wf_input_fail(input,
                                     "the banner promises one triangle, but both (%d, %d) and "
                                     "(%d, %d) are stored; drop one, or declare 'general'",
                                     i + 1, j + 1, j + 1, i + 1);
    }
    free(images);
    return distinct;
}

static weft_complex value_of(const wf_entries *entries, int64_t k)
{
    const double *value = entries->value + entries->parts * k;
    return (weft_complex){value[0], entries->parts == 2 ? value[1] : 0};
}

static bool has_image_in(wf_range rows, const wf_entries *entries, int64_t k)
{
    return entries->row[k] != entries->column[k] && wf_range_has(rows, entries->column[k]);
}

/* Keeps the order, and with it the rounding of repeated entries' sums. */
static void keep_only(wf_range rows, wf_entries *entries)
{
    const int64_t count = entries->count;
    entries->count = 0;
    for (int64_t k = 0; k < count; k++)
        if (wf_range_has(rows, entries->row[k]))
            wf_entries_append(entries, entries->row[k], entries->column[k], value_of(entries, k));
}

bool wf_entries_mirror(wf_entries *entries, wf_symmetry symmetry, wf_range rows,
                       const wf_input *input)
{
    if (symmetry == WF_GENERAL)
        return true;
    const int64_t stored = entries->count;
    int64_t above = 0, below = 0, images = 0, foreign = 0;
    for (int64_t k = 0; k < stored; k++) {
        above += entries->row[k] < entries->column[k];
        below += entries->row[k] > entries->column[k];
        images += has_image_in(rows, entries, k);
        foreign += !wf_range_has(rows, entries->row[k]);
    }
    if (above > 0 && below > 0 && !check_no_pair_repeats(entries, above, input))
        return false;
    if (!wf_entries_reserve(entries, stored + images, input))
        return false;

    const double real_sign = symmetry == WF_SKEW_SYMMETRIC ? -1 : 1;
    const double imaginary_sign = symmetry == WF_SYMMETRIC ? 1 : -1;
    for (int64_t k = 0; k < stored; k++) {
        const weft_complex value = value_of(entries, k);
        if (has_image_in(rows, entries, k))
            wf_entries_append(entries, entries->column[k], entries->row[k],
                              (weft_complex){real_sign * value.re, imaginary_sign * value.im});
    }
    if (foreign > 0)
        keep_only(rows, entries);
    return true;
}

weft_arrays wf_entries_release(const wf_entries *entries, int64_t rows, int64_t cols)
{
    return (weft_arrays){.rows = rows,
                         .cols = cols,
                         .entries = entries->count,
                         .row = entries->row,
                         .column = entries->column,
                         .value = entries->value,
                         .type = entries->parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE};
}
