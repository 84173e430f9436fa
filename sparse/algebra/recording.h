/* A public graph: the steps that were taken while it was recorded. */
#pragma once

#include "detours.h"

#include <weft/weft_graph.h>

typedef struct wf_held_step {
    wf_step step;
    struct wf_held_step *next;
    max_align_t arguments[];
} wf_held_step;

struct weft_graph {
    weft_context *context; /* a root */
    int references;
    bool is_complete;
    wf_held_step *first, **end;
    wf_spares spares;
};

#define FOR_STEPS(held, graph)                                                                     \
    for (const wf_held_step *held = (graph)->first; held; held = held->next)

/* Whether a graph is being recorded that the calls of this thread are meant for. */
bool wf_is_recording(const weft_context *context);

/* Adds a step to that graph, if there is one and the step is not part of a larger call. */
void wf_hold_step(weft_context *context, const wf_step *step);

/* Values that take the place of a vector. */
typedef struct {
    const weft_vector *vector;
    wf_placed by;
} wf_substitute;

/* Records all steps in `graph`, with the substitutes up to one that has no vector. */
void wf_record_steps(wf_graph *graph, wf_spares *spares, const weft_graph *steps,
                     const wf_substitute *substitutes);
