#include "rows.h"

#include <stdlib.h>

wf_rows wf_rows_create(int64_t count, int64_t room, bool has_values, wf_failure *failure)
{
    wf_rows rows = {.count = count, .room = room};
    rows.start = wf_allocate(failure, count + 1, sizeof *rows.start);
    rows.column = wf_allocate(failure, room, sizeof *rows.column);
    rows.value = has_values ? wf_allocate(failure, room, sizeof *rows.value) : NULL;
    return rows;
}

void wf_rows_destroy(wf_rows *rows)
{
    free(rows->start);
    free(rows->column);
    free(rows->value);
    *rows = (wf_rows){0};
}

void *wf_grow(void *array, int64_t count, size_t size, wf_failure *failure)
{
    void *larger = reallocarray(array, (size_t)count, size);
    if (!larger)
        wf_fail(failure, WEFT_OUT_OF_MEMORY, "out of host memory: %.0f bytes were needed",
                (double)count * (double)size);
    return larger ? larger : array;
}

bool wf_rows_reserve(wf_rows *rows, int64_t entries, wf_failure *failure)
{
    if (entries > rows->room) {
        rows->room = entries + entries / 2;
        rows->column = wf_grow(rows->column, rows->room, sizeof *rows->column, failure);
        if (rows->value)
            rows->value = wf_grow(rows->value, rows->room, sizeof *rows->value, failure);
    }
    return !failure->status;
}

wf_rows wf_rows_transposed(const wf_rows *a, wf_failure *failure)
{
    if (failure->status)
        return (wf_rows){0};
    const int64_t n = a->count, entries = a->start[n];
    wf_rows t = wf_rows_create(n, entries, a->value, failure);
    if (failure->status)
        return t;
    /* Each start counts down from its row's end. */
    for (int64_t k = 0; k < entries; k++)
        t.start[a->column[k]]++;
    for (int64_t j = 0; j < n; j++)
        t.start[j + 1] += t.start[j];
    for (int64_t i = n - 1; i >= 0; i--)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int64_t place = --t.start[a->column[k]];
            t.column[place] = (int32_t)i;
            if (a->value)
                t.value[place] = a->value[k];
        }
    return t;
}
