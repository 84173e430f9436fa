#include "expansion.h"

#include "rows.h"

#include <stdlib.h>

enum { SEEDS = 4 };

/* A breadth-first search over all ranks. */
typedef struct {
    const weft_matrix *matrix;
    wf_host_rows rows;
    bool *is_reached;
    int32_t *reached;     /* this rank's rows, level after level */
    int64_t count, level; /* of those, and where the last level begins */
} ball;

static void reach(ball *around, const wf_note *notes, int64_t count)
{
    int64_t received = 0;
    wf_note *arrived =
        wf_tell_owners(around->matrix->context, around->rows.directory, notes, count, &received);
    around->level = around->count;
    for (int64_t i = 0; i < received; i++) {
        const int32_t row = arrived[i].row;
        if (!around->is_reached[row] &&
            !wf_is_dense(around->matrix, around->rows.origin[row].length))
            around->reached[around->count++] = row;
        around->is_reached[row] = true;
    }
    free(arrived);
}

static void grow(ball *around)
{
    const wf_pattern *a = &around->rows.pattern;
    int64_t count = 0;
    for (int64_t i = around->level; i < around->count; i++)
        count += around->rows.origin[around->reached[i]].length;
    wf_note *notes = wf_allocate(&around->matrix->context->failure, count, sizeof *notes);
    for (int64_t i = around->level, listed = 0; notes && i < around->count; i++)
        for (int64_t j = a->start[around->reached[i]]; j < a->start[around->reached[i] + 1]; j++)
            notes[listed++].row = a->column[j];
    reach(around, notes, count);
    free(notes);
}

bool wf_is_expander(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    ball around = {.matrix = matrix, .rows = wf_host_rows_of(matrix)};
    around.is_reached = wf_allocate(&context->failure, matrix->rows.local, sizeof(bool));
    around.reached = wf_allocate(&context->failure, matrix->rows.local, sizeof(int32_t));
    wf_note seeds[SEEDS];
    for (int i = 0; i < SEEDS; i++)
        seeds[i] = (wf_note){.row = (int32_t)(matrix->rows.size * (i + 1) / (SEEDS + 1))};
    reach(&around, seeds, context->rank == 0 ? SEEDS : 0);

    bool doubles = true;
    for (int64_t size = 1; doubles && 4 * size < matrix->rows.size;) {
        grow(&around);
        const int64_t grown = wf_ranks_sum(context, around.count);
        doubles = !wf_failed(context) && grown >= 2 * size;
        size = grown;
    }
    free(around.reached);
    free(around.is_reached);
    wf_host_rows_destroy(&around.rows);
    return doubles;
}
