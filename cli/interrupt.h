/* SIGINT, SIGTERM and SIGUSR1. They end the program at once, until it has something to save. */
#pragma once

#include <stdbool.h>

void interrupt_start(void);

/* From now on a signal is only noted; but a second SIGINT, from a user who will not wait, still
 * ends the program. */
void interrupt_defer(void);

/* To this rank. */
bool interrupt_has_come(void);

/* Collective. Such as "SIGTERM", of a signal that came to any rank. */
const char *interrupt_name(void);
