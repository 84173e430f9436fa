/* Each rank reads a run of the file's entries, whatever their rows. The runs follow each other in
 * rank order, so repeated entries are summed, and faults are met, in the order of the file. */
#include "market.h"

#include "ranks.h"

/* A plain column does not state its length. */
static bool count_plain_column(wf_text *text, int64_t *values)
{
    wf_input *input = text->input;
    if (!wf_text_skip_records(text, INT64_MAX, values))
        return false;
    if (!wf_input_seek(input, 0))
        return wf_input_fail(input, "cannot return to the start");
    wf_text_close(text);
    input->line = 0;
    return wf_text_open(text, input);
}

/* Data that cannot be sought in: a rank passes over the lines before its run. */
static bool read_stream(wf_text *text, const wf_market_header *header, wf_entries *entries)
{
    const wf_input *input = text->input;
    const weft_context *context = input->context;
    int64_t all = header->entries, next = 0;
    if (header->layout == WF_PLAIN_COLUMN && context->ranks > 1 && !count_plain_column(text, &all))
        return false;
    const wf_range run = wf_even_part(all, context->rank, context->ranks);
    if (!wf_text_skip_records(text, run.first, &next))
        return false;
    do {
        if (!wf_entries_reserve(entries, wf_next_capacity(entries->capacity, run.count), input) ||
            (context->host_threads > 1 && !wf_market_read_batches(text, header, &next, entries)) ||
            !wf_market_read_entries(text, header, &next, entries))
            return false;
    } while (!text->at_end && entries->count < run.count);
    return !text->at_end || wf_market_check_end(input, header, next);
}

static bool read_stored(wf_text *text, wf_market_header *header, wf_entries *entries)
{
    const wf_input *input = text->input;
    weft_context *context = input->context;
    const int64_t facts[] = {header->layout, header->symmetry, header->is_vector, header->numbers,
                             header->rows,   header->cols,     header->entries};
    if (!wf_check_ranks_alike(context, input->path, facts, sizeof facts))
        return false;
    entries->parts = wf_market_parts(header);
    const bool is_split = input->size > 0 && (context->ranks > 1 || context->host_threads > 1);
    const bool read = is_split ? wf_market_read_pieces(input, header, entries)
                               : read_stream(text, header, entries);
    if (header->layout == WF_PLAIN_COLUMN)
        header->rows = wf_ranks_sum(context, entries->count);
    return wf_agree(context) && read;
}

bool wf_market_read(wf_input *input, wf_file *file)
{
    wf_text text;
    wf_market_header header = {0};
    wf_entries entries = {0};
    bool read = wf_text_open(&text, input) && wf_market_read_header(&text, &header) &&
                read_stored(&text, &header, &entries);
    wf_text_close(&text);

    input->line = header.banner_line; /* which is what a repeated pair contradicts */
    read = read && wf_entries_mirror(&entries, header.symmetry, header.rows, input);
    wf_range rows = {0};
    if (read)
        rows = wf_share_by_entries(input->context, header.rows, entries.row, entries.count);
    file->rows = header.rows;
    file->first_row = rows.first;
    file->matrix = wf_entries_release(&entries, rows.count, header.cols);
    return read;
}
