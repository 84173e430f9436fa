/* Why this system was not solved, and what to try, from its matrix, its options and its result. */
#pragma once

#include "outcome.h"
#include "survey.h"

enum { ADVICE_SIZE = 2048 };

/* Sentences, one a line, the likeliest first. `survey` may be NULL. */
void advise(const cli_outcome *outcome, const cli_survey *survey, char advice[ADVICE_SIZE]);
