/* A file to be written is a few sections. Each is a list of records to which every rank, in order,
 * adds those of its rows. */
#pragma once

#include "context.h"

enum { WF_MOST_SECTIONS = 5, WF_LONGEST_RECORD = 128 /* bytes */ };

/* A matrix or a vector, as one rank sees it. */
typedef struct {
    bool is_vector;
    int64_t rows, cols, entries; /* over all ranks */
    int64_t first_row;
    weft_arrays own; /* host CSR: sorted, with 0-based 64-bit indices; a vector needs only
                        `entries`, `value` and `type` */
} wf_content;

/* A place in this rank's records of a section. */
typedef struct wf_section {
    /* Puts record `next` at `bytes`, in the "C" locale if it is text, and returns its size. */
    int (*put)(struct wf_section *section, char *bytes);
    int64_t records;
    const wf_content *content;
    int64_t next, row; /* `row` is for `put` to remember its place */
} wf_section;

/* Ended by one with no `put`. */
typedef struct {
    wf_section of[WF_MOST_SECTIONS + 1];
} wf_sections;
