/* One wide number type that holds the values of all four of Weft's, and seeded random numbers. */
#pragma once

#include <weft/weft.h>

#include <complex.h>
#include <stddef.h>

typedef long double complex number;

typedef struct {
    weft_type type;
    const char *name;
    size_t size;
    bool is_complex, is_float;
    double epsilon;
    double rtol; /* a tolerance that a well-conditioned system reaches with ease */
} scalar_type;

/* Indexed by weft_type. */
enum { TYPE_COUNT = 4 };
extern const scalar_type scalar_types[TYPE_COUNT];

/* Runs `check` on each type, as a case of its own. */
void for_each_type(weft_context *context, void (*check)(weft_context *, const scalar_type *));

/* The nearest value of `type`; a real type drops the imaginary part. */
number round_to(const scalar_type *type, number value);

/* Convert between numbers and an array of `type`. The results last as long as the case. */
void *pack(const scalar_type *type, int64_t count, const number *values);
number *unpack(const scalar_type *type, int64_t count, const void *packed);

number *constant_numbers(int64_t count, number value);
number dot(int64_t count, const number *x, const number *y); /* conjugates x */
long double norm(int64_t count, const number *x);

/* A value in [-1, 1) that depends on `key` alone and uses every bit of a double. */
double hash_to_unit(uint64_t key);

void random_restart(void);
int64_t random_below(int64_t limit);
number random_number(void); /* both parts in [-1, 1) */
number *random_numbers(const scalar_type *type, int64_t count);
