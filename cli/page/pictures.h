/* The page's two pictures, as SVG. */
#pragma once

#include "history.h"
#include "survey.h"

#include <stdio.h>

/* The residual by iteration, with the goal and the true residual at the end. */
void draw_convergence(FILE *page, const cli_history *history, const weft_result *result,
                      double goal);

void draw_pattern(FILE *page, const cli_survey *survey);
