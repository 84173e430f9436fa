/* A kernel of the user's own, as an operation of a graph. */
#pragma once

#include "graph.h"

#include <weft/weft_graph.h>

int wf_codelet_vectors(const weft_codelet *codelet);

/* The lanes have `count` elements of each array, which start at `first` over all ranks. On a GPU,
 * the guard of a loop does not hold it back. */
void wf_graph_call_codelet(wf_graph *graph, const weft_codelet *codelet, const wf_extent *first,
                           const wf_extent *count, wf_array *const *arrays, const void *argument);
