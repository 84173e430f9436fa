/* What all the dense calls of a context share: scratch arrays, and the BLAS. Dense operands keep it
 * alive. */
#pragma once

#include "blas.h"

enum { WF_SCRATCH_SLOTS = 24 };

/* A slot gets a new one when it must grow, and the old one lasts while a public graph uses it. */
typedef struct {
    int references;
    wf_extent count;
    wf_array *values;
} wf_scratch;

typedef struct wf_workspace {
    weft_context *context;
    int references;
    wf_scratch *slots[WEFT_COMPLEX_FLOAT + 1][WF_SCRATCH_SLOTS];
    wf_blas *blas; /* NULL until it is needed */
} wf_workspace;

/* A reference to the context's workspace, or to one that no other call sees. NULL on failure. */
wf_workspace *wf_workspace_of(weft_context *context);
wf_workspace *wf_workspace_create(weft_context *context);
void wf_workspace_release(wf_workspace *workspace);

/* A reference to at least `count` elements, which the slot's next user overwrites. NULL on failure.
 */
wf_scratch *wf_scratch_take(wf_workspace *workspace, weft_type type, int slot,
                            const wf_extent *count);
void wf_scratch_release(wf_scratch *scratch);
