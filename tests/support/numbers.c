#include "numbers.h"

#include "harness.h"

#include <float.h>
#include <math.h>

const scalar_type scalar_types[TYPE_COUNT] = {
    {WEFT_DOUBLE, "double", sizeof(double), false, false, DBL_EPSILON, 1e-10},
    {WEFT_FLOAT, "float", sizeof(float), false, true, FLT_EPSILON, 1e-4},
    {WEFT_COMPLEX_DOUBLE, "complex-double", 2 * sizeof(double), true, false, DBL_EPSILON, 1e-10},
    {WEFT_COMPLEX_FLOAT, "complex-float", 2 * sizeof(float), true, true, FLT_EPSILON, 1e-4},
};

static uint64_t draws;

void for_each_type(weft_context *context, void (*check)(weft_context *, const scalar_type *))
{
    for (int i = 0; i < TYPE_COUNT; i++) {
        case_begin("%s", scalar_types[i].name);
        check(context, &scalar_types[i]);
        case_end();
    }
}

/* Unlike re + im * I, this keeps an infinite part out of the other. */
static number from_parts(long double re, long double im)
{
    const union {
        long double parts[2];
        number whole;
    } value = {{re, im}};
    return value.whole;
}

static void store_real(const scalar_type *type, void *array, int64_t i, long double value)
{
    if (type->is_float)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = (double)value;
}

static long double load_real(const scalar_type *type, const void *array, int64_t i)
{
    return type->is_float ? ((const float *)array)[i] : ((const double *)array)[i];
}

static long double round_real(const scalar_type *type, long double value)
{
    return type->is_float ? (float)value : (double)value;
}

number round_to(const scalar_type *type, number value)
{
    return from_parts(round_real(type, creall(value)),
                      type->is_complex ? round_real(type, cimagl(value)) : 0);
}

void *pack(const scalar_type *type, int64_t count, const number *values)
{
    void *packed = scratch(count, type->size);
    for (int64_t i = 0, part = 0; i < count; i++) {
        store_real(type, packed, part++, creall(values[i]));
        if (type->is_complex)
            store_real(type, packed, part++, cimagl(values[i]));
    }
    return packed;
}

number *unpack(const scalar_type *type, int64_t count, const void *packed)
{
    number *values = scratch(count, sizeof *values);
    for (int64_t i = 0, part = 0; i < count; i++) {
        const long double re = load_real(type, packed, part++);
        values[i] = from_parts(re, type->is_complex ? load_real(type, packed, part++) : 0);
    }
    return values;
}

number *constant_numbers(int64_t count, number value)
{
    number *values = scratch(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

number dot(int64_t count, const number *x, const number *y)
{
    number sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += conjl(x[i]) * y[i];
    return sum;
}

long double norm(int64_t count, const number *x)
{
    return sqrtl(creall(dot(count, x, x)));
}

/* SplitMix64's output function. */
static uint64_t hash(uint64_t key)
{
    uint64_t bits = (key + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

double hash_to_unit(uint64_t key)
{
    return (double)(hash(key) >> 11) * 0x1p-52 - 1;
}

void random_restart(void)
{
    draws = 0;
}

int64_t random_below(int64_t limit)
{
    return (int64_t)(hash(draws++) % (uint64_t)limit);
}

number random_number(void)
{
    const double re = hash_to_unit(draws++);
    return from_parts(re, hash_to_unit(draws++));
}

number *random_numbers(const scalar_type *type, int64_t count)
{
    number *values = scratch(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = round_to(type, random_number());
    return values;
}
