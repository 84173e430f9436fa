/* The values of any weft_type, seen as a run of doubles. */
#pragma once

#include <weft/weft.h>

/* How many numbers make a value: 1, or 2 if it is complex. */
static inline int wf_value_parts(weft_type type)
{
    return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT ? 2 : 1;
}

/* Number `index` of the run, in which real and imaginary parts alternate. */
static inline double wf_value_part(weft_type type, const void *values, int64_t index)
{
    return type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT ? ((const float *)values)[index]
                                                            : ((const double *)values)[index];
}

static inline weft_complex wf_value_at(weft_type type, const void *values, int64_t index)
{
    const int parts = wf_value_parts(type);
    return (weft_complex){wf_value_part(type, values, parts * index),
                          parts == 2 ? wf_value_part(type, values, 2 * index + 1) : 0};
}
