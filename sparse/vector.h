/* A vector, split over the lanes as the matrix that last used it. */
#pragma once

#include "graph.h"
#include "layout.h"
#include "scalar_type.h"

struct weft_vector {
    weft_context *context;
    weft_type type;
    wf_layout layout;
    wf_array *values;
};

/* Checks that the argument called `name` fits a matrix's context, type and layout, and moves its
 * values between lanes if it is split in another way. Returns the values, or NULL on failure. */
wf_array *wf_vector_adopt(weft_vector *vector, const char *name, weft_context *context,
                          weft_type type, const wf_layout *layout);

/* ||x||, safe from overflow and underflow; `other` may be NULL (see the kernel `measure`). The
 * lanes leave the answer in `record`, a wf_measure. */
wf_measure wf_measure_of(weft_context *context, weft_type type, const wf_extent *count,
                         const wf_array *x, const wf_array *other, double factor, wf_array *record);
