/* How a matrix was made from others, so that its values can be computed again. */
#pragma once

#include "matrix.h"
#include "step.h"

typedef struct wf_derivation {
    const char *name; /* of the public call */

    /* Collective. Writes the result's `value` from its operands' values, and allocates nothing. */
    void (*compute)(void *self, weft_matrix *result);
    void (*destroy)(void *self); /* and lets go of the operands */
    void *self;
    const weft_vector *reads[2]; /* or NULL */

    /* Unless NULL, it precedes the user's first recomputation, and may allocate what makes
     * `compute` faster. A preconditioner's refresh, which must not allocate, goes without. */
    void (*prepare)(void *self, const weft_matrix *result);
} wf_derivation;

/* Gives `result`, whose pattern is complete, its derivation and its first values. If `result` is
 * NULL, as after a failure, it destroys the derivation. Returns `result`. */
weft_matrix *wf_derive(weft_matrix *result, wf_derivation derivation);

/* Whether the step recomputes a matrix that is made from `vector`. */
bool wf_recomputes_from(const wf_step *step, const weft_vector *vector);

/* Collective, for a derived matrix. */
void wf_recompute(weft_matrix *result);

/* Ends a public call that makes a derived matrix, as wf_matrix_deliver does. A graph that is being
 * recorded gets a step that recomputes it. */
weft_status wf_deliver_derived(weft_context *context, weft_matrix *made, weft_matrix **matrix);
