/* Vectors like A's that lie side by side, so that one pass and one reduction serve several. */
#pragma once

#include "problem.h"

typedef struct {
    const wf_problem *a;
    int capacity;
    wf_extent stride;
    wf_array *all, **vector;
    wf_array *parts; /* scratch */
} wf_bundle;

/* Its vectors are not initialised. After a failure it can only be destroyed. */
wf_bundle wf_bundle_create(const wf_problem *a, int capacity);
void wf_bundle_destroy(wf_bundle *bundle);

/* dots[at + k] = v_k^H x, for the first `count` vectors; `dots` holds wf_number. */
void wf_bundle_find_parts(const wf_bundle *bundle, int count, const wf_array *x, wf_array *dots,
                          int at);

/* Makes x orthogonal to the first `count` vectors, which are orthonormal. */
void wf_bundle_remove_parts(const wf_bundle *bundle, int count, wf_array *x);
