/* A command's findings: named values, in order, printed as JSON or for people. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct json_t cli_report;

/* These complain if memory runs out; report_create then returns NULL. */
cli_report *report_create(void);
void report_destroy(cli_report *report);

void report_text(cli_report *report, const char *key, const char *value);
void report_flag(cli_report *report, const char *key, bool value);
void report_count(cli_report *report, const char *key, int64_t value);

/* A value that is not finite is reported as missing. */
void report_real(cli_report *report, const char *key, double value);

/* As the report holds it, in UTF-8; empty if it has none. */
const char *report_get_text(const cli_report *report, const char *key);

/* Makes `key` an empty list; report_append then adds reports to it, and takes them over. */
void report_list(cli_report *report, const char *key);
void report_append(cli_report *report, const char *key, cli_report *item);

enum { REPORT_TEXT_SIZE = 64 };

/* `amount` in a convenient unit, if `key` ends in _seconds or _bytes. Returns `text`. */
const char *report_spell(const char *key, double amount, char text[REPORT_TEXT_SIZE]);

/* Calls `visit` for each item, with its label and value as people read them. */
void report_visit(cli_report *report,
                  void (*visit)(void *data, const char *label, const char *value), void *data);

/* For people, a key that ends in _seconds or _bytes gets a convenient unit. Only JSON can
 * show lists. */
void report_print(cli_report *report, bool as_json);
