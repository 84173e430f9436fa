/* Elements of a host array of any scalar type. */
#pragma once

#include "scalar_type.h"

#include <complex.h>

static inline double complex wf_host_scalar(weft_type type, const void *array, int64_t k)
{
    if (wf_is_single(type))
        return wf_is_complex(type) ? ((const float complex *)array)[k] : ((const float *)array)[k];
    return wf_is_complex(type) ? ((const double complex *)array)[k] : ((const double *)array)[k];
}

static inline void wf_set_host_scalar(weft_type type, void *array, int64_t k, double complex value)
{
    if (type == WEFT_FLOAT)
        ((float *)array)[k] = (float)creal(value);
    else if (type == WEFT_DOUBLE)
        ((double *)array)[k] = creal(value);
    else if (type == WEFT_COMPLEX_FLOAT)
        ((float complex *)array)[k] = (float complex)value;
    else
        ((double complex *)array)[k] = value;
}
