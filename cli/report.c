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

const char *report_get_text(const cli_report *report, const char *key)
{
    const char *text = json_string_value(json_object_get(report, key));
    return text ? text : "";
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

const char *report_spell(const char *key, double amount, char text[REPORT_TEXT_SIZE])
{
    const unit_ladder *ladder = ladder_of(key);
    if (!ladder) {
        (void)snprintf(text, REPORT_TEXT_SIZE, "%.6g", amount);
        return text;
    }
    const char *const *unit = ladder->names;
    for (amount /= ladder->smallest; amount >= ladder->step && unit[1]; unit++)
        amount /= ladder->step;
    (void)snprintf(text, REPORT_TEXT_SIZE, "%.4g %s", amount, *unit);
    return text;
}

static const char *spell_value(const char *key, const json_t *value, char text[REPORT_TEXT_SIZE])
{
    if (json_is_null(value))
        return "-";
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_real(value) || ladder_of(key))
        return report_spell(key, json_number_value(value), text);
    (void)snprintf(text, REPORT_TEXT_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return text;
}

void report_visit(cli_report *report,
                  void (*visit)(void *data, const char *label, const char *value), void *data)
{
    for (void *item = json_object_iter(report); item; item = json_object_iter_next(report, item)) {
        const char *key = json_object_iter_key(item);
        const unit_ladder *ladder = ladder_of(key);
        char label[REPORT_TEXT_SIZE], text[REPORT_TEXT_SIZE];
        (void)snprintf(label, sizeof label, "%.*s",
                       (int)(strlen(key) - (ladder ? strlen(ladder->key_suffix) : 0)), key);
        for (char *c = strchr(label, '_'); c; c = strchr(c, '_'))
            *c = ' ';
        visit(data, label, spell_value(key, json_object_iter_value(item), text));
    }
}

static void print_line(void *unused, const char *label, const char *value)
{
    (void)unused;
    printf("%-*s %s\n", LABEL_WIDTH - 1, label, value);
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
    report_visit(report, print_line, NULL);
}
