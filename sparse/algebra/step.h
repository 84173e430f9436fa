/* The one way in which a public call writes a vector, a dense operand or a matrix's values: as a
 * step, which is taken at once and, while the context is recording, also joins the public graph. */
#pragma once

#include "matrix.h"

enum { WF_MOST_STEP_VECTORS = 8, WF_MOST_STEP_MATRICES = 2 };

typedef enum { WF_READS = 1, WF_WRITES = 2, WF_UPDATES = 3 } wf_access; /* WF_WRITES: all of it */

typedef struct {
    const char *name; /* of the argument; NULL ends the list */
    weft_vector *vector;
    wf_access access;
    /* Of an object that the step keeps. NULL means the split of the first vector. */
    const wf_layout *layout;
} wf_step_vector;

/* What a step finds each time that it is recorded. Its vectors' values move, and a solver puts its
 * own in their place, so a step never looks inside a weft_vector. */
typedef struct {
    wf_graph *graph;
    const void *arguments;
    weft_type type;
    const wf_layout *layout; /* of the first vector */
    wf_array *values[WF_MOST_STEP_VECTORS];
} wf_step_call;

typedef struct {
    const char *name; /* of the public call; static */

    /* Records the operations in `call->graph`. It allocates nothing, and asks for a matrix's
     * wf_exact_operator anew each time. */
    void (*record)(const wf_step_call *call);
    const void *arguments; /* copied */
    size_t bytes;

    /* It waits, reads from the lanes, or works outside `call->graph`, which is then always an eager
     * one. Other steps may be recorded in a loop. */
    bool needs_host;
    /* It records only kernels of the table, which do nothing once a loop has stopped. A solver then
     * lets it write the method's own vectors. */
    bool heeds_guard;

    /* A public graph keeps these alive. The vectors are checked against `type` and their layouts.
     * A graph is recorded again when the storage of one of the matrices changes. */
    weft_type type;
    wf_step_vector vectors[WF_MOST_STEP_VECTORS];
    weft_matrix *matrices[WF_MOST_STEP_MATRICES];

    /* For any other object that the arguments name; both may be NULL. */
    void (*retain)(const void *arguments);
    void (*release)(const void *arguments);
} wf_step;

static inline int wf_step_vectors(const wf_step *step)
{
    int count = 0;
    while (count < WF_MOST_STEP_VECTORS && step->vectors[count].name)
        count++;
    return count;
}

#define WF_ARGUMENTS(record) .arguments = &(record), .bytes = sizeof(record)

/* Between wf_enter and wf_finish. Does nothing after a failure. sparse/product.c has an example. */
void wf_take_step(weft_context *context, const wf_step *step);

/* The whole of a local public call whose operands are all vectors; the first is not NULL. */
weft_status wf_take_local_step(const wf_step *step);
