/* The phase that the program is in: its time is added up, and a long one is shown on standard error
 * by a thread of the first rank. */
#pragma once

#include "request.h"

typedef enum {
    PHASE_START,
    PHASE_READING,
    PHASE_ASSEMBLY,
    PHASE_SET_UP,
    PHASE_SOLVE,
    PHASE_WRITING,
    PHASE_MEASURING,
    PHASE_COUNT
} cli_phase;

/* The context must last until the second. */
void progress_start(progress_choice choice);
void progress_stop(void);

/* Each phase ends the one before. `subject` must last until the next. */
void progress_begin(cli_phase phase, const char *subject);
void progress_read(const weft_context *context, const char *name);

/* Within PHASE_SOLVE. The residual and the goal are relative to b. */
void progress_iterate(int64_t iteration, double residual, double goal);

/* Clears the line for a message, and shows no more of this phase. */
void progress_hide(void);

/* What clears the line, if anything is on it. A signal's handler may call it. */
const char *progress_eraser(void);

/* Of the phase's latest turn, or for reading of all its turns. */
double progress_seconds(cli_phase phase);
