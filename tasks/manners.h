/* Settings of the application's threads that Weft must neither suffer from nor disturb. */
#pragma once

#include <signal.h>

/* Threads that are started between these two calls take no signal that is sent to the process, as
 * the application may want to wait for it. */
sigset_t wf_signals_block(void);
void wf_signals_restore(const sigset_t *mask);

/* Weft computes with NaN and infinity on purpose, so the calling thread's floating-point traps are
 * off between these two, and the flags raised meanwhile are lowered. Threads that it starts have no
 * traps. */
typedef struct {
    int enabled, raised;
} wf_traps;
wf_traps wf_traps_suspend(void);
void wf_traps_restore(wf_traps traps);
