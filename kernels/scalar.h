/* The types of one variant, which the build selects with WF_COMPLEX, WF_SINGLE and WF_NARROWING.
 *
 *   scalar  what vectors and matrices hold
 *   source  what a mixed kernel converts from
 *   wide    scalar in double precision: what sums and coefficients are kept in */
#pragma once

#include "launch.h"

#include <math.h>
#include <string.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define WF_ON_GPU 1
#define KERNEL static __device__ __forceinline__
#define UNROLL_BY(n) _Pragma(WF_STRING(unroll n))
#define restrict __restrict__
#else
#define WF_ON_GPU 0
#define KERNEL static inline __attribute__((always_inline, unused))
#define UNROLL_BY(n)
#endif

#if WF_SINGLE
typedef float real;
typedef uint32_t real_bits;
#else
typedef double real;
typedef uint64_t real_bits;
#endif

#if !WF_COMPLEX
typedef real scalar;
typedef double wide;

KERNEL wide make_wide(double re, double im)
{
    (void)im;
    return re;
}

KERNEL double real_part(wide z)
{
    return z;
}

KERNEL double imaginary_part(wide z)
{
    (void)z;
    return 0;
}

#elif WF_ON_GPU
#include "gpu/complex_type.h"

#else
#if WF_SINGLE
typedef float _Complex scalar;
#else
typedef double _Complex scalar;
#endif
typedef double _Complex wide;

KERNEL wide make_wide(double re, double im)
{
    return __builtin_complex(re, im);
}

KERNEL double real_part(wide z)
{
    return __real__ z;
}

KERNEL double imaginary_part(wide z)
{
    return __imag__ z;
}
#endif

#if WF_NARROWING
typedef wide source;
#else
typedef scalar source;
#endif

KERNEL wide from_number(wf_number number)
{
    return make_wide(number.re, number.im);
}

KERNEL wf_number to_number(wide z)
{
    const wf_number number = {real_part(z), imaginary_part(z)};
    return number;
}

KERNEL wide conjugate(wide z)
{
    return make_wide(real_part(z), -imaginary_part(z));
}

/* |z|^2 */
KERNEL double square(wide z)
{
    const double of_real = real_part(z) * real_part(z);
    return WF_COMPLEX ? of_real + imaginary_part(z) * imaginary_part(z) : of_real;
}

/* conj(x) y, without rounding to the scalar's precision or range. */
KERNEL wide inner(scalar x, scalar y)
{
    return conjugate((wide)x) * (wide)y;
}

KERNEL double modulus(wide z)
{
    return WF_COMPLEX ? hypot(real_part(z), imaginary_part(z)) : fabs(real_part(z));
}

/* The larger of |re| and |im|: the size of z within a factor of 1.42, with no risk of overflow. */
KERNEL double magnitude(wide z)
{
    return fmax(fabs(real_part(z)), fabs(imaginary_part(z)));
}

KERNEL bool is_finite(wide z)
{
    return isfinite(real_part(z)) && isfinite(imaginary_part(z));
}

KERNEL bool is_zero(scalar z)
{
    return z == (scalar)0;
}

/* z or 0. Compilers keep loops with a bit mask vectorised, where they would branch on a choice. */
KERNEL scalar zero_unless(bool keep, scalar z)
{
#if WF_ON_GPU || WF_COMPLEX
    return keep ? z : (scalar)0;
#else
    real_bits bits;
    memcpy(&bits, &z, sizeof z);
    bits &= -(real_bits)keep;
    memcpy(&z, &bits, sizeof z);
    return z;
#endif
}

/* Entry i of diag(d) x, where no d means the identity. */
KERNEL scalar times_diagonal(const scalar *restrict d, int64_t i, scalar x)
{
    return (d ? d[i] : (scalar)1) * x;
}

KERNEL uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Stafford's mixer, as in SplitMix64: every bit of the result depends on every bit of z. */
KERNEL uint64_t scramble(uint64_t z)
{
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}
