/* Writes a matrix or a vector to one file. Rank 0 does the writing, and the other ranks send it
 * their rows in turn, a bounded chunk at a time. */
#include "files/writer.h"
#include "matrix.h"
#include "ranks.h"

#include <stdlib.h>

enum { WRITING_RANK = 0, CHUNK_RECORDS = 1 << 16 };

typedef struct {
    weft_context *context;
    wf_writer writer;   /* open on the writing rank alone */
    void *chunk;        /* room for CHUNK_RECORDS records of any section */
    int64_t *length_of; /* the current section, on each rank */
    int64_t *count_to;  /* each rank; only the writing one ever gets records */
} relay;

/* Moves the next `count` records of rank `sender` to the file. */
static void relay_chunk(relay *r, wf_section_cursor *own, int sender, int64_t count)
{
    weft_context *context = r->context;
    if (context->rank == sender)
        wf_section_take(own, count, r->chunk);
    void *received = NULL;
    if (sender != WRITING_RANK) {
        r->count_to[WRITING_RANK] = context->rank == sender ? count : 0;
        received = wf_ranks_route(context, r->chunk, r->count_to,
                                  wf_section_record_size(own->section), &count);
    }
    if (context->rank == WRITING_RANK && !wf_failed(context))
        wf_writer_append(&r->writer, own->section, received ? received : r->chunk, count);
    free(received);
}

static void relay_section(relay *r, wf_section_cursor own)
{
    weft_context *context = r->context;
    const int64_t length = wf_section_length(own.section, own.csr);
    if (!wf_ranks_gather(context, &length, sizeof length, r->length_of))
        return;
    for (int sender = 0; sender < context->ranks; sender++)
        for (int64_t left = r->length_of[sender]; left > 0 && !wf_failed(context);
             left -= CHUNK_RECORDS)
            relay_chunk(r, &own, sender, left < CHUNK_RECORDS ? left : CHUNK_RECORDS);
}

/* `own` are this rank's rows, from `first_row`. */
static void write_file(weft_context *context, const char *path, wf_outline outline,
                       const weft_arrays *own, int64_t first_row)
{
    wf_failure *failure = &context->failure;
    relay r = {.context = context};
    r.chunk = wf_allocate(failure, CHUNK_RECORDS, sizeof(wf_entry));
    r.length_of = wf_allocate(failure, context->ranks, sizeof *r.length_of);
    r.count_to = wf_allocate(failure, context->ranks, sizeof *r.count_to);
    if (wf_agree(context)) {
        const bool is_open =
            context->rank == WRITING_RANK && wf_writer_open(&r.writer, path, outline, failure);
        const wf_section *section = wf_writer_sections(path, outline.is_vector);
        for (; *section != WF_NO_SECTION; section++)
            relay_section(
                &r, (wf_section_cursor){.section = *section, .csr = own, .first_row = first_row});
        wf_agree(context); /* a failure on any rank must leave the old file in place */
        if (is_open)
            wf_writer_close(&r.writer);
    }
    free(r.count_to);
    free(r.length_of);
    free(r.chunk);
}

/* A local call has reported and cleared its failure, which the other ranks have yet to hear of. */
static void latch(weft_context *context, weft_status status)
{
    if (status != WEFT_OK)
        wf_fail(&context->failure, status, "%s", weft_error_message());
}

static void write_vector(weft_vector *vector, const char *path)
{
    weft_context *context = vector->context;
    const wf_layout *layout = &vector->layout;
    void *value = wf_allocate(&context->failure, layout->local, wf_size_of(vector->type));
    if (!wf_failed(context))
        latch(context, weft_vector_get(vector, value, WEFT_HOST));

    const wf_outline outline = {.is_vector = true,
                                .is_complex = wf_is_complex(vector->type),
                                .rows = layout->size,
                                .cols = 1,
                                .entries = layout->size};
    const weft_arrays own = {.entries = layout->local, .value = value, .type = vector->type};
    write_file(context, path, outline, &own, layout->first.of[0]);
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
        latch(context, weft_matrix_get_csr(matrix, start, column, value));

    const wf_outline outline = {.is_complex = wf_is_complex(matrix->type),
                                .rows = matrix->rows.size,
                                .cols = matrix->cols.size,
                                .entries = wf_ranks_sum(context, entries)};
    const weft_arrays own = {.rows = rows,
                             .entries = entries,
                             .row = start,
                             .column = column,
                             .value = value,
                             .type = matrix->type,
                             .index_type = WEFT_INT64};
    write_file(context, path, outline, &own, matrix->rows.first.of[0]);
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
    if (path)
        write_matrix(matrix, path);
    else
        wf_fail(&matrix->context->failure, WEFT_BAD_ARGUMENT, "weft_matrix_write: path is NULL");
    return finish(matrix->context);
}
