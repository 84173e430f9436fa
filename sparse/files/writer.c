/* Every rank encodes its own records. Where all can write to rank 0's file they do, each at its own
 * offset. Otherwise they send rank 0 their bytes in turn. The file is the same either way. */
#include "writer.h"

#include "encoder.h"
#include "market.h"
#include "output.h"
#include "petsc.h"
#include "ranks.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    weft_context *context;
    wf_encoder encoder;
    wf_output output;
    int64_t size; /* of the sections so far, when the ranks write side by side */
} writer;

/* Writes `chunk`, frees it, and goes on to the section's end. */
static void write_from(writer *w, wf_chunk chunk, wf_section *rest)
{
    for (; chunk.size > 0; chunk = wf_encode_chunk(&w->encoder, rest)) {
        wf_output_write(&w->output, chunk.bytes, chunk.size);
        free(chunk.bytes);
    }
    free(chunk.bytes);
}

static int64_t measure(const writer *w, wf_section rest)
{
    int64_t size = 0;
    wf_chunk chunk;
    do {
        chunk = wf_encode_chunk(&w->encoder, &rest);
        size += chunk.size;
        free(chunk.bytes);
    } while (chunk.size > 0);
    return size;
}

/* Chunks after the first are encoded twice: keeping them all would take unbounded memory. */
static void write_side_by_side(writer *w, wf_section *section)
{
    const wf_chunk first = wf_encode_chunk(&w->encoder, section);
    const int64_t size = first.size + measure(w, *section);
    wf_output_seek(&w->output, w->size + wf_ranks_sum_before(w->context, size));
    w->size += wf_ranks_sum(w->context, size);
    write_from(w, first, section);
}

/* The lowest rank that has a chunk, or the number of ranks if none has. */
static int64_t next_sender(weft_context *context, wf_chunk own)
{
    const int64_t lowest = -wf_ranks_max(context, own.size > 0 ? -context->rank : -context->ranks);
    return wf_failed(context) ? context->ranks : lowest;
}

static void relay(writer *w, wf_chunk sent, int64_t *count_to)
{
    int64_t size = 0;
    count_to[0] = sent.size;
    char *bytes = wf_ranks_route(w->context, sent.bytes, count_to, 1, &size);
    wf_output_write(&w->output, bytes, size);
    free(bytes);
}

static void write_in_turn(writer *w, wf_section *section)
{
    weft_context *context = w->context;
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    wf_chunk own = wf_encode_chunk(&w->encoder, section);
    if (context->rank == 0) {
        write_from(w, own, section);
        own = (wf_chunk){0};
    }
    for (int64_t sender = 0; count_to && (sender = next_sender(context, own)) < context->ranks;) {
        relay(w, context->rank == sender ? own : (wf_chunk){0}, count_to);
        if (context->rank == sender) {
            free(own.bytes);
            own = wf_encode_chunk(&w->encoder, section);
        }
    }
    free(own.bytes);
    free(count_to);
}

static int64_t of_rank_0(weft_context *context, int64_t natural)
{
    return wf_ranks_max(context, context->rank == 0 ? natural : 0);
}

/* Returns whether there are several ranks and all have the file open. */
static bool open_together(writer *w, const char *path)
{
    weft_context *context = w->context;
    w->output = wf_output_for(path, &context->failure);
    if (wf_agree(context) && context->rank == 0)
        wf_output_create(&w->output);
    const int64_t token = of_rank_0(context, w->output.token);
    if (context->ranks == 1 || token == 0 || wf_failed(context))
        return false;
    if (context->rank > 0)
        wf_output_join(&w->output, token);
    return wf_ranks_sum(context, wf_output_is_shareable(&w->output)) == context->ranks;
}

static bool ends_with(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(path + length - suffix_length, suffix) == 0;
}

void wf_file_write(weft_context *context, const char *path, const wf_content *content,
                   int64_t chunk_size)
{
    const bool is_text = of_rank_0(context, ends_with(path, ".mtx") || ends_with(path, ".mtx.gz"));
    writer w = {.context = context,
                .encoder = {.chunk_size = chunk_size,
                            .compresses = of_rank_0(context, ends_with(path, ".gz")),
                            .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                            .failure = &context->failure}};
    if (!w.encoder.c_locale) {
        wf_fail(&context->failure, WEFT_OUT_OF_MEMORY, "%s: out of host memory", path);
        return;
    }
    const bool is_shared = open_together(&w, path);
    wf_sections sections = {0};
    if (wf_agree(context))
        sections =
            is_text ? wf_market_sections(context, content) : wf_petsc_sections(context, content);
    for (wf_section *section = sections.of; section->put; section++) {
        section->content = content;
        (is_shared ? write_side_by_side : write_in_turn)(&w, section);
    }
    wf_output_close(&w.output);
    wf_agree(context); /* every rank's bytes are on disk, or the old file stays */
    wf_output_settle(&w.output);
    freelocale(w.encoder.c_locale);
}
