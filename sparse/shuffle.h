/* A planned move of elements between any lanes and ranks: to[i] = from[source[i]]. */
#pragma once

#include "graph.h"
#include "layout.h"

typedef struct wf_shuffle wf_shuffle;

/* Collective. `source` is on the host and has the lanes' `count` elements end to end, each a global
 * index in `from`, or -1 for a zero. NULL on failure. */
wf_shuffle *wf_shuffle_create(weft_context *context, const wf_layout *from, const wf_extent *count,
                              const int64_t *source, weft_type type);
void wf_shuffle_destroy(wf_shuffle *shuffle);

/* Collective. The two arrays must not overlap. */
void wf_record_shuffle(wf_graph *graph, const wf_shuffle *shuffle, const wf_array *from,
                       wf_array *to);
