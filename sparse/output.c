/* Writes a matrix or a vector to one file, from a host copy of this rank's rows. */
#include "files/writer.h"
#include "matrix.h"
#include "queue.h"
#include "ranks.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 1 << 24 };

static void write_vector(weft_vector *vector, const char *path)
{
    weft_context *context = vector->context;
    const wf_layout *layout = &vector->layout;
    void *value = wf_allocate(&context->failure, layout->local, wf_size_of(vector->type));
    if (!wf_failed(context))
        wf_pass_on(weft_vector_get(vector, value, WEFT_HOST), &context->failure);

    const wf_content content = {
        .is_vector = true,
        .rows = layout->size,
        .cols = 1,
        .entries = layout->size,
        .first_row = layout->first.of[0],
        .own = {.entries = layout->local, .value = value, .type = vector->type}};
    wf_file_write(context, path, &content, CHUNK_SIZE);
    free(value);
}

static void write_matrix(weft_matrix *matrix, const char *path)
{
    weft_context *context = matrix->context;
    const int64_t rows = matrix->rows.local, entries = wf_total(context, &matrix->entries);
    int64_t *start = wf_allocate(&context->failure, rows + 1, sizeof *start);
    int64_t *column = wf_allocate(&context->failure, entries, sizeof *column);
    void *value = wf_allocate(&context->failure, entries, wf_size_of(matrix->type));
    if (!wf_failed(context))
        wf_pass_on(weft_matrix_get_csr(matrix, start, column, value), &context->failure);

    const wf_content content = {.rows = matrix->rows.size,
                                .cols = matrix->cols.size,
                                .entries = wf_ranks_sum(context, entries),
                                .first_row = matrix->rows.first.of[0],
                                .own = {.rows = rows,
                                        .entries = entries,
                                        .row = start,
                                        .column = column,
                                        .value = value,
                                        .type = matrix->type,
                                        .index_type = WEFT_INT64}};
    wf_file_write(context, path, &content, CHUNK_SIZE);
    free(start);
    free(column);
    free(value);
}

/* The context is entered only at the end, so that the workers rest while the file is written. */
static weft_status finish(weft_context *context)
{
    wf_enter(context);
    return wf_finish_together(context);
}

weft_status weft_vector_write(weft_vector *vector, const char *path)
{
    if (!vector)
        return wf_refuse("weft_vector_write: vector is NULL");
    wf_queue_drain(vector->context);
    if (path)
        write_vector(vector, path);
    else
        wf_fail(&vector->context->failure, WEFT_BAD_ARGUMENT, "weft_vector_write: path is NULL");
    return finish(vector->context);
}

weft_status weft_matrix_write(weft_matrix *matrix, const char *path)
{
    if (!matrix)
        return wf_refuse("weft_matrix_write: matrix is NULL");
    wf_queue_drain(matrix->context);
    if (path)
        write_matrix(matrix, path);
    else
        wf_fail(&matrix->context->failure, WEFT_BAD_ARGUMENT, "weft_matrix_write: path is NULL");
    return finish(matrix->context);
}
