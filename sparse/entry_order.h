/* Where a matrix's entries are among the values that the caller gave. */
#pragma once

#include "ordering.h"

/* How COO entries reached the ranks that own their rows. No `owner` means that they did not
 * travel, or that the order is not kept. */
typedef struct {
    int64_t entries; /* that this rank gave */
    int32_t *owner;  /* of each */
} wf_route;

/* A lane draws on `count` of the values, after their route, from value `first` on. Among those,
 * its entry i is the sum of the values at origin[run[i] - run[0]] and up to before that of entry
 * i + 1. With no `run` it is the value at origin[i], and with no `origin` it is value i. */
typedef struct {
    bool is_kept; /* else the order is that of the matrix's own CSR */
    wf_route route;
    wf_extent first, count;
    wf_index_form form; /* of both arrays */
    wf_array *origin, *run;
} wf_entry_order;

/* From each lane's sorted pairs, whose tags are places in that lane's stretch of the values. */
void wf_entry_order_note(weft_context *context, wf_entry_order *order, const wf_pairs *pairs);

/* The first lane sorted all the values, and the lanes now hold `entries` of the result. */
void wf_entry_order_deal(weft_context *context, wf_entry_order *order, const wf_extent *entries);

/* How many values this rank gives. */
int64_t wf_entry_order_length(const weft_context *context, const wf_entry_order *order);

void wf_entry_order_destroy(wf_entry_order *order);
