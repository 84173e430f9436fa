/* The null space of a singular A, as the caller gave it. */
#pragma once

#include "bundle.h"

struct wf_solve;

/* All zeros for none. */
typedef struct {
    wf_bundle basis; /* orthonormal */
    int count;
    bool is_left;    /* it is also orthogonal to A's range, */
    int64_t version; /* for these values */
    wf_array *consistent_b;
} wf_null_space;

void wf_null_space_destroy(wf_null_space *space);

/* Makes x orthogonal to it. */
void wf_null_space_remove(const wf_null_space *space, wf_array *x);

/* Replaces the solve's b and its norm by those of the part that A can reach, where that is known.
 * It spoils the solver's `residual` and `best`. */
void wf_make_consistent(struct wf_solve *s);
