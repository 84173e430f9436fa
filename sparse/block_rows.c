#include "block_rows.h"

#include "scalar_type.h"

#include <stdlib.h>

/* A host copy of `count` of the caller's indices, counted from 0, for free(). */
static int64_t *fetch_indices(weft_context *context, const weft_arrays *bsr, const void *given,
                              int64_t count)
{
    int64_t *indices = wf_allocate(&context->failure, count, sizeof *indices);
    char *copy = wf_allocate(&context->failure, count, wf_index_size(bsr));
    if (given && count > 0 && !wf_failed(context)) {
        wf_fetch(context, copy, given, count * wf_index_size(bsr), bsr->memory);
        for (int64_t i = 0; i < count; i++) {
            const int64_t index = wf_index_at(bsr, copy, i);
            indices[i] = index < 0 ? -1 : index - bsr->index_base;
        }
    }
    free(copy);
    return indices;
}

static bool check_sizes(wf_failure *failure, const weft_arrays *bsr, int64_t size)
{
    if (size < 1)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "block_size is %lld, but must be 1 or more",
                       (long long)size);
    const int64_t most = INT64_MAX / 2 / size;
    return (bsr->rows >= 0 && bsr->cols >= 0 && bsr->rows <= most && bsr->cols <= most &&
            bsr->entries <= most / size) ||
           wf_fail(failure, WEFT_BAD_ARGUMENT,
                   "rows or cols is negative, or the blocks have more values than can be counted");
}

static bool check_indices(wf_failure *failure, const weft_arrays *bsr, const int64_t *start,
                          const int64_t *column)
{
    const int base = bsr->index_base;
    for (int64_t row = 0; row <= bsr->rows; row++)
        if ((row == 0 ? start[0] != 0 : start[row] < start[row - 1]) ||
            (row == bsr->rows && start[row] != bsr->entries))
            return wf_fail(failure, WEFT_BAD_ARGUMENT,
                           "the row starts must run from %d up to entries + %d, but fail at block "
                           "row %lld",
                           base, base, (long long)(row > 0 ? row : 1));
    for (int64_t block = 0; block < bsr->entries; block++)
        if (column[block] < 0 || column[block] >= bsr->cols)
            return wf_fail(failure, WEFT_BAD_ARGUMENT,
                           "the column of block %lld is not from %d to %lld", (long long)block + 1,
                           base, (long long)bsr->cols - 1 + base);
    return true;
}

static void list_entries(int64_t rows, const int64_t *start, const int64_t *column,
                         wf_block_form form, int64_t *entry_row, int64_t *entry_column)
{
    for (int64_t row = 0; row < rows; row++)
        for (int64_t block = start[row]; block < start[row + 1]; block++)
            for (int line = 0; line < form.size; line++)
                for (int place = 0; place < form.size; place++) {
                    *entry_row++ = row * form.size + (form.is_column_major ? place : line);
                    *entry_column++ =
                        column[block] * form.size + (form.is_column_major ? line : place);
                }
}

/* The indices must be in the same kind of memory as the values. */
static const void *place_indices(weft_context *context, wf_block_entries *entries, int which)
{
    if (entries->coo.memory == WEFT_HOST)
        return entries->on_host[which];
    wf_array *array = entries->on_device[which] = wf_array_of(
        context, &(wf_extent){{entries->coo.entries}}, sizeof(int64_t), entries->on_host[which]);
    return array ? wf_array_memory(array, 0) : NULL;
}

wf_block_entries wf_block_entries_create(weft_context *context, const weft_arrays *bsr,
                                         wf_block_form form)
{
    wf_failure *failure = &context->failure;
    wf_block_entries entries = {0};
    if (!check_sizes(failure, bsr, form.size))
        return entries;
    entries.coo = (weft_arrays){.rows = bsr->rows * form.size,
                                .cols = bsr->cols * form.size,
                                .entries = bsr->entries * form.size * form.size,
                                .value = bsr->value,
                                .type = bsr->type,
                                .index_type = WEFT_INT64,
                                .memory = bsr->memory};
    int64_t *start = fetch_indices(context, bsr, bsr->row, bsr->rows + 1);
    int64_t *column = fetch_indices(context, bsr, bsr->column, bsr->entries);
    if (!wf_failed(context) && check_indices(failure, bsr, start, column))
        for (int k = 0; k < 2; k++)
            entries.on_host[k] = wf_allocate(failure, entries.coo.entries, sizeof(int64_t));
    if (entries.on_host[0] && entries.on_host[1]) {
        list_entries(bsr->rows, start, column, form, entries.on_host[0], entries.on_host[1]);
        entries.coo.row = place_indices(context, &entries, 0);
        entries.coo.column = place_indices(context, &entries, 1);
    }
    free(start);
    free(column);
    return entries;
}

void wf_block_entries_destroy(wf_block_entries *entries)
{
    for (int k = 0; k < 2; k++) {
        free(entries->on_host[k]);
        wf_array_destroy(entries->on_device[k]);
    }
}
