#include "entries.h"

#include "directory.h"
#include "host_sort.h"

#include <stdlib.h>

bool wf_entries_reserve(wf_entries *entries, int64_t capacity, const wf_input *input)
{
    void *row = entries->row, *column = entries->column, *value = entries->value;
    const bool resized = wf_check_room(input, capacity, wf_entry_size(entries->parts)) &&
                         wf_input_resize(input, &row, capacity, sizeof(int32_t)) &&
                         wf_input_resize(input, &column, capacity, sizeof(int32_t)) &&
                         wf_input_resize(input, &value, capacity * entries->parts, sizeof(double));
    entries->row = row;
    entries->column = column;
    entries->value = value;
    if (resized)
        entries->capacity = capacity;
    return resized;
}

/* The position in the lower triangle, and then a bit for whether the entry is above. */
static uint64_t pair_key(uint64_t row, uint64_t column)
{
    return row > column ? row << 32 | column << 1 : column << 32 | row << 1 | 1;
}

/* Brings an entry and its image to one rank. Returns that rank's keys, for free(). */
static uint64_t *route_pair_keys(weft_context *context, const wf_entries *entries, int64_t rows,
                                 int64_t *count)
{
    uint64_t *keys = wf_allocate(&context->failure, entries->count, sizeof *keys);
    int32_t *rank = wf_allocate(&context->failure, entries->count, sizeof *rank);
    for (int64_t k = 0; keys && rank && k < entries->count; k++) {
        keys[k] = pair_key(entries->row[k], entries->column[k]);
        rank[k] = (int32_t)((int64_t)(keys[k] >> 32) * context->ranks / rows);
    }
    uint64_t *received = wf_dispatch(context, keys, rank, entries->count, sizeof *keys, count);
    free(rank);
    free(keys);
    return received;
}

/* A file that stores both (i, j) and (j, i) would have them doubled by mirroring. */
static bool check_no_pair_repeats(const wf_entries *entries, int64_t rows, const wf_input *input)
{
    int64_t count = 0;
    uint64_t *keys = route_pair_keys(input->context, entries, rows, &count);
    if (!keys)
        return false;
    wf_sort_keys(keys, count);
    bool distinct = true;
    for (int64_t k = 1; k < count && distinct; k++) {
        const int i = (int)(keys[k] >> 32) + 1, j = (int)((uint32_t)keys[k] >> 1) + 1;
        if ((keys[k - 1] ^ keys[k]) == 1)
            distinct = wf_input_fail(input,
                                     "the banner promises one triangle, but both (%d, %d) and "
                                     "(%d, %d) are stored; drop one, or declare 'general'",
                                     i, j, j, i);
    }
    free(keys);
    return distinct;
}

static weft_complex value_of(const wf_entries *entries, int64_t k)
{
    const double *value = entries->value + entries->parts * k;
    return (weft_complex){value[0], entries->parts == 2 ? value[1] : 0};
}

bool wf_entries_mirror(wf_entries *entries, wf_symmetry symmetry, int64_t rows,
                       const wf_input *input)
{
    if (symmetry == WF_GENERAL)
        return true;
    const int64_t stored = entries->count;
    int64_t above = 0, below = 0;
    for (int64_t k = 0; k < stored; k++) {
        above += entries->row[k] < entries->column[k];
        below += entries->row[k] > entries->column[k];
    }
    if (wf_ranks_sum(input->context, above) > 0 && wf_ranks_sum(input->context, below) > 0 &&
        !check_no_pair_repeats(entries, rows, input))
        return false;
    if (!wf_entries_reserve(entries, stored + above + below, input))
        return false;

    const double real_sign = symmetry == WF_SKEW_SYMMETRIC ? -1 : 1;
    const double imaginary_sign = symmetry == WF_SYMMETRIC ? 1 : -1;
    for (int64_t k = 0; k < stored; k++) {
        const weft_complex value = value_of(entries, k);
        if (entries->row[k] != entries->column[k])
            wf_entries_append(entries, entries->column[k], entries->row[k],
                              (weft_complex){real_sign * value.re, imaginary_sign * value.im});
    }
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
