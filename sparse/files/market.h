/* The Matrix Market format: a banner, a size line, then one entry a line. */
#pragma once

#include "entries.h"
#include "files.h"
#include "text.h"
#include "writer.h"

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

/* Reads from the start of `text`, and leaves it on the first entry. */
bool wf_market_read_header(wf_text *text, wf_market_header *header);

/* After a failure too, `file` holds what is to be freed. */
bool wf_market_read(wf_input *input, wf_share share, wf_file *file);

void wf_market_write_header(wf_writer *writer);
void wf_market_write_records(wf_writer *writer, wf_section section, const void *records,
                             int64_t count);
