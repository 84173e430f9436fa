/* Values of every type in host memory, seen as complex doubles. */
#pragma once

#include <weft/weft.h>

#include <stddef.h>

/* Zeroed memory, for free(). These end the program if there is none, so only the self-test,
 * which has no other ranks to wait for, uses them. */
void *allocate(int64_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *allocate_text(const char *format, ...);

bool type_is_complex(weft_type type);
bool type_is_single(weft_type type);

/* Room for `count` values of any type, for free(). */
void *allocate_values(int64_t count);

/* Element `i` of an array of `type`. A real type drops the imaginary part. */
void store_value(weft_type type, void *values, int64_t i, weft_complex value);
weft_complex load_value(weft_type type, const void *values, int64_t i);
