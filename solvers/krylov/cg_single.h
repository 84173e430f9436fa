/* The `self` of wf_cg_single, on which pipelined CG builds. */
#pragma once

#include "method.h"

typedef struct {
    wf_array *p, *s, *w; /* s = A p and w = A z */
    wf_array *z;         /* M r, or NULL if there is no M */
    wf_array *dots, *state;
} wf_cg_single_vectors;
