/* The caller's memory as an array, from one public call to the next.
 *
 * A call opens the loans that it uses, and its end closes them. Between calls the memory is the
 * caller's. Where the lanes cannot reach it, the array is a mirror, which opening fills and closing
 * copies back if it was written. */
#pragma once

#include "array.h"

typedef struct wf_loan {
    char *lent; /* all lanes' elements, end to end */
    weft_memory memory;
    wf_extent count;
    wf_array *values;
    bool is_in_place, is_open;
    struct wf_loan *next; /* that is open */
} wf_loan;

/* Gives a loan, which may be all zeros, this memory and this split. It keeps its array if it can.
 * After a failure it is as it was. */
void wf_loan_arrange(weft_context *context, wf_loan *loan, const wf_extent *count, int64_t size,
                     void *lent, weft_memory memory);

/* Does nothing to a loan that is open, or NULL. Unless it `is_read`, all of it must be written. */
void wf_loan_open(weft_context *context, wf_loan *loan, bool is_read);

/* Does nothing to a loan that is not open, or NULL. Host memory is then complete. Device memory is
 * so in the order of the caller's stream, once the call ends. */
void wf_loan_close(weft_context *context, wf_loan *loan);
