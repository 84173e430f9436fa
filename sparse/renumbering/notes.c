#include "notes.h"

#include <stdlib.h>

wf_note *wf_tell_owners(weft_context *context, const int64_t *directory, const wf_note *notes,
                        int64_t count, int64_t *received)
{
    int32_t *owner = wf_allocate(&context->failure, count, sizeof *owner);
    for (int64_t i = 0; i < count && !wf_failed(context); i++)
        owner[i] = (int32_t)wf_owner_of(directory, context->ranks, notes[i].row);
    wf_note *arrived = wf_dispatch(context, notes, owner, count, sizeof *notes, received);
    for (int64_t i = 0; i < *received; i++)
        arrived[i].row -= (int32_t)directory[context->rank];
    free(owner);
    return arrived;
}

/* Questions carry the rank that asks. The answers come back by owner, each one's in the order in
 * which it was asked. */
static int32_t *ask_owners(weft_context *context, const int64_t *directory, const int32_t *table,
                           const wf_note *questions, int64_t count)
{
    int64_t asked_count = 0;
    wf_note *asked = wf_tell_owners(context, directory, questions, count, &asked_count);
    int32_t *answer = wf_allocate(&context->failure, asked_count, sizeof *answer);
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    for (int64_t i = 0; i < asked_count && !wf_failed(context); i++) {
        answer[i] = table[asked[i].row];
        count_to[asked[i].value]++;
    }
    free(asked);
    int32_t *answers = wf_ranks_route(context, answer, count_to, sizeof *answer, &count);
    free(count_to);
    free(answer);
    return answers;
}

void wf_look_up(weft_context *context, const int64_t *directory, const int32_t *table,
                int32_t *rows, int64_t count)
{
    int64_t *next = wf_allocate(&context->failure, context->ranks + 1, sizeof *next), foreign = 0;
    wf_note *questions = wf_allocate(&context->failure, count, sizeof *questions);
    for (int64_t i = 0; i < count && !wf_failed(context); i++) {
        const int64_t owner = wf_owner_of(directory, context->ranks, rows[i]);
        if (owner != context->rank) {
            questions[foreign++] = (wf_note){rows[i], context->rank};
            next[owner + 1]++;
        }
    }
    int32_t *answers = ask_owners(context, directory, table, questions, foreign);
    for (int rank = 1; answers && rank < context->ranks; rank++)
        next[rank] += next[rank - 1];
    for (int64_t i = 0; answers && i < count; i++) {
        const int64_t owner = wf_owner_of(directory, context->ranks, rows[i]);
        rows[i] =
            owner == context->rank ? table[rows[i] - directory[owner]] : answers[next[owner]++];
    }
    free(answers);
    free(questions);
    free(next);
}

int32_t *wf_invert(weft_context *context, const int64_t *directory, const int32_t *permutation,
                   int64_t first, int64_t count)
{
    wf_note *notes = wf_allocate(&context->failure, count, sizeof *notes);
    for (int64_t i = 0; i < count && !wf_failed(context); i++)
        notes[i] = (wf_note){permutation[i], (int32_t)(first + i)};
    int64_t own = 0;
    wf_note *arrived = wf_tell_owners(context, directory, notes, count, &own);
    int32_t *inverse = arrived ? wf_allocate(&context->failure, own, sizeof *inverse) : NULL;
    for (int64_t i = 0; inverse && i < own; i++)
        inverse[arrived[i].row] = arrived[i].value;
    free(arrived);
    free(notes);
    return inverse;
}
