#include "host_values.h"

#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *require_memory(void *memory)
{
    if (!memory) {
        complain(STATUS_MACHINE_FAILURE, "out of memory");
        exit(STATUS_MACHINE_FAILURE);
    }
    return memory;
}

void *allocate(int64_t count, size_t size)
{
    return require_memory(calloc(count > 0 ? (size_t)count : 1, size));
}

char *allocate_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require_memory(length < 0 ? NULL : text);
}

bool type_is_complex(weft_type type)
{
    return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT;
}

bool type_is_single(weft_type type)
{
    return type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT;
}

void *allocate_values(int64_t count)
{
    return allocate(count, sizeof(weft_complex));
}

static void store_part(weft_type type, void *parts, int64_t i, double part)
{
    if (type_is_single(type))
        ((float *)parts)[i] = (float)part;
    else
        ((double *)parts)[i] = part;
}

static double load_part(weft_type type, const void *parts, int64_t i)
{
    return type_is_single(type) ? ((const float *)parts)[i] : ((const double *)parts)[i];
}

void store_value(weft_type type, void *values, int64_t i, weft_complex value)
{
    if (type_is_complex(type)) {
        store_part(type, values, 2 * i, value.re);
        store_part(type, values, 2 * i + 1, value.im);
    } else {
        store_part(type, values, i, value.re);
    }
}

weft_complex load_value(weft_type type, const void *values, int64_t i)
{
    if (type_is_complex(type))
        return (weft_complex){load_part(type, values, 2 * i), load_part(type, values, 2 * i + 1)};
    return (weft_complex){load_part(type, values, i), 0};
}
