/* Records that kernels and the host both read; each area of ops/ adds its own. None depends on
 * the scalar type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A scalar of any type, as an argument or a result. */
typedef struct {
    double re, im;
} wf_number;

/* The least of the positions that threads have noted. It is stored inverted, so that cleared
 * memory holds none and an atomic maximum finds the least. */
typedef uint64_t wf_first;

static inline int64_t wf_first_position(wf_first noted)
{
    return (int64_t)~noted;
}

/* The places of w^H y and y^H y in the `dots` of a product. */
enum { DOT_WITH_W, DOT_WITH_Y };

enum { WF_SLICE_ROWS = 32 }; /* a power of two that divides both vendors' waves */
