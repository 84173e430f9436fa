/* A sort within each row of a pattern. */
#pragma once

#include "graph.h"

/* Replaces `key` (int64_t, below INT64_MAX) and `tag` (int32_t) by arrays in which the keys of each
 * row rise. Equal keys keep their order. */
void wf_sort_within_rows(weft_context *context, const wf_extent *rows, const wf_array *start,
                         const wf_extent *entries, wf_array **key, wf_array **tag);
