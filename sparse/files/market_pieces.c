/* Reads a Matrix Market file in pieces of whole lines, one for each thread of each rank.
 *
 * A first, quick pass counts each piece's lines and records. The second therefore knows the number
 * of every line and entry, and parses into arrays of the right size. */
#include "market.h"

#include "ranks.h"
#include "threads.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    int64_t lines, records;
} tally;

typedef struct {
    wf_range bytes;
    tally size, before;
    wf_failure failure; /* kept apart, so that the first in the file is the one reported */
} piece;

typedef struct {
    const wf_input *input;
    const wf_market_header *header;
    wf_entries *entries;
    piece *pieces; /* of this rank's threads */
} reading;

static bool find_bytes(const reading *job, int thread)
{
    const weft_context *context = job->input->context;
    piece *own = &job->pieces[thread];
    const wf_range of_rank = wf_even_part(job->input->size, context->rank, context->ranks);
    const wf_range of_thread = wf_even_part(of_rank.count, thread, context->host_threads);
    int64_t begin = of_rank.first + of_thread.first, end = begin + of_thread.count;
    if (!wf_text_find_line_start(job->input, &begin) || !wf_text_find_line_start(job->input, &end))
        return false;
    own->bytes = (wf_range){begin, end - begin};
    return true;
}

/* Close `text` after a failure too. */
static bool open_piece(const reading *job, piece *own, wf_input *input, wf_text *text)
{
    *input = wf_input_part(job->input, own->bytes, &own->failure);
    input->line = own->before.lines;
    const bool opened = wf_text_open(text, input);
    input->line -= own->bytes.count == 0;
    return opened;
}

static void count_piece(void *argument, int thread)
{
    const reading *job = argument;
    piece *own = &job->pieces[thread];
    if (!find_bytes(job, thread))
        return;
    wf_input input;
    wf_text text;
    if (open_piece(job, own, &input, &text))
        wf_text_skip_records(&text, INT64_MAX, &own->size.records);
    own->size.lines = input.line;
    wf_text_close(&text);
    if (own->failure.status == WEFT_BAD_FILE) /* the second pass meets it with the right line */
        own->failure.status = WEFT_OK;
}

/* Of the file's first `records`, of which one may be the size line. */
static int64_t entries_among(const reading *job, int64_t records)
{
    return records - (records > 0 && job->header->layout != WF_PLAIN_COLUMN);
}

static bool parse_entries(const reading *job, int thread, wf_text *text)
{
    const weft_context *context = job->input->context;
    const piece *own = &job->pieces[thread];
    const int64_t origin = entries_among(job, job->pieces[0].before.records);
    const int64_t end = entries_among(job, own->before.records + own->size.records);
    int64_t next = entries_among(job, own->before.records), skipped = 0;
    wf_entries place = *job->entries;
    place.count = next - origin;
    place.capacity = end - origin;
    if (!wf_text_skip_records(text, own->size.records - (end - next), &skipped) ||
        !wf_market_read_entries(text, job->header, &next, &place))
        return false;
    if (next < end || !text->at_end)
        return wf_input_fail(text->input, "the file changed while it was being read");
    const bool is_last = context->rank + 1 == context->ranks && thread + 1 == context->host_threads;
    return !is_last || wf_market_check_end(text->input, job->header, end);
}

static void parse_piece(void *argument, int thread)
{
    const reading *job = argument;
    wf_input input;
    wf_text text;
    if (open_piece(job, &job->pieces[thread], &input, &text)) {
        input.progress = &job->input->context->bytes_read;
        parse_entries(job, thread, &text);
    }
    wf_text_close(&text);
}

static bool run_pass(reading *job, void (*pass)(void *job, int thread))
{
    weft_context *context = job->input->context;
    wf_run_on_threads(context->host_threads, pass, job);
    for (int thread = 0; thread < context->host_threads; thread++) {
        const wf_failure *failure = &job->pieces[thread].failure;
        if (failure->status != WEFT_OK)
            wf_fail(&context->failure, failure->status, "%s", failure->message);
    }
    return !wf_failed(context);
}

/* Tells each piece what lies before it, and makes room for this rank's entries. */
static bool place_pieces(const reading *job)
{
    weft_context *context = job->input->context;
    tally of_rank = {0};
    for (int thread = 0; thread < context->host_threads; thread++) {
        of_rank.lines += job->pieces[thread].size.lines;
        of_rank.records += job->pieces[thread].size.records;
    }
    tally next = {0};
    next.lines = wf_ranks_sum_before(context, of_rank.lines);
    next.records = wf_ranks_sum_before(context, of_rank.records);
    const int64_t first_entry = entries_among(job, next.records);
    for (int thread = 0; thread < context->host_threads; thread++) {
        piece *own = &job->pieces[thread];
        own->before = next;
        next.lines += own->size.lines;
        next.records += own->size.records;
    }
    const int64_t end = MIN(entries_among(job, next.records), job->header->entries);
    job->entries->count = MAX(end - first_entry, 0);
    return !wf_failed(context) && wf_entries_reserve(job->entries, job->entries->count, job->input);
}

bool wf_market_read_pieces(const wf_input *input, const wf_market_header *header,
                           wf_entries *entries)
{
    piece *pieces = wf_allocate(input->failure, input->context->host_threads, sizeof *pieces);
    reading job = {input, header, entries, pieces};
    input->context->bytes_to_read = input->size / input->context->ranks;
    const bool read =
        pieces && run_pass(&job, count_piece) && place_pieces(&job) && run_pass(&job, parse_piece);
    free(pieces);
    return read;
}
