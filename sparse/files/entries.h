/* A growing list of matrix entries, and the triangle that symmetric storage leaves out of it. */
#pragma once

#include "bounds.h"

typedef enum { WF_GENERAL, WF_SYMMETRIC, WF_SKEW_SYMMETRIC, WF_HERMITIAN } wf_symmetry;

typedef struct {
    int64_t count, capacity;
    int parts;             /* doubles in a value: 1, or 2 if complex */
    int32_t *row, *column; /* from 0 */
    double *value;
} wf_entries;

static inline int wf_entry_size(int parts)
{
    return (int)(2 * sizeof(int32_t) + parts * sizeof(double));
}

/* Sets the capacity, which must be at least the count. */
bool wf_entries_reserve(wf_entries *entries, int64_t capacity, const wf_input *input);

/* Appends an entry for which there is room. */
static inline void wf_entries_append(wf_entries *entries, int64_t row, int64_t column,
                                     weft_complex value)
{
    const int64_t k = entries->count++;
    entries->row[k] = (int32_t)row;
    entries->column[k] = (int32_t)column;
    entries->value[entries->parts * k] = value.re;
    if (entries->parts == 2)
        entries->value[2 * k + 1] = value.im;
}

/* Collective. Appends the mirror images of the stored entries of a matrix of `rows`. Fails if the
 * ranks' lists have both an entry and its image. */
bool wf_entries_mirror(wf_entries *entries, wf_symmetry symmetry, int64_t rows,
                       const wf_input *input);

/* Hands the arrays over as a COO matrix. */
weft_arrays wf_entries_release(const wf_entries *entries, int64_t rows, int64_t cols);
