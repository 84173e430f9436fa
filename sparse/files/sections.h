/* After its header, a file is a few sections, each a list of records that covers all rows in
 * order. Those who hold the rows can therefore supply each section in turn, a piece at a time. */
#pragma once

#include <weft/weft.h>

typedef enum {
    WF_NO_SECTION,
    WF_ROW_LENGTHS, /* an int64_t for each row */
    WF_COLUMNS,     /* an int64_t for each entry */
    WF_VALUES,      /* a weft_complex for each entry */
    WF_ENTRIES      /* a wf_entry for each entry */
} wf_section;

typedef struct {
    int64_t row, column; /* from 0 */
    weft_complex value;
} wf_entry;

/* A place in the records of some consecutive rows. It starts with `row` and `next` at 0. */
typedef struct {
    wf_section section;
    const weft_arrays *csr; /* in host memory, sorted, with 0-based 64-bit indices; a vector needs
                               only `entries`, `value` and `type` */
    int64_t first_row;
    int64_t row, next;
} wf_section_cursor;

int wf_section_record_size(wf_section section);
int64_t wf_section_length(wf_section section, const weft_arrays *csr);

/* Makes the next `count` records. */
void wf_section_take(wf_section_cursor *cursor, int64_t count, void *records);
