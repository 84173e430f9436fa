#include "options.h"

#include "option_table.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"
#define SEPARATOR ", "

bool weft_option_describe(int index, weft_option_info *info)
{
    if (index < 0 || index >= OPTION_COUNT || !info)
        return false;
    *info = table[index].info;
    return true;
}

bool wf_chose(const char *choice, const char *word)
{
    const size_t length = strcspn(choice, SEPARATOR);
    return length == strlen(word) && strncasecmp(choice, word, length) == 0;
}

static bool parse_choice(const char *values, const char *text, const char **choice)
{
    for (const char *rest = values; *rest; rest += strspn(rest, SEPARATOR)) {
        if (wf_chose(rest, text)) {
            *choice = rest;
            return true;
        }
        rest += strcspn(rest, SEPARATOR);
    }
    return false;
}

/* Returns what follows the number, or NULL. The caller's locale may write numbers with a comma. */
static const char *parse_number(const char *text, double *number)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end = NULL;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && isfinite(*number) && *number >= 0 ? end : NULL;
}

static bool parse_tolerance(const char *text, double *tolerance)
{
    const char *rest = parse_number(text, tolerance);
    return rest && !*rest;
}

/* As in GNU's tools, K and KiB are 1024, and KB is 1000. Returns 0 for an unknown unit. */
static double bytes_in(const char *unit)
{
    static const char prefixes[] = "KkMmGgTt";
    if (!*unit || strcasecmp(unit, "B") == 0)
        return 1;
    const char *prefix = strchr(prefixes, *unit), *rest = unit + 1;
    const bool is_binary = !*rest || strcasecmp(rest, "iB") == 0;
    if (!prefix || (!is_binary && strcasecmp(rest, "B") != 0))
        return 0;
    const long power = (prefix - prefixes) / 2 + 1;
    return pow(is_binary ? 1024 : 1000, (double)power);
}

static bool parse_bytes(const char *text, int64_t *bytes)
{
    double number = 0;
    const char *unit = parse_number(text, &number);
    number = unit ? round(number * bytes_in(unit)) : 0;
    *bytes = number < 0x1p63 ? (int64_t)number : 0;
    return *bytes > 0 || wf_chose("none", text);
}

static bool parse_count(const char *text, const option *row, int64_t *count)
{
    char *end = NULL;
    const char *word = NULL;
    if ((wf_chose("auto", text) || wf_chose("all", text)) &&
        parse_choice(row->info.values, text, &word)) {
        *count = wf_chose("all", text) ? WF_ALL : 0;
        return true;
    }
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *count >= (row->kind == LEVEL ? 0 : 1) &&
           *count <= row->most;
}

static bool parse_devices(const char *text, wf_device_list *list)
{
    enum { MOST_DEVICE = 63 };
    uint64_t seen = 0;
    list->count = 0;
    if (wf_chose("auto", text))
        return true;
    for (char *end = NULL; list->count < WF_MAX_GPUS; text = end + 1) {
        const long number = strtol(text, &end, 10);
        if (end == text || number < 0 || number > MOST_DEVICE || (seen >> number & 1))
            return false;
        seen |= (uint64_t)1 << number;
        list->number[list->count++] = (int)number;
        if (*end != ',')
            return !*end;
    }
    return false;
}

static bool parse_value(wf_options *options, const option *row, const char *text)
{
    void *field = (char *)options + row->offset;
    switch (row->kind) {
    case CHOICE:
        return parse_choice(row->info.values, text, field);
    case COUNT:
    case LEVEL:
        return parse_count(text, row, field);
    case BYTES:
        return parse_bytes(text, field);
    case PATH:
        return *text && snprintf(field, WF_PATH_SIZE, "%s", wf_chose("none", text) ? "" : text) <
                            WF_PATH_SIZE;
    case DEVICES:
        return parse_devices(text, field);
    default:
        if (wf_chose("auto", text) && wf_chose(row->info.values, "auto")) {
            *(double *)field = -1;
            return true;
        }
        return parse_tolerance(text, field);
    }
}

int64_t wf_options_fingerprint(const wf_options *options)
{
    uint64_t hash = 0;
    for (const option *row = table; row < table + OPTION_COUNT; row++) {
        uint64_t bits = 0; /* a solver's options are all 8 bytes wide */
        if (row->scope != CONTEXT)
            memcpy(&bits, (const char *)options + row->offset, sizeof bits);
        if (row->scope != CONTEXT && row->kind == CHOICE)
            bits -= (uintptr_t)row->info.values;
        hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15U;
    }
    return (int64_t)hash;
}

bool wf_options_share_set_up(const wf_options *a, const wf_options *b)
{
    for (const option *row = table; row < table + OPTION_COUNT; row++)
        if (row->scope == SOLVER && memcmp((const char *)a + row->offset,
                                           (const char *)b + row->offset, sizeof(uint64_t)) != 0)
            return false;
    return true;
}

/* With digits enough to read back as it, and a point whatever the locale has. */
static void spell_number(double number, char value[WEFT_WORD_SIZE])
{
    char local[WEFT_WORD_SIZE];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(local, sizeof local, "%.*g", digits, number);
        if (strtod(local, NULL) == number)
            break;
    }
    const int whole = (int)strspn(local, "0123456789");
    const int point = (int)strcspn(local + whole, "0123456789e");
    (void)snprintf(value, WEFT_WORD_SIZE, "%.*s%s%.24s", whole, local, point ? "." : "",
                   local + whole + point);
}

static void spell(const wf_options *options, const option *row, char value[WEFT_WORD_SIZE])
{
    const void *field = (const char *)options + row->offset;
    if (row->kind == CHOICE) {
        const char *choice = *(const char *const *)field;
        (void)snprintf(value, WEFT_WORD_SIZE, "%.*s", (int)strcspn(choice, SEPARATOR), choice);
    } else if (row->kind == TOLERANCE && *(const double *)field >= 0) {
        spell_number(*(const double *)field, value);
    } else if (row->kind == LEVEL || (row->kind == COUNT && *(const int64_t *)field > 0)) {
        (void)snprintf(value, WEFT_WORD_SIZE, "%lld", (long long)*(const int64_t *)field);
    } else {
        (void)snprintf(value, WEFT_WORD_SIZE, "auto");
    }
}

bool wf_options_spell(const wf_options *options, const char *key, char value[WEFT_WORD_SIZE])
{
    for (const option *row = table; row < table + OPTION_COUNT; row++)
        if (row->scope != CONTEXT && strcasecmp(row->info.key, key) == 0) {
            spell(options, row, value);
            return true;
        }
    return false;
}

void wf_options_list_changes(const wf_options *options,
                             void (*visit)(void *data, const char *key, const char *value),
                             void *data)
{
    wf_options defaults = *options;
    for (const option *row = table; row < table + OPTION_COUNT; row++) {
        if (row->scope == CONTEXT || row->offset == FIELD(dump_solves))
            continue;
        char value[WEFT_WORD_SIZE], usual[WEFT_WORD_SIZE];
        parse_value(&defaults, row, row->info.default_value);
        spell(options, row, value);
        spell(&defaults, row, usual);
        if (strcmp(value, usual) != 0)
            visit(data, row->info.key, value);
    }
}

static bool refuse_key(const char *key, const char *origin, wf_failure *failure)
{
    char keys[WF_MESSAGE_SIZE / 2];
    int length = 0;
    for (int i = 0; i < OPTION_COUNT; i++)
        length += snprintf(keys + length, sizeof keys - (size_t)length, "%s%s", i ? SEPARATOR : "",
                           table[i].info.key);
    return wf_fail(failure, WEFT_BAD_ARGUMENT, "%sunknown option '%.80s'; the options are %s",
                   origin, key, keys);
}

/* Notes the value of a "key=value" word under its key. */
static bool note_word(const char **values, char *word, option_scope scope, const char *origin,
                      wf_failure *failure)
{
    char *value = strchr(word, '=');
    if (!value)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "%soption '%.80s' is not of the form key=value",
                       origin, word);
    *value++ = '\0';
    int i = 0;
    while (i < OPTION_COUNT && strcasecmp(table[i].info.key, word) != 0)
        i++;
    if (i == OPTION_COUNT)
        return refuse_key(word, origin, failure);
    if (table[i].scope == CONTEXT && scope == SOLVER)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "option %s belongs to the context, not a solver",
                       word);
    values[i] = value;
    return true;
}

/* Of a key that is given twice, only the last value counts. */
static bool parse(wf_options *options, const char *text, option_scope scope, const char *origin,
                  wf_failure *failure)
{
    if (!text)
        return true;
    const size_t size = strlen(text) + 1;
    char *words = wf_allocate(failure, (int64_t)size, 1), *rest = NULL;
    if (!words)
        return false;
    memcpy(words, text, size);
    const char *values[OPTION_COUNT] = {NULL};
    char *word = strtok_r(words, SPACE, &rest);
    while (word && note_word(values, word, scope, origin, failure))
        word = strtok_r(NULL, SPACE, &rest);

    bool parsed = !word;
    for (int i = 0; parsed && i < OPTION_COUNT; i++)
        if (values[i] && !parse_value(options, &table[i], values[i]))
            parsed = wf_fail(failure, WEFT_BAD_ARGUMENT,
                             "%soption %s cannot be '%.80s'; valid values: %s", origin,
                             table[i].info.key, values[i], table[i].info.values);
    free(words);
    return parsed;
}

bool wf_options_for_context(wf_options *options, const char *text, wf_failure *failure)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        parse_value(options, &table[i], table[i].info.default_value);
    return parse(options, getenv("WEFT_OPTIONS"), CONTEXT, "WEFT_OPTIONS: ", failure) &&
           parse(options, text, CONTEXT, "", failure);
}

bool wf_options_for_solver(wf_options *options, const char *text, wf_failure *failure)
{
    return parse(options, text, SOLVER, "", failure);
}
