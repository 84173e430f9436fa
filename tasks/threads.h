/* Short-lived threads for work on the host, which a context on a GPU has no workers for. */
#pragma once

#include "context.h"

/* Runs `job` once for each of at most WF_MAX_LANES parts. The caller does the first part, and any
 * whose thread cannot start, so no part may wait for another to begin. */
void wf_run_on_threads(int parts, void (*job)(void *argument, int part), void *argument);
