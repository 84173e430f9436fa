/* A solve's residuals, thinned out evenly so that any number of iterations fits. */
#pragma once

#include <weft/weft_loop.h>

enum { HISTORY_POINTS = 2048 };

/* It starts as zeros. */
typedef struct {
    int count, halvings;             /* point k is of iteration k << halvings */
    double residual[HISTORY_POINTS]; /* relative to b */
} cli_history;

/* A solver's monitor. */
void history_note(void *history, const weft_progress *progress);
