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

int wf_traps_suspend(void)
{
    const int traps = fegetexcept();
    if (traps > 0)
        fedisableexcept(traps);
    return traps;
}

void wf_traps_restore(int traps)
{
    if (traps <= 0)
        return;
    (void)feclearexcept(traps); /* or one that is pending would fire */
    feenableexcept(traps);
}
