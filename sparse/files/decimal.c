#include "decimal.h"

#include <endian.h>
#include <float.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A significand of 64 bits holds every integer of 19 digits, and the powers of ten up to 10^27. */
enum { EXACT_DIGITS = 19, EXACT_POWERS = 28, LEAST_EXPONENT = -336 };
static const bool has_wide_long_double = LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113;
static const long double powers_of_ten[EXACT_POWERS] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
static const long double coarse_powers[] = {1e-336L, 1e-308L, 1e-280L, 1e-252L, 1e-224L, 1e-196L,
                                            1e-168L, 1e-140L, 1e-112L, 1e-84L,  1e-56L,  1e-28L,
                                            1e0L,    1e28L,   1e56L,   1e84L,   1e112L,  1e140L,
                                            1e168L,  1e196L,  1e224L,  1e252L,  1e280L,  1e308L};

typedef struct {
    uint64_t value;  /* meaningless beyond EXACT_DIGITS */
    int significant; /* how many digits, leading zeros aside */
} digit_run;

static char *scan_sign(char *text, bool *negative)
{
    *negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

/* Appends eight digits to `value` at once, if `text` starts with so many. */
static inline bool append_eight_digits(const char *text, uint64_t *value)
{
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t digits = 0;
    memcpy(&digits, text, sizeof digits);
    digits = le64toh(digits) ^ '0' * each_byte;
    if ((digits | (digits + (0x7F - 9) * each_byte)) & 0x80 * each_byte) /* a byte is over 9 */
        return false;
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF; /* neighbours join, three times */
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    *value = *value * 100000000 + (uint32_t)(digits * 10000 + (digits >> 32));
    return true;
}

/* Appends the digits at `text` to `run`. */
static inline char *scan_digits(char *text, digit_run *run)
{
    while (run->significant == 0 && *text == '0')
        text++;
    const char *first = text;
    while (append_eight_digits(text, &run->value))
        text += 8;
    for (; *text >= '0' && *text <= '9'; text++)
        run->value = 10 * run->value + (uint64_t)(*text - '0');
    run->significant += (int)(text - first);
    return text;
}

char *wf_scan_integer(char *text, int64_t *value)
{
    bool negative = false;
    digit_run run = {0};
    char *first = scan_sign(text, &negative);
    char *end = scan_digits(first, &run);
    const bool fits = run.significant <= EXACT_DIGITS && run.value <= INT64_MAX;
    const int64_t magnitude = fits ? (int64_t)run.value : INT64_MAX;
    *value = negative ? -magnitude : magnitude;
    return end > first ? end : NULL;
}

/* run * 10^exponent in long double, several times as fast as strtod. Each of the four roundings
 * errs by at most 2^-64, so the true value lies between the two bounds, and rounds as they do if
 * they agree. False if strtod is needed. */
static bool scale_quickly(digit_run run, int64_t exponent, double *value)
{
    if (!has_wide_long_double || run.significant > EXACT_DIGITS || exponent < LEAST_EXPONENT ||
        exponent > DBL_MAX_10_EXP)
        return false;
    const unsigned steps = (unsigned)(exponent - LEAST_EXPONENT);
    const long double wide = (long double)run.value * (powers_of_ten[steps % EXACT_POWERS] *
                                                       coarse_powers[steps / EXACT_POWERS]);
    *value = (double)(wide * (1 - 0x1p-61L));
    return *value == (double)(wide * (1 + 0x1p-61L));
}

char *wf_scan_real(char *text, locale_t c_locale, double *value)
{
    bool negative = false;
    digit_run run = {0};
    char *first = scan_sign(text, &negative);
    char *point = scan_digits(first, &run);
    char *end = *point == '.' ? scan_digits(point + 1, &run) : point;
    const int64_t decimals = end > point ? end - point - 1 : 0;
    if (point == first && decimals == 0)
        return NULL;

    char *letter = end;
    int64_t exponent = 0;
    if (*letter == 'e' || *letter == 'E' || *letter == 'd' || *letter == 'D') {
        end = wf_scan_integer(letter + 1, &exponent);
        if (!end)
            return NULL;
        if (*letter == 'd' || *letter == 'D')
            *letter = 'E';
    }
    if (exponent < INT32_MIN || !scale_quickly(run, exponent - decimals, value))
        *value = strtod_l(first, NULL, c_locale);
    if (negative)
        *value = -*value;
    return end;
}
