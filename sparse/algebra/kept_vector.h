/* A vector that a derived matrix reads whenever it is computed. */
#pragma once

#include "vector.h"

typedef struct {
    weft_vector *vector; /* may be NULL */
    const char *name;
    wf_array *copy; /* made once the vector is found to be split in another way */
} wf_kept_vector;

/* Checks the argument called `name` as wf_vector_adopt does, unless it is NULL, and retains it. */
wf_kept_vector wf_keep_vector(weft_vector *vector, const char *name, weft_context *context,
                              weft_type type, const wf_layout *layout);
void wf_kept_vector_destroy(wf_kept_vector *kept);

/* Its present values in the same `layout`, or NULL. The vector keeps its split, on which others may
 * rely by now. */
const wf_array *wf_kept_values(wf_kept_vector *kept, weft_context *context,
                               const wf_layout *layout);
