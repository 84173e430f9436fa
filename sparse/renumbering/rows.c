#include "rows.h"

#include <stdlib.h>

static void read_columns(const weft_matrix *matrix, int32_t *column)
{
    weft_context *context = matrix->context;
    int64_t *ghosts =
        wf_allocate(&context->failure, wf_total(context, &matrix->ghosts), sizeof *ghosts);
    if (matrix->ghost)
        wf_array_read_all(context, matrix->ghost, &matrix->ghosts, ghosts);
    wf_array_read_all(context, matrix->column, &matrix->entries, column);
    const int64_t *ghost = ghosts;
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        const int64_t first = matrix->cols.first.of[lane], own = matrix->cols.count.of[lane];
        for (int64_t j = 0; j < matrix->entries.of[lane]; j++, column++)
            *column = (int32_t)(*column < own ? first + *column : ghost[*column - own]);
        ghost += matrix->ghosts.of[lane];
    }
    free(ghosts);
}

wf_host_rows wf_host_rows_of(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    const wf_layout entries = wf_layout_of(matrix->context, &matrix->entries);
    const int64_t count = matrix->rows.local;
    const wf_host_rows rows = {.directory = wf_directory_create(context, count),
                               .pattern = wf_pattern_create(count, entries.local, failure),
                               .origin = wf_allocate(failure, count, sizeof(wf_origin))};
    int64_t *start = rows.pattern.start;
    wf_matrix_read_starts(matrix, start);
    read_columns(matrix, rows.pattern.column);
    for (int64_t i = 0; i < count && !wf_failed(context); i++)
        rows.origin[i] =
            (wf_origin){entries.first.of[0] + start[i], (int32_t)(matrix->rows.first.of[0] + i),
                        (int32_t)(start[i + 1] - start[i])};
    return rows;
}

void wf_host_rows_destroy(wf_host_rows *rows)
{
    free(rows->directory);
    wf_pattern_destroy(&rows->pattern);
    free(rows->origin);
}

static int32_t *move_columns(weft_context *context, const wf_pattern *pattern, const int32_t *rank)
{
    const int64_t entries = wf_failed(context) ? 0 : pattern->start[pattern->rows];
    int32_t *rank_of_entry = wf_allocate(&context->failure, entries, sizeof *rank_of_entry);
    for (int64_t i = 0; i < pattern->rows && !wf_failed(context); i++)
        for (int64_t j = pattern->start[i]; j < pattern->start[i + 1]; j++)
            rank_of_entry[j] = rank[i];
    int64_t received = 0;
    int32_t *column =
        wf_dispatch(context, pattern->column, rank_of_entry, entries, sizeof *column, &received);
    free(rank_of_entry);
    return column;
}

static void renumber_columns(weft_context *context, const int64_t *old_directory,
                             wf_host_rows *moved)
{
    const wf_pattern *pattern = &moved->pattern;
    int32_t *old = wf_allocate(&context->failure, pattern->rows, sizeof *old);
    if (!wf_failed(context)) {
        for (int64_t i = 0; i < pattern->rows; i++)
            old[i] = moved->origin[i].row;
        int32_t *number =
            wf_invert(context, old_directory, old, moved->directory[context->rank], pattern->rows);
        wf_look_up(context, old_directory, number, pattern->column, pattern->start[pattern->rows]);
        free(number);
    }
    free(old);
}

void wf_host_rows_move(weft_context *context, wf_host_rows *rows, const int32_t *rank)
{
    wf_host_rows moved = {0};
    wf_pattern *pattern = &moved.pattern;
    moved.origin = wf_dispatch(context, rows->origin, rank, rows->pattern.rows, sizeof(wf_origin),
                               &pattern->rows);
    moved.directory = wf_directory_create(context, pattern->rows);
    pattern->column = move_columns(context, &rows->pattern, rank);
    pattern->start = wf_allocate(&context->failure, pattern->rows + 1, sizeof *pattern->start);
    for (int64_t i = 0; i < pattern->rows && !wf_failed(context); i++)
        pattern->start[i + 1] = pattern->start[i] + moved.origin[i].length;
    renumber_columns(context, rows->directory, &moved);
    wf_host_rows_destroy(rows);
    *rows = moved;
}

bool wf_is_dense(const weft_matrix *matrix, int64_t length)
{
    enum { TIMES_THE_MEAN = 20 };
    return length > TIMES_THE_MEAN * (matrix->all_entries / matrix->rows.size + 1);
}
