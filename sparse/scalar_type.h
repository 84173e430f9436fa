/* The public scalar and index types, as kernels know them, and their elements on the host. */
#pragma once

#include "launch.h"

#include <weft/weft.h>

#include <float.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)WEFT_DOUBLE == (int)WF_DOUBLE && (int)WEFT_FLOAT == (int)WF_FLOAT &&
                   (int)WEFT_COMPLEX_DOUBLE == (int)WF_COMPLEX_DOUBLE &&
                   (int)WEFT_COMPLEX_FLOAT == (int)WF_COMPLEX_FLOAT,
               "a type is its own variant");

static inline bool wf_is_type(weft_type type)
{
    return (unsigned)type <= WEFT_COMPLEX_FLOAT;
}

static inline bool wf_is_complex(weft_type type)
{
    return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT;
}

static inline bool wf_is_single(weft_type type)
{
    return type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT;
}

/* How many numbers make a value. */
static inline int wf_value_parts(weft_type type)
{
    return 1 + wf_is_complex(type);
}

static inline int64_t wf_size_of(weft_type type)
{
    return (int64_t)(wf_is_single(type) ? sizeof(float) : sizeof(double)) * wf_value_parts(type);
}

static inline weft_type wf_single_of(weft_type type)
{
    return wf_is_complex(type) ? WEFT_COMPLEX_FLOAT : WEFT_FLOAT;
}

static inline wf_variant wf_variant_of(weft_type type)
{
    return (wf_variant)type;
}

/* For a mixed kernel. `scalar` is `source` or its single-precision form. */
static inline wf_variant wf_mixed_variant(weft_type source, weft_type scalar)
{
    if (source == scalar)
        return wf_variant_of(scalar);
    return wf_is_complex(scalar) ? WF_COMPLEX_DOUBLE_TO_FLOAT : WF_DOUBLE_TO_FLOAT;
}

static inline double wf_epsilon_of(weft_type type)
{
    return wf_is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

/* Number i of values in host memory, where real and imaginary parts alternate. */
static inline double wf_value_part(weft_type type, const void *values, int64_t i)
{
    return wf_is_single(type) ? ((const float *)values)[i] : ((const double *)values)[i];
}

static inline weft_complex wf_value_at(weft_type type, const void *values, int64_t i)
{
    return (weft_complex){wf_value_part(type, values, wf_value_parts(type) * i),
                          wf_is_complex(type) ? wf_value_part(type, values, 2 * i + 1) : 0};
}

static inline void wf_set_value(weft_type type, void *values, int64_t i, weft_complex value)
{
    const int parts = wf_value_parts(type);
    for (int part = 0; part < parts; part++)
        if (wf_is_single(type))
            ((float *)values)[parts * i + part] = (float)(part ? value.im : value.re);
        else
            ((double *)values)[parts * i + part] = part ? value.im : value.re;
}

/* to[i] = from[k], for elements of `size` bytes. The commonest sizes need no call. */
static inline void wf_copy_element(void *to, int64_t i, const void *from, int64_t k, int64_t size)
{
    if (size == sizeof(int32_t))
        memcpy((int32_t *)to + i, (const int32_t *)from + k, sizeof(int32_t));
    else if (size == sizeof(int64_t))
        memcpy((int64_t *)to + i, (const int64_t *)from + k, sizeof(int64_t));
    else
        memcpy((char *)to + i * size, (const char *)from + k * size, (size_t)size);
}

static inline int64_t wf_index_size(const weft_arrays *arrays)
{
    return arrays->index_type == WEFT_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

/* For arrays that Weft has allocated on the host. */
static inline void wf_arrays_free(const weft_arrays *arrays)
{
    free((void *)arrays->row);
    free((void *)arrays->column);
    free((void *)arrays->value);
}

/* Element i of indices in host memory. */
static inline int64_t wf_index_at(const weft_arrays *arrays, const void *indices, int64_t i)
{
    return arrays->index_type == WEFT_INT64 ? ((const int64_t *)indices)[i]
                                            : ((const int32_t *)indices)[i];
}

/* It may overwrite memory that has been read as another type. */
static inline void wf_set_index(const weft_arrays *arrays, void *indices, int64_t i, int64_t value)
{
    const int32_t narrow = (int32_t)value;
    if (arrays->index_type == WEFT_INT64)
        memcpy((int64_t *)indices + i, &value, sizeof value);
    else
        memcpy((int32_t *)indices + i, &narrow, sizeof narrow);
}
