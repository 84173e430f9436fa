#include "decimal.h"

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 64 bits hold every integer of 19 digits. Times these powers of ten, it is a normal double. */
enum { EXACT_DIGITS = 19, LEAST_EXPONENT = -307, MOST_EXPONENT = 288 };

/* ---- Scaling by a power of ten ---- */

typedef unsigned __int128 uint128;

/* The power lies between `significand` and two more, times 2^shift. The top bit is set. */
static struct {
    uint64_t significand;
    int shift;
} powers_of_ten[MOST_EXPONENT - LEAST_EXPONENT + 1];

/* From 10^0 to 10^last in 128 bits, so that the truncations add up to less than a unit of 64. */
static void tabulate_powers(int last, int step)
{
    uint128 power = 1;
    for (int exponent = 0, shift = 0; exponent != last + step; exponent += step) {
        for (; power >> 127 == 0; shift--)
            power <<= 1;
        powers_of_ten[exponent - LEAST_EXPONENT].significand = (uint64_t)(power >> 64);
        powers_of_ten[exponent - LEAST_EXPONENT].shift = shift + 64;
        power = step > 0 ? (power >> 4) * 10 : power / 10;
        shift += step > 0 ? 4 : 0;
    }
}

__attribute__((constructor)) static void tabulate_all_powers(void)
{
    tabulate_powers(MOST_EXPONENT, 1);
    tabulate_powers(LEAST_EXPONENT, -1);
}

/* digits * 10^exponent, many times as fast as strtod. The true product lies between `top` and two
 * more, and rounds as they do if they agree. False if strtod is needed. */
static inline bool scale_quickly(uint64_t digits, int64_t exponent, double *value)
{
    enum { DROPPED_BITS = 66, FRACTION_BITS = 52 };
    *value = 0;
    if (digits == 0 || exponent < LEAST_EXPONENT || exponent > MOST_EXPONENT)
        return digits == 0;
    const int zeros = __builtin_clzll(digits), index = (int)exponent - LEAST_EXPONENT;
    const int64_t top =
        (int64_t)((uint128)(digits << zeros) * powers_of_ten[index].significand >> DROPPED_BITS);
    union {
        double value;
        uint64_t bits;
    } scaled = {(double)top};
    scaled.bits += (uint64_t)(powers_of_ten[index].shift + DROPPED_BITS - zeros) << FRACTION_BITS;
    *value = scaled.value;
    return (double)top == (double)(top + 2);
}

/* ---- Scanning ---- */

static char *scan_sign(char *text, bool *negative)
{
    *negative = *text == '-';
    return text + (*text == '-') + (*text == '+');
}

/* Appends the digits at `text` to `value`, which wraps. It takes up to eight at once, with no
 * branch on their number. */
static inline char *scan_digits(char *text, uint64_t *value)
{
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t each_byte = 0x0101010101010101;
    for (;; text += 8) {
        uint64_t digits = 0;
        memcpy(&digits, text, sizeof digits);
        digits = le64toh(digits) ^ '0' * each_byte;
        const uint64_t over_nine = (digits | (digits + (0x7F - 9) * each_byte)) & 0x80 * each_byte;
        const int count = over_nine ? __builtin_ctzll(over_nine) / 8 : 8;
        digits = digits << (32 - 4 * count) << (32 - 4 * count);
        digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF; /* neighbours join, thrice */
        digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
        *value = *value * scale[count] + (uint32_t)(digits * 10000 + (digits >> 32));
        if (over_nine)
            return text + count;
    }
}

/* The same, and quicker for the one or two digits before a point or in an exponent. */
static inline char *scan_few_digits(char *text, uint64_t *value)
{
    for (; *text >= '0' && *text <= '9'; text++)
        *value = 10 * *value + (uint64_t)(*text - '0');
    return text;
}

/* Whether the `count` digits from `first`, perhaps around a point, fit in 64 bits. */
static inline bool are_exact(const char *first, int64_t count)
{
    for (; count > EXACT_DIGITS && (*first == '0' || *first == '.'); first++)
        count -= *first == '0';
    return count <= EXACT_DIGITS;
}

static inline char *scan_integer(char *text, char *(*scan)(char *, uint64_t *), int64_t *value)
{
    bool negative = false;
    uint64_t digits = 0;
    char *first = scan_sign(text, &negative);
    char *end = scan(first, &digits);
    const bool fits = are_exact(first, end - first) && digits <= INT64_MAX;
    const int64_t magnitude = fits ? (int64_t)digits : INT64_MAX;
    *value = negative ? -magnitude : magnitude;
    return end > first ? end : NULL;
}

char *wf_scan_integer(char *text, int64_t *value)
{
    return scan_integer(text, scan_digits, value);
}

/* Fortran drops the letter to make room for a third digit: 0.5-100. Reads such an exponent at
 * `sign`, for the digits from `first`, if there is one. */
static char *scan_bare_exponent(const char *first, char *sign, locale_t c_locale, double *value)
{
    enum { LENGTH = 4, LONGEST = 64 };
    char spelt_out[LONGEST];
    int64_t exponent = 0;
    if (wf_scan_integer(sign, &exponent) != sign + LENGTH ||
        snprintf(spelt_out, LONGEST, "%.*sE%d", (int)(sign - first), first, (int)exponent) >=
            LONGEST)
        return sign;
    *value = strtod_l(spelt_out, NULL, c_locale);
    return sign + LENGTH;
}

char *wf_scan_real(char *text, locale_t c_locale, double *value)
{
    bool negative = false;
    uint64_t digits = 0;
    char *first = scan_sign(text, &negative);
    char *point = scan_few_digits(first, &digits);
    char *end = *point == '.' ? scan_digits(point + 1, &digits) : point;
    const int64_t decimals = end > point ? end - point - 1 : 0;
    if (point == first && decimals == 0)
        return NULL;

    char *letter = end;
    int64_t exponent = 0;
    if (*letter == 'e' || *letter == 'E' || *letter == 'd' || *letter == 'D') {
        end = scan_integer(letter + 1, scan_few_digits, &exponent);
        if (!end)
            return NULL;
        if (*letter == 'd' || *letter == 'D')
            *letter = 'E';
    }
    if (exponent < INT32_MIN || !are_exact(first, point - first + decimals) ||
        !scale_quickly(digits, exponent - decimals, value))
        *value = strtod_l(first, NULL, c_locale);
    if (end == letter && decimals > 0 && (*end == '+' || *end == '-'))
        end = scan_bare_exponent(first, end, c_locale, value);
    *value = copysign(*value, -(int)negative); /* a branch would often be mispredicted */
    return end;
}
