#include "report.h"

#include "status.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 18 };

/* A ladder of units, each `step` times the one before. */
typedef struct {
    const char *key_suffix;
    double smallest, step;
    const char *names[5]; /* ends with NULL */
} unit_ladder;

static const unit_ladder ladders[] = {
    {"_seconds", 1e-6, 1000, {"us", "ms", "s"}},
    {"_bytes", 1, 1024, {"B", "KiB", "MiB", "GiB"}},
};

cli_report *report_create(void)
{
    cli_report *report = json_object();
    if (!report)
        complain(STATUS_MACHINE_FAILURE, "out of memory");
    return report;
}

void report_destroy(cli_report *report)
{
    json_decref(report);
}

static void add(cli_report *report, const char *key, json_t *value)
{
    if (json_object_set_new(report, key, value) != 0)
        complain(STATUS_MACHINE_FAILURE, "out of memory");
}

/* `text` with '?' for each byte outside ASCII. */
static json_t *ascii_string(const char *text)
{
    char *copy = strdup(text);
    for (char *c = copy; c && *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void report_text(cli_report *report, const char *key, const char *value)
{
    /* JSON is UTF-8, which a file's name need not be. */
    json_t *string = json_string(value);
    add(report, key, string ? string : ascii_string(value));
}

void report_flag(cli_report *report, const char *key, bool value)
{
    add(report, key, json_boolean(value));
}

void report_count(cli_report *report, const char *key, int64_t value)
{
    add(report, key, json_integer(value));
}

void report_real(cli_report *report, const char *key, double value)
{
    add(report, key, isfinite(value) ? json_real(value) : json_null());
}

void report_list(cli_report *report, const char *key)
{
    add(report, key, json_array());
}

void report_append(cli_report *report, const char *key, cli_report *item)
{
    if (json_array_append_new(json_object_get(report, key), item) != 0)
        complain(STATUS_MACHINE_FAILURE, "out of memory");
}

static const unit_ladder *ladder_of(const char *key)
{
    const char *suffix = strrchr(key, '_');
    for (size_t i = 0; suffix && i < sizeof ladders / sizeof *ladders; i++)
        if (strcmp(suffix, ladders[i].key_suffix) == 0)
            return &ladders[i];
    return NULL;
}

static void print_quantity(double value, const unit_ladder *ladder)
{
    const char *const *unit = ladder->names;
    double amount = value / ladder->smallest;
    for (; amount >= ladder->step && unit[1]; unit++)
        amount /= ladder->step;
    printf("%.4g %s\n", amount, *unit);
}

static void print_line(const char *key, const json_t *value)
{
    const unit_ladder *ladder = ladder_of(key);
    const int label_length = (int)(strlen(key) - (ladder ? strlen(ladder->key_suffix) : 0));
    for (int i = 0; i < label_length; i++)
        putchar(key[i] == '_' ? ' ' : key[i]);
    printf("%*s", LABEL_WIDTH - label_length, "");

    if (json_is_null(value))
        puts("-");
    else if (ladder)
        print_quantity(json_number_value(value), ladder);
    else if (json_is_boolean(value))
        puts(json_is_true(value) ? "yes" : "no");
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g\n", json_real_value(value));
    else
        puts(json_string_value(value));
}

void report_print(cli_report *report, bool as_json)
{
    if (as_json) {
        /* A failed write shows later, when standard output is flushed. */
        if (json_dumpf(report, stdout, JSON_INDENT(2)) != 0 && !ferror(stdout))
            complain(STATUS_MACHINE_FAILURE, "out of memory");
        putchar('\n');
        return;
    }
    for (void *item = json_object_iter(report); item; item = json_object_iter_next(report, item))
        print_line(json_object_iter_key(item), json_object_iter_value(item));
}
