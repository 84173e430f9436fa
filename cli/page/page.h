/* The page of --report: one file of HTML, with no script and nothing to fetch. */
#pragma once

#include "history.h"
#include "outcome.h"
#include "survey.h"

/* Collective. It measures the solver's costs, and so spoils x. `advice` has a sentence a line. */
bool page_write(const cli_outcome *outcome, const cli_history *history, const cli_survey *survey,
                const char *advice, cli_report *report);
