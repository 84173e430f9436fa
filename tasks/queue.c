#include "queue.h"

#include "manners.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct wf_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    wf_job *first, **end;
    int64_t submitted, finished;
    bool is_closing;
} wf_queue;

static _Thread_local bool is_in_job;

/* Holds the lock before and after, but not while the job runs. */
static void run_first(weft_context *context)
{
    wf_queue *queue = context->queue;
    wf_job *job = queue->first;
    queue->first = job->next;
    if (!queue->first)
        queue->end = &queue->first;
    pthread_mutex_unlock(&queue->lock);
    is_in_job = true;
    job->run(job);
    is_in_job = false;
    context->root->jobs--;
    pthread_mutex_lock(&queue->lock);
    queue->finished++;
    pthread_cond_broadcast(&queue->changed);
}

static void *serve(void *argument)
{
    weft_context *context = argument;
    wf_queue *queue = context->queue;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_closing)
        if (queue->first)
            run_first(context);
        else
            pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void discard(weft_context *context)
{
    pthread_cond_destroy(&context->queue->changed);
    pthread_mutex_destroy(&context->queue->lock);
    free(context->queue);
    context->queue = NULL;
}

static bool start_thread(weft_context *context)
{
    const sigset_t mask = wf_signals_block();
    const bool has_started = pthread_create(&context->queue->thread, NULL, serve, context) == 0;
    wf_signals_restore(&mask);
    return has_started;
}

bool wf_queue_open(weft_context *context, wf_failure *failure)
{
    if (context->queue)
        return true;
    wf_queue *queue = context->queue = wf_allocate(failure, 1, sizeof *queue);
    if (!queue)
        return false;
    queue->end = &queue->first;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    if (context->avoids_threads || start_thread(context))
        return true;
    discard(context);
    return wf_fail(failure, WEFT_SYSTEM_FAILURE, "the system allows no more threads");
}

void wf_queue_close(weft_context *context)
{
    wf_queue *queue = context->queue;
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->is_closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    if (!context->avoids_threads)
        pthread_join(queue->thread, NULL);
    discard(context);
}

int64_t wf_queue_next_turn(const weft_context *context)
{
    return context->queue->submitted + 1;
}

void wf_queue_submit(weft_context *context, wf_job *job)
{
    wf_queue *queue = context->queue;
    context->root->jobs++;
    job->next = NULL;
    pthread_mutex_lock(&queue->lock);
    *queue->end = job;
    queue->end = &job->next;
    queue->submitted++;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void wf_queue_await(weft_context *context, int64_t turn)
{
    if (turn == 0)
        return;
    wf_queue *queue = context->queue;
    pthread_mutex_lock(&queue->lock);
    while (queue->finished < turn)
        if (context->avoids_threads)
            run_first(context);
        else
            pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

bool wf_queue_test(weft_context *context, int64_t turn)
{
    wf_queue *queue = context->queue;
    pthread_mutex_lock(&queue->lock);
    if (queue->finished < turn && context->avoids_threads)
        run_first(context);
    const bool is_over = queue->finished >= turn;
    pthread_mutex_unlock(&queue->lock);
    return is_over;
}

void wf_queue_drain(weft_context *context)
{
    if (!is_in_job && context->queue)
        wf_queue_await(context, context->queue->submitted);
}

bool wf_queue_is_idle(weft_context *context)
{
    wf_queue *queue = context->queue;
    if (!queue)
        return true;
    pthread_mutex_lock(&queue->lock);
    const bool is_idle = queue->finished == queue->submitted;
    pthread_mutex_unlock(&queue->lock);
    return is_idle;
}

bool wf_is_in_job(void)
{
    return is_in_job;
}

bool wf_shares_workers(const weft_context *context)
{
    return !context->avoids_threads && context->root->jobs > 0;
}
