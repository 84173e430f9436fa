#include "harness.h"

#include "configurations.h"
#include "numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 8, NAME_SIZE = 200 };

typedef struct deferred {
    void (*release)(void *);
    void *object;
    struct deferred *older;
} deferred;

static struct {
    char name[NAME_SIZE];
    deferred *newest;
} cases[MAX_DEPTH];
static int depth;

int harness_set_up(void **state)
{
    (void)state;
    random_restart();
    case_begin("%s", configuration_options());
    return unsetenv("WEFT_OPTIONS");
}

int harness_tear_down(void **state)
{
    (void)state;
    while (depth > 0)
        case_end();
    return 0;
}

void case_begin(const char *format, ...)
{
    expect(depth < MAX_DEPTH, "cases nest too deeply");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cases[depth++].name, NAME_SIZE, format, arguments);
    va_end(arguments);
}

void case_end(void)
{
    deferred **newest = &cases[--depth].newest;
    while (*newest) {
        deferred *entry = *newest;
        *newest = entry->older;
        entry->release(entry->object);
        free(entry);
    }
}

void defer(void (*release)(void *), void *object)
{
    deferred *entry = malloc(sizeof *entry);
    expect(entry, "out of memory");
    *entry = (deferred){release, object, cases[depth - 1].newest};
    cases[depth - 1].newest = entry;
}

void *scratch(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    expect(memory, "out of memory");
    defer(free, memory);
    return memory;
}

char *text(const char *format, ...)
{
    char *result = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    expect(length >= 0, "out of memory");
    defer(free, result);
    return result;
}

void fail_case(const char *file, int line, const char *format, ...)
{
    print_error("%s:%d: ", file, line);
    for (int i = 0; i < depth; i++)
        if (*cases[i].name)
            print_error("[%s] ", cases[i].name);
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    fail();
    abort(); /* not reached: fail() jumps back into cmocka */
}

void check_status(weft_status got, weft_status wanted, const char *call, const char *file, int line)
{
    if (got != wanted)
        fail_case(file, line, "%s gave status %d, not %d: %s", call, got, wanted,
                  got == WEFT_OK ? "it succeeded" : weft_error_message());
}

void check_mention(const char *message, const char *word, const char *file, int line)
{
    if (!strstr(message, word))
        fail_case(file, line, "\"%s\" is missing from \"%s\"", word, message);
}
