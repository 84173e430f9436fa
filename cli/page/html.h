/* The page's frame and its small parts. They print to memory, whose failure shows at the end. */
#pragma once

#include "report.h"

#include <stdio.h>

/* For markup and numbers. All other text goes through html_text. */
__attribute__((format(printf, 2, 3))) void html(FILE *page, const char *format, ...);

/* At most `length` bytes of `text`, escaped. */
void html_part(FILE *page, const char *text, size_t length);
void html_text(FILE *page, const char *text);

void html_begin(FILE *page, const char *title);
void html_end(FILE *page);

/* The parts of `text` between separators, if it has any. */
void html_list(FILE *page, const char *text, const char *separator);

void html_facts(FILE *page, cli_report *report);

/* A row of a table of class "bars". `share` is from 0 to 1. */
void html_bar(FILE *page, const char *label, double share, const char *value);
