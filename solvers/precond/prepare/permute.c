/* Chooses a draft's P and Q: a matching moves rows, and an ordering then rows and columns alike. */
#include "draft.h"

#include "matching.h"
#include "renumbering/rcm.h"

#include <stdlib.h>

static void match(wf_draft *draft)
{
    wf_rows block = wf_draft_block(draft, 0, draft->count);
    draft->scaling = wf_match(&block, draft->row_at, draft->failure);
    wf_rows_destroy(&block);
}

static void reorder(wf_draft *draft)
{
    const int size = draft->how.block_size;
    wf_rows pattern = wf_draft_pattern(draft, 0, draft->count, size);
    int32_t *order = wf_allocate(draft->failure, pattern.count, sizeof *order);
    int32_t *row_at = wf_allocate(draft->failure, draft->count, sizeof *row_at);
    if (!draft->failure->status)
        wf_reverse_cuthill_mckee(pattern.count, pattern.start, pattern.column, order,
                                 draft->failure);
    for (int32_t i = 0; i < draft->count && !draft->failure->status; i++) {
        draft->column_at[i] = order[i / size] * size + i % size;
        row_at[i] = draft->row_at[draft->column_at[i]];
    }
    free(draft->row_at);
    draft->row_at = row_at;
    free(order);
    wf_rows_destroy(&pattern);
}

static bool is_foreign(const wf_draft *draft, int64_t column)
{
    return column < draft->first || column >= draft->first + draft->count;
}

/* Collective. For each entry in another rank's column, that rank's `place` of it; for free(). */
static double *foreign_places(const wf_draft *draft, const wf_layout *layout, const double *place)
{
    weft_context *context = draft->context;
    const int64_t entries = draft->start[draft->count];
    wf_extent count = {{0}}; /* the first lane takes them all */
    int64_t *column = wf_allocate(draft->failure, entries, sizeof *column);
    for (int64_t k = 0; column && k < entries; k++)
        if (is_foreign(draft, draft->column[k]))
            column[count.of[0]++] = draft->column[k];
    wf_shuffle *shuffle = wf_shuffle_create(context, layout, &count, column, WEFT_DOUBLE);
    free(column);

    wf_array *from = wf_array_of(context, &layout->count, sizeof *place, place);
    wf_array *to = wf_array_create(context, &count, sizeof *place);
    double *found = wf_allocate(draft->failure, count.of[0], sizeof *found);
    wf_record_shuffle(context->now, shuffle, from, to);
    wf_array_read_all(context, to, &count, found);
    WF_DESTROY(from, to);
    wf_shuffle_destroy(shuffle);
    return found;
}

/* Collective. A shuffle moves scalars, so places are doubles, which hold them exactly. */
static void renumber_columns(wf_draft *draft, const wf_layout *layout)
{
    double *place = wf_allocate(draft->failure, draft->count, sizeof *place);
    if (!place)
        return;
    for (int64_t j = 0; j < draft->count; j++)
        place[draft->column_at[j]] = (double)(draft->first + j);
    const bool has_foreign = draft->context->ranks > 1;
    double *foreign = has_foreign ? foreign_places(draft, layout, place) : NULL;
    for (int64_t k = 0, next = 0; k < draft->start[draft->count] && !draft->failure->status; k++) {
        const int64_t column = draft->column[k];
        draft->column[k] =
            (int64_t)(foreign && is_foreign(draft, column) ? foreign[next++]
                                                           : place[column - draft->first]);
    }
    free(foreign);
    free(place);
}

void wf_draft_permute(wf_draft *draft, const wf_layout *layout)
{
    if (draft->how.matches && !draft->how.is_hermitian && !draft->failure->status)
        match(draft);
    if (draft->how.reorders && !draft->failure->status) {
        reorder(draft);
        renumber_columns(draft, layout);
    }
}
