/* Scans and sorts on each lane, with their scratch space. */
#pragma once

#include "graph.h"

/* Cleared int64_t counts for `items`, with room for their total. */
wf_array *wf_counts_create(weft_context *context, const wf_extent *items);

/* `counts` has `items` + 1 elements. Each becomes the sum of those before it, and the last, the
 * total, is returned. */
wf_extent wf_scan(weft_context *context, wf_array *counts, const wf_extent *items);

/* Pairs of a key (uint64_t) and a tag (int64_t). Once sorted, rank[i] is the number of distinct
 * keys before key[i]. */
typedef struct {
    wf_extent count, distinct;
    wf_array *key, *tag, *rank;
} wf_pairs;

wf_pairs wf_pairs_create(weft_context *context, const wf_extent *count);

/* Stable sorts by the keys' low `bits`; `tag` may be NULL. The second also ranks the keys, which
 * must be below 2^bits. */
void wf_pairs_order(weft_context *context, wf_pairs *pairs, int bits);
void wf_pairs_sort(weft_context *context, wf_pairs *pairs, int bits);
void wf_pairs_destroy(wf_pairs *pairs);

/* The bits that numbers below `count` need, and at least 1. */
int wf_bits_for(int64_t count);
