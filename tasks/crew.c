#include "crew.h"

#include "gpu.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct wf_crew {
    pthread_mutex_t lock;
    pthread_cond_t done;
    atomic_int in_flight;
    bool is_awake;
} wf_crew;

/* A wake from sleep takes as long as many kernels, so a wait for a GPU lane polls this long. */
static const double polling_seconds = 2e-3;

static bool form_crew(weft_context *context, int lanes)
{
    wf_crew *crew = context->crew = wf_allocate(&context->failure, 1, sizeof *crew);
    if (!crew)
        return false;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->done, NULL);
    context->lanes = STARPU_MIN(lanes, (int)WF_MAX_LANES);
    return true;
}

bool wf_crew_hire(weft_context *context, int sharing_cores)
{
    wf_gpu_set gpus = WF_NO_GPU;
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        gpus |= (wf_gpu_set)1 << wf_gpu_device(context->gpu[lane]);
    const int lanes =
        wf_workers_attach((int)context->options.workers, sharing_cores, gpus, &context->failure);
    if (lanes > 0 && !form_crew(context, lanes))
        wf_workers_detach();
    context->host_threads = context->lanes;
    if (gpus && context->crew)
        context->host_threads =
            STARPU_MAX(1, STARPU_MIN(wf_workers_cores() / sharing_cores, (int)WF_MAX_LANES));
    return context->crew;
}

void wf_crew_hire_sibling(weft_context *sibling)
{
    form_crew(sibling, sibling->root->lanes);
}

void wf_crew_dismiss(weft_context *context)
{
    wf_crew_wait(context);
    wf_crew_rest(context);
    if (context == context->root)
        wf_workers_detach();
    pthread_cond_destroy(&context->crew->done);
    pthread_mutex_destroy(&context->crew->lock);
    free(context->crew);
    context->crew = NULL;
}

void wf_crew_wake(weft_context *context)
{
    if (!context->crew->is_awake)
        wf_workers_hold();
    context->crew->is_awake = true;
}

/* An application may pause its StarPU at any time, which would strand the tasks in flight. */
void wf_crew_rest(weft_context *context)
{
    if (!wf_workers_are_ours())
        wf_crew_wait(context);
    if (context->crew->is_awake)
        wf_workers_release();
    context->crew->is_awake = false;
}

int wf_crew_worker(const weft_context *context, int lane)
{
    return WF_HAS_GPU(context) ? wf_gpu_worker(wf_gpu_device(context->gpu[lane]))
                               : wf_cpu_worker(lane);
}

struct starpu_codelet wf_codelet_of(const char *name, starpu_cpu_func_t function)
{
    return (struct starpu_codelet){.name = name,
                                   .cpu_funcs = {function},
                                   .cuda_funcs = {function},
                                   .hip_funcs = {function},
                                   .nbuffers = STARPU_VARIABLE_NBUFFERS};
}

static void end_task(void *argument)
{
    wf_crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    if (--crew->in_flight == 0) {
        wf_workers_release();
        pthread_cond_signal(&crew->done);
    }
    pthread_mutex_unlock(&crew->lock);
}

void wf_crew_submit(weft_context *context, int lane, struct starpu_task *task)
{
    wf_crew *crew = context->crew;
    wf_crew_wake(context);
    task->execute_on_a_specific_worker = 1;
    task->workerid = (unsigned)wf_crew_worker(context, lane);
    task->callback_func = end_task;
    task->callback_arg = crew;

    pthread_mutex_lock(&crew->lock);
    if (crew->in_flight++ == 0)
        wf_workers_hold();
    pthread_mutex_unlock(&crew->lock);
    if (starpu_task_submit(task) != 0) {
        wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "StarPU refused a task of %s on lane %d",
                task->cl->name, lane);
        task->destroy = 0;
        starpu_task_destroy(task);
        end_task(crew);
    }
}

void wf_crew_wait(weft_context *context)
{
    wf_crew *crew = context->crew;
    if (WF_HAS_GPU(context))
        for (const double end = wf_seconds() + polling_seconds;
             crew->in_flight > 0 && wf_seconds() < end;)
            sched_yield();
    pthread_mutex_lock(&crew->lock);
    while (crew->in_flight > 0)
        pthread_cond_wait(&crew->done, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void wf_wait_for_streams(const weft_context *context)
{
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        wf_gpu_wait(context->gpu[lane]);
}

bool wf_wait(weft_context *context)
{
    wf_crew_wait(context);
    wf_wait_for_streams(context);
    return !wf_failed(context);
}

void wf_lane_copy(const weft_context *context, int lane, void *to, const void *from, size_t bytes)
{
    if (WF_HAS_GPU(context))
        wf_gpu_copy(context->gpu[lane], to, from, bytes);
    else
        memcpy(to, from, bytes);
}

/* ---- Gangs: one task per lane, which may wait for each other ---- */

typedef struct {
    void (*job)(void *argument, int lane);
    void *argument;
    int lane;
} gang_member;

static void run_member(void *buffers[], void *argument)
{
    (void)buffers;
    const gang_member *member = argument;
    member->job(member->argument, member->lane);
}

/* The members name no handles, or StarPU would run them one after another. Two gangs that reached
 * two workers in opposite orders would deadlock, so they are submitted under a lock. */
static void submit_gang(weft_context *context, gang_member *members)
{
    static pthread_mutex_t submitting = PTHREAD_MUTEX_INITIALIZER;
    static struct starpu_codelet codelet;
    wf_crew_wait(context);
    wf_crew_wake(context);
    pthread_mutex_lock(&submitting);
    if (!codelet.name)
        codelet = wf_codelet_of("gang", run_member);
    FOR_LANES (lane, context) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        task->cl_arg = &members[lane];
        wf_crew_submit(context, lane, task);
    }
    pthread_mutex_unlock(&submitting);
}

void wf_run_on_lanes(weft_context *context, void (*job)(void *argument, int lane), void *argument)
{
    gang_member members[WF_MAX_LANES];
    if (wf_failed(context))
        return;
    FOR_LANES (lane, context)
        members[lane] = (gang_member){job, argument, lane};
    submit_gang(context, members);
    wf_crew_wait(context);
}

static void sleep_until(void *done, int lane)
{
    (void)lane;
    while (sem_wait(done) != 0)
        continue; /* a signal woke it */
}

/* The first lane's worker sleeps meanwhile, and leaves its core to the calling thread. */
void wf_run_with_caller(weft_context *context, void (*job)(void *argument, int lane),
                        void *argument)
{
    sem_t done;
    sem_init(&done, 0, 0);
    gang_member members[WF_MAX_LANES] = {{sleep_until, &done, 0}};
    for (int lane = 1; lane < context->lanes; lane++)
        members[lane] = (gang_member){job, argument, lane};
    submit_gang(context, members);
    if (WF_HAS_GPU(context))
        wf_gpu_select(context->gpu[0]);
    job(argument, 0);
    sem_post(&done);
    wf_crew_wait(context);
    sem_destroy(&done);
}
