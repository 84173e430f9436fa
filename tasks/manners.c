#include "manners.h"

#include <fenv.h>
#include <stddef.h>

/* A thread's own faults must still reach the application's handlers, and so must a profiler. */
sigset_t wf_signals_block(void)
{
    static const int own[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    return previous;
}

void wf_signals_restore(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

wf_traps wf_traps_suspend(void)
{
    const int enabled = fegetexcept();
    if (enabled > 0)
        fedisableexcept(enabled);
    return (wf_traps){enabled > 0 ? enabled : 0, fetestexcept(FE_ALL_EXCEPT)};
}

/* A Fortran program lists the raised flags when it stops, and one with a trap would fire. */
void wf_traps_restore(wf_traps traps)
{
    const int unwanted = fetestexcept(FE_ALL_EXCEPT) & (~traps.raised | traps.enabled);
    if (unwanted)
        (void)feclearexcept(unwanted);
    if (traps.enabled)
        feenableexcept(traps.enabled);
}
