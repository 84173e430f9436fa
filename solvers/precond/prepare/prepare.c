#include "prepare.h"

#include "assembly.h"
#include "padding.h"
#include "scalar_type.h"

#include <stdlib.h>

/* A's lanes, each moved back to the start of a block. */
static wf_layout split_between_blocks(const weft_matrix *a, int size)
{
    weft_context *context = a->context;
    if (a->rows.local % size != 0)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "rank %d has %lld rows, which is not a multiple of the block size, %d",
                context->rank, (long long)a->rows.local, size);
    wf_extent first = {{0}};
    FOR_LANES (lane, context)
        first.of[lane] = (a->rows.first.of[lane] - a->rows.first.of[0]) / size * size;
    return wf_layout_resplit(context, &a->rows, &first);
}

/* Collective. A matrix of zeros on the pattern of `rows`. */
static weft_matrix *assemble(const weft_matrix *a, const wf_layout *lanes,
                             const wf_padded_rows *rows)
{
    weft_context *context = a->context;
    if (!wf_agree(context))
        return NULL;
    void *zeros = wf_allocate(&context->failure, rows->start[lanes->local], wf_size_of(a->type));
    weft_matrix *b = wf_matrix_from_rows(context, a->type, lanes, rows->start, rows->column, zeros);
    free(zeros);
    return b;
}

/* Collective. NULL if it would move nothing. */
static wf_shuffle *plan_move(weft_context *context, const wf_layout *from, const wf_layout *to,
                             const int64_t *source, weft_type type)
{
    bool moves = !wf_layout_equal(context, from, to);
    for (int64_t i = 0; i < to->local; i++)
        moves |= source[i] != from->first.of[0] + i;
    return wf_ranks_max(context, moves) ? wf_shuffle_create(context, from, &to->count, source, type)
                                        : NULL;
}

/* Collective. */
static void plan_vectors(const wf_draft *draft, const wf_layout *of_a, weft_type type,
                         wf_prepared *prepared)
{
    int64_t *place = wf_allocate(draft->failure, draft->count, sizeof *place);
    prepared->row = wf_allocate(draft->failure, draft->count, sizeof *prepared->row);
    if (!draft->failure->status) {
        for (int64_t i = 0; i < draft->count; i++) {
            prepared->row[i] = draft->first + draft->row_at[i];
            place[draft->column_at[i]] = draft->first + i;
        }
        const wf_layout *of_b = &prepared->matrix->rows;
        prepared->in = plan_move(draft->context, of_a, of_b, prepared->row, type);
        prepared->out = plan_move(draft->context, of_b, of_a, place, type);
    }
    free(place);
}

wf_prepared wf_prepare(weft_matrix *a, wf_preparation how, weft_type vector_type)
{
    weft_context *context = a->context;
    const wf_layout lanes = split_between_blocks(a, how.block_size);
    const wf_layout entries = wf_layout_of(a->context, &a->entries);
    wf_draft draft = wf_draft_create(a, how);
    wf_draft_permute(&draft, &a->rows);
    wf_padded_rows rows = wf_pad(&draft, &lanes, entries.first.of[0]);

    wf_prepared prepared = {.matrix = assemble(a, &lanes, &rows)};
    weft_matrix *b = prepared.matrix;
    if (b) {
        prepared.values = wf_shuffle_create(context, &entries, &b->entries, rows.source, a->type);
        wf_record_shuffle(context->now, prepared.values, a->value, b->value);
        b->largest_value = a->largest_value;
        plan_vectors(&draft, &a->rows, vector_type, &prepared);
    }
    wf_padded_rows_destroy(&rows);
    wf_draft_destroy(&draft);
    if (!wf_agree(context))
        wf_prepared_destroy(&prepared);
    return prepared;
}

void wf_prepared_destroy(wf_prepared *prepared)
{
    wf_shuffle_destroy(prepared->values);
    wf_shuffle_destroy(prepared->in);
    wf_shuffle_destroy(prepared->out);
    weft_matrix_destroy(prepared->matrix);
    free(prepared->row);
    *prepared = (wf_prepared){0};
}
