/* Kernels on vectors. */
#pragma once

#include "operands.h"
#include "shapes.h"

KERNEL void clear(strip_work strip, uint64_t *restrict words)
{
    FOR_STRIP (i, strip)
        words[i] = 0;
}

KERNEL void fill(strip_work strip, wf_number value, scalar *restrict y)
{
    FOR_STRIP (i, strip)
        y[i] = (scalar)from_number(value);
}

KERNEL void copy(strip_work strip, const scalar *restrict x, scalar *restrict y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i, x[i]);
}

/* y[i] = x[index[i]], for elements of so many words */
KERNEL void gather_words(item_work i, int words, const int32_t *restrict index,
                         const uint32_t *restrict x, uint32_t *restrict y)
{
    for (int word = 0; word < words; word++)
        y[i * words + word] = x[(int64_t)index[i] * words + word];
}

/* A gather from two arrays, which can also give a zero. */
KERNEL void pick(strip_work strip, const int32_t *restrict index, const scalar *restrict x,
                 const scalar *restrict ghost, scalar *restrict y)
{
    FOR_STRIP (i, strip) {
        const int32_t at = index[i];
        scalar value = 0;
        if (at != WF_PICK_ZERO)
            value = *(at >= 0 ? x + at : ghost + (WF_PICK_FIRST_GHOST - at));
        put(strip, 0, y, i, value);
    }
}

/* y = diag(d) x */
KERNEL void multiply(strip_work strip, const scalar *restrict d, const scalar *restrict x,
                     scalar *restrict y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i, times_diagonal(d, i, x[i]));
}

/* y = alpha diag(d) x + beta v, where no v means zeros. Any of them may be y. Given w, it also
 * finds the dots w^H y and y^H y. */
KERNEL void combine(strip_work strip, wf_number alpha, const scalar *d, const scalar *x,
                    wf_number beta, const scalar *v, scalar *y, const scalar *restrict w)
{
    FOR_STRIP (i, strip) {
        const scalar term = (d ? d[i] : (scalar)1) * x[i], old = v ? v[i] : (scalar)0;
        const scalar result = (scalar)from_number(alpha) * term + (scalar)from_number(beta) * old;
        put(strip, 0, y, i, result);
        if (w) {
            add_to_sum(strip, DOT_WITH_W, i, inner(w[i], result));
            add_to_sum(strip, DOT_WITH_Y, i, square((wide)result));
        }
    }
}

KERNEL void conclude_combine(const combine_operands *operands, const wf_number *totals)
{
    operands->dots[DOT_WITH_W] = totals[DOT_WITH_W];
    operands->dots[DOT_WITH_Y] = totals[DOT_WITH_Y];
}

KERNEL void find_not_finite(item_work i, const scalar *x, int *found)
{
    if (!is_finite((wide)x[i]))
        raise_flag(found);
}

/* y = noise in [-1, 1) times sqrt(factor |weight|). The noise depends on the global index alone. */
KERNEL void randomize(item_work i, uint64_t seed, int64_t first, double factor,
                      const scalar *weight, scalar *y)
{
    const uint64_t noise = scramble(scramble(seed) + (uint64_t)(first + i));
    const double size = weight ? sqrt(factor * magnitude((wide)weight[i])) : 1;
    y[i] = (scalar)make_wide(size * (ldexp((double)(noise >> 11), -52) - 1), 0);
}

/* y = factor x, rounded once */
KERNEL void convert(strip_work strip, double factor, const source *restrict x, scalar *restrict y)
{
    FOR_STRIP (i, strip)
        put(strip, 0, y, i, (scalar)((wide)x[i] * factor));
}

/* x += 2^exponent u, in two factors, as the power alone may be out of range */
KERNEL void correct(strip_work strip, int exponent, const scalar *restrict u, source *restrict x)
{
    const double half = ldexp(1.0, exponent / 2), rest = ldexp(1.0, exponent - exponent / 2);
    FOR_STRIP (i, strip)
        x[i] = (source)((wide)x[i] + (wide)u[i] * half * rest);
}

/* The 2-norm by Blue's method (ACM TOMS 4, 1978): very small and very large parts are scaled into
 * sums of their own, so that no square underflows or overflows. */
enum { SMALL_SUM, MIDDLE_SUM, LARGE_SUM, NOT_FINITE_SUM, OTHER_SUM };
#define SMALL_PART 0x1p-500
#define LARGE_PART 0x1p+480
#define RESCALE 0x1p+600

KERNEL void add_square(strip_work strip, int64_t i, double part)
{
    const bool is_small = fabs(part)<SMALL_PART, is_large = fabs(part)> LARGE_PART;
    const double small = (is_small ? part : 0) * RESCALE, large = (is_large ? part : 0) / RESCALE;
    const double middle = is_small || is_large ? 0 : part;
    add_to_sum(strip, SMALL_SUM, i, small * small);
    add_to_sum(strip, MIDDLE_SUM, i, middle * middle);
    add_to_sum(strip, LARGE_SUM, i, large * large);
}

/* Finds ||x||. Given `other`, it finds whether that is finite, and ||factor other|| or infinity. */
KERNEL void measure(strip_work strip, const scalar *restrict x, const scalar *restrict other,
                    double factor)
{
    FOR_STRIP (i, strip) {
        add_square(strip, i, real_part((wide)x[i]));
        if (WF_COMPLEX)
            add_square(strip, i, imaginary_part((wide)x[i]));
        if (other) {
            add_to_sum(strip, NOT_FINITE_SUM, i, is_finite((wide)other[i]) ? 0.0 : 1.0);
            add_to_sum(strip, OTHER_SUM, i, square((wide)other[i] * factor));
        }
    }
}

KERNEL void conclude_measure(const measure_operands *operands, const wf_number *totals)
{
    const double small = sqrt(totals[SMALL_SUM].re) / RESCALE;
    const double large = sqrt(totals[LARGE_SUM].re) * RESCALE;
    operands->result->norm = hypot(hypot(small, sqrt(totals[MIDDLE_SUM].re)), large);
    operands->result->other_size = sqrt(totals[OTHER_SUM].re);
    operands->result->other_is_finite = totals[NOT_FINITE_SUM].re == 0;
}
