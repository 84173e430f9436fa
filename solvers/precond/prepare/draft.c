#include "draft.h"

#include "host_scalars.h"

#include <stdlib.h>

wf_draft wf_draft_create(weft_matrix *a, wf_preparation how)
{
    weft_context *context = a->context;
    wf_failure *failure = &context->failure;
    const int64_t count = a->rows.local, entries = wf_total(context, &a->entries);
    if (count > INT32_MAX)
        wf_fail(failure, WEFT_BAD_ARGUMENT,
                "these factors take at most %d rows on a rank: use more ranks", INT32_MAX);
    const wf_draft draft = {.context = context,
                            .failure = failure,
                            .how = how,
                            .first = a->rows.first.of[0],
                            .count = count,
                            .start = wf_allocate(failure, count + 1, sizeof(int64_t)),
                            .column = wf_allocate(failure, entries, sizeof(int64_t)),
                            .value = wf_allocate(failure, entries, wf_size_of(a->type)),
                            .type = a->type,
                            .row_at = wf_allocate(failure, count, sizeof(int32_t)),
                            .column_at = wf_allocate(failure, count, sizeof(int32_t))};
    if (wf_failed(context))
        return draft;
    for (int32_t i = 0; i < count; i++)
        draft.row_at[i] = draft.column_at[i] = i;
    const weft_status status = weft_matrix_get_csr(a, draft.start, draft.column, draft.value);
    if (status != WEFT_OK)
        wf_fail(failure, status, "%s", weft_error_message());
    return draft;
}

void wf_draft_destroy(wf_draft *draft)
{
    free(draft->start);
    free(draft->column);
    free(draft->value);
    free(draft->row_at);
    free(draft->column_at);
    wf_scaling_destroy(&draft->scaling);
}

static int64_t entries_of(const wf_draft *draft, int64_t first, int64_t count)
{
    int64_t entries = 0;
    for (int64_t i = first; i < first + count; i++)
        entries += draft->start[draft->row_at[i] + 1] - draft->start[draft->row_at[i]];
    return entries;
}

wf_rows wf_draft_block(const wf_draft *draft, int64_t first, int64_t count)
{
    const wf_scaling *scaling = &draft->scaling;
    wf_rows block = wf_rows_create(count, entries_of(draft, first, count), true, draft->failure);
    for (int64_t i = 0, next = 0; i < count && !draft->failure->status; i++) {
        const int64_t row = draft->row_at[first + i];
        for (int64_t k = draft->start[row]; k < draft->start[row + 1]; k++) {
            const int64_t j = draft->column[k] - draft->first - first;
            if (j < 0 || j >= count)
                continue;
            double complex value = wf_host_scalar(draft->type, draft->value, k);
            if (scaling->row)
                value = scaling->row[row] * value * scaling->column[draft->column_at[first + j]];
            block.column[next] = (int32_t)j;
            block.value[next++] = value;
        }
        block.start[i + 1] = next;
    }
    return block;
}

wf_rows wf_draft_pattern(const wf_draft *draft, int64_t first, int64_t count, int grain)
{
    wf_failure *failure = draft->failure;
    wf_rows pattern =
        wf_rows_create(count / grain, entries_of(draft, first, count), false, failure);
    int64_t *end_of_last = wf_allocate(failure, pattern.count, sizeof(int64_t)); /* in a column */
    for (int64_t i = 0, next = 0; i < count && !failure->status; i++) {
        const int64_t row = draft->row_at[first + i], begin = pattern.start[i / grain];
        for (int64_t k = draft->start[row]; k < draft->start[row + 1]; k++) {
            const int64_t j = draft->column[k] - draft->first - first;
            if (j < 0 || j >= count)
                continue;
            const int32_t square = (int32_t)j / grain;
            if (end_of_last[square] <= begin) {
                pattern.column[next++] = square;
                end_of_last[square] = next;
            }
        }
        pattern.start[i / grain + 1] = next;
    }
    free(end_of_last);
    return pattern;
}
