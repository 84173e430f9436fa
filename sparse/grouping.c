#include "grouping.h"

#include "scalar_type.h"

#include <string.h>

/* `next` holds each row's start, and is left with its end. */
static void place_entries(const weft_arrays *coo, const weft_arrays *csr, void *next)
{
    const size_t size = (size_t)wf_size_of(coo->type);
    for (int64_t k = 0; k < coo->entries; k++) {
        const int64_t row = wf_index_at(coo, coo->row, k), place = wf_index_at(csr, next, row);
        wf_set_index(csr, next, row, place + 1);
        wf_set_index(csr, (void *)csr->column, place, wf_index_at(coo, coo->column, k));
        char *to = (char *)csr->value + place * size;
        const char *from = (const char *)coo->value + k * size;
        if (size == sizeof(double)) /* with no call */
            memcpy(to, from, sizeof(double));
        else
            memcpy(to, from, size);
    }
}

bool wf_group_by_row(const weft_arrays *coo, weft_arrays *csr, wf_failure *failure)
{
    *csr = *coo;
    csr->index_type = coo->entries > INT32_MAX ? WEFT_INT64 : WEFT_INT32;
    char *start = wf_allocate(failure, coo->rows + 2, wf_index_size(csr));
    csr->row = start;
    csr->column = wf_allocate(failure, coo->entries, wf_index_size(csr));
    csr->value = wf_allocate(failure, coo->entries, wf_size_of(coo->type));
    if (failure->status != WEFT_OK)
        return false;

    /* Counted two places on, each row's start comes one place on, and its end at the next start. */
    for (int64_t k = 0; k < coo->entries; k++) {
        const int64_t at = wf_index_at(coo, coo->row, k) + 2;
        wf_set_index(csr, start, at, wf_index_at(csr, start, at) + 1);
    }
    for (int64_t at = 2; at <= coo->rows; at++)
        wf_set_index(csr, start, at, wf_index_at(csr, start, at) + wf_index_at(csr, start, at - 1));
    place_entries(coo, csr, start + wf_index_size(csr));
    return true;
}
