#include "threads.h"

#include "manners.h"

#include <pthread.h>

typedef struct {
    void (*job)(void *argument, int part);
    void *argument;
    int part;
    bool has_started;
    pthread_t thread;
} helper;

static void *help(void *argument)
{
    const helper *self = argument;
    self->job(self->argument, self->part);
    return NULL;
}

void wf_run_on_threads(int parts, void (*job)(void *argument, int part), void *argument)
{
    helper helpers[WF_MAX_LANES];
    const sigset_t callers_signals = wf_signals_block();
    for (int part = 0; part < parts; part++) {
        helper *next = &helpers[part];
        *next = (helper){.job = job, .argument = argument, .part = part};
        next->has_started = part > 0 && pthread_create(&next->thread, NULL, help, next) == 0;
    }
    wf_signals_restore(&callers_signals);
    for (int part = 0; part < parts; part++)
        if (helpers[part].has_started)
            pthread_join(helpers[part].thread, NULL);
        else
            job(argument, part);
}
