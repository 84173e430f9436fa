/* Vectors that must stay where they are, as in a graph or a loop, though a step wants them split in
 * another way. They take a detour through spare arrays, which are made once. */
#pragma once

#include "step.h"

typedef struct {
    wf_array *values;
    const wf_layout *layout;
} wf_placed;

/* Starts with a context and nothing else. It must outlive the loops that were recorded with it. */
typedef struct {
    weft_context *context;
    struct wf_spare *first;
    wf_array *flag;
} wf_spares;

void wf_spares_destroy(wf_spares *spares);

/* An array for the caller's own use, which is the same at each call. */
wf_array *wf_spare_vector(wf_spares *spares, weft_type type, const wf_layout *layout);

/* Copies a vector, within the rank. */
void wf_record_move(wf_graph *graph, wf_spares *spares, weft_type type, wf_placed from,
                    wf_placed to);

/* Records a step with `placed` for its vectors. */
void wf_record_step(wf_graph *graph, wf_spares *spares, const wf_step *step,
                    const wf_placed *placed);

/* Waits for this rank's values. */
bool wf_is_finite(wf_spares *spares, weft_type type, wf_placed vector);
