/* The Matrix Market format: a banner, a size line, then one entry a line. */
#pragma once

#include "entries.h"
#include "files.h"
#include "sections.h"
#include "text.h"

typedef enum {
    WF_COORDINATE,  /* each entry gives its position */
    WF_ARRAY,       /* values alone, column by column */
    WF_PLAIN_COLUMN /* values alone, with no banner and no size line */
} wf_market_layout;

typedef struct {
    wf_market_layout layout;
    wf_symmetry symmetry;
    bool is_vector; /* sizes and positions have no column */
    int numbers;    /* in a value: 0 for a pattern, 1, or 2 if complex */
    int64_t rows, cols;
    int64_t entries; /* that are stored; of a plain column, the most there may be */
    int64_t banner_line;
} wf_market_header;

/* The doubles in which a value is held. */
static inline int wf_market_parts(const wf_market_header *header)
{
    return header->numbers == 2 ? 2 : 1;
}

/* Reads from the start of `text`, and leaves it on the first entry. */
bool wf_market_read_header(wf_text *text, wf_market_header *header);

/* Appends entries, of which the file's number `*next` is at the cursor, until `entries` is full or
 * the text ends. Counts `*next` on. */
bool wf_market_read_entries(wf_text *text, const wf_market_header *header, int64_t *next,
                            wf_entries *entries);

/* The same on all the rank's threads, but it leaves an excess of entries for the former to find. */
bool wf_market_read_batches(wf_text *text, const wf_market_header *header, int64_t *next,
                            wf_entries *entries);

/* Fails if a file that ends after `seen` entries has too few. */
bool wf_market_check_end(const wf_input *input, const wf_market_header *header, int64_t seen);

/* Collective. Reads this rank's bytes of a file that has a `size`, on all its threads. */
bool wf_market_read_pieces(const wf_input *input, const wf_market_header *header,
                           wf_entries *entries);

/* Collective. After a failure too, `file` holds what is to be freed. */
bool wf_market_read(wf_input *input, wf_file *file);

wf_sections wf_market_sections(const weft_context *context, const wf_content *content);
