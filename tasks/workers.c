#include "workers.h"

#include <pthread.h>
#include <sched.h>
#include <starpu.h>

#ifdef STARPU_USE_HIP
#define GPU_WORKER STARPU_HIP_WORKER
#else
#define GPU_WORKER STARPU_CUDA_WORKER
#endif

static struct {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    wf_placement *placement;
    int contexts, holds;
    int lifted_pauses; /* Weft's own, or the application's */
    bool is_running;
    _Atomic bool is_ours;
    int cpu_workers; /* what our own StarPU was started with */
    wf_gpu_set gpus;
    int idle_hook, polling_hook;
    wf_handle *handles;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER};

static void unlist(wf_handle *handle)
{
    if (handle->previous)
        handle->previous->next = handle->next;
    else
        shared.handles = handle->next;
    if (handle->next)
        handle->next->previous = handle->previous;
    handle->registered = NULL;
}

/* An idle CPU worker shares its core with the submitting thread, and perhaps with busy workers. */
static unsigned yield_core(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

static bool start(int cpu_workers, wf_gpu_set gpus, wf_failure *failure)
{
    shared.is_ours = !starpu_is_initialized();
    if (!shared.is_ours)
        return shared.is_running = starpu_init(NULL) == 0; /* only counts one more user */
    shared.is_running = wf_start_starpu(shared.placement, cpu_workers, gpus, failure);
    if (shared.is_running) {
        shared.cpu_workers = cpu_workers;
        shared.gpus = gpus;
        shared.idle_hook = starpu_idle_hook_register(yield_core, NULL);
        /* GPU workers have no idle hook. A launcher often binds a rank to a single core. */
        const bool is_crowded = wf_placement_cores(shared.placement) <= __builtin_popcountll(gpus);
        shared.polling_hook = is_crowded ? starpu_progression_hook_register(yield_core, NULL) : -1;
        starpu_pause();
    }
    return shared.is_running;
}

static void stop(void)
{
    if (shared.is_ours) {
        starpu_idle_hook_deregister(shared.idle_hook);
        if (shared.polling_hook >= 0)
            starpu_progression_hook_deregister(shared.polling_hook);
        if (starpu_is_paused()) /* an application that joined it may have resumed it */
            starpu_resume();
    }
    while (shared.handles) {
        starpu_data_unregister_no_coherency(shared.handles->registered);
        unlist(shared.handles);
    }
    starpu_shutdown();
    shared.is_running = false;
}

/* StarPU cannot add a worker. Weft owns its memory and streams, so a restart loses nothing. */
static void restart_with(int cpu_workers, wf_gpu_set gpus, wf_failure *failure)
{
    while (shared.holds > 0)
        pthread_cond_wait(&shared.idle, &shared.lock);
    const int had_workers = shared.cpu_workers;
    const wf_gpu_set had_gpus = shared.gpus;
    stop();
    if (!start(cpu_workers > had_workers ? cpu_workers : had_workers, gpus | had_gpus, failure))
        start(had_workers, had_gpus, failure);
}

static void provide(int cpu_workers, wf_gpu_set gpus, wf_failure *failure)
{
    if (!shared.is_running)
        start(cpu_workers, gpus, failure);
    else if (shared.is_ours && (cpu_workers > shared.cpu_workers || (gpus & ~shared.gpus)))
        restart_with(cpu_workers, gpus, failure);
}

static int count_lanes(int cpu_workers, wf_gpu_set gpus, wf_failure *failure)
{
    for (wf_gpu_set rest = gpus; rest; rest &= rest - 1)
        if (wf_gpu_worker(__builtin_ctzll(rest)) < 0)
            return wf_fail(failure, WEFT_SYSTEM_FAILURE, "StarPU runs with no worker on GPU %d",
                           __builtin_ctzll(rest));
    if (gpus)
        return __builtin_popcountll(gpus);
    const int found = (int)starpu_cpu_worker_get_count();
    if (found == 0)
        wf_fail(failure, WEFT_SYSTEM_FAILURE, "StarPU runs with no CPU worker");
    return found < cpu_workers ? found : cpu_workers;
}

static void stop_if_unused(void)
{
    if (shared.contexts > 0)
        return;
    if (shared.is_running)
        stop();
    wf_placement_destroy(shared.placement);
    shared.placement = NULL;
}

int wf_workers_attach(int cpu_workers, int sharers, wf_gpu_set gpus, wf_failure *failure)
{
    if (!gpus && cpu_workers > STARPU_MAXCPUS)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "option workers cannot be %d: this StarPU was built for at most %d",
                       cpu_workers, STARPU_MAXCPUS);
    int lanes = 0;
    pthread_mutex_lock(&shared.lock);
    shared.contexts++;
    if (!shared.placement)
        shared.placement = wf_placement_create(failure);
    if (shared.placement) {
        const int cores = wf_placement_cores(shared.placement);
        if (gpus)
            cpu_workers = 0;
        else if (cpu_workers == 0)
            cpu_workers = STARPU_MAX(1, STARPU_MIN(cores / sharers, STARPU_MAXCPUS));
        provide(cpu_workers, gpus, failure);
    }
    if (failure->status == WEFT_OK)
        lanes = count_lanes(cpu_workers, gpus, failure);
    if (lanes == 0)
        shared.contexts--;
    stop_if_unused();
    pthread_mutex_unlock(&shared.lock);
    return lanes;
}

int wf_workers_cores(void)
{
    return wf_placement_cores(shared.placement);
}

void wf_workers_detach(void)
{
    pthread_mutex_lock(&shared.lock);
    shared.contexts--;
    stop_if_unused();
    pthread_mutex_unlock(&shared.lock);
}

bool wf_workers_are_ours(void)
{
    return shared.is_ours;
}

void wf_workers_hold(void)
{
    pthread_mutex_lock(&shared.lock);
    if (shared.holds++ == 0)
        for (; starpu_is_paused(); shared.lifted_pauses++)
            starpu_resume();
    pthread_mutex_unlock(&shared.lock);
}

void wf_workers_release(void)
{
    pthread_mutex_lock(&shared.lock);
    if (--shared.holds == 0) {
        for (; shared.lifted_pauses > 0; shared.lifted_pauses--)
            starpu_pause();
        pthread_cond_broadcast(&shared.idle);
    }
    pthread_mutex_unlock(&shared.lock);
}

int wf_cpu_worker(int lane)
{
    return starpu_worker_get_by_type(STARPU_CPU_WORKER, lane);
}

int wf_gpu_worker(int device)
{
    return starpu_worker_get_by_devid(GPU_WORKER, device);
}

void wf_workers_bind_memory(int lane, void *memory, size_t bytes)
{
    if (shared.is_ours)
        wf_placement_bind_memory(shared.placement, lane, memory, bytes);
}

struct _starpu_data_state *wf_handle_register(wf_handle *handle, int worker)
{
    if (!handle->registered) {
        starpu_variable_data_register(&handle->registered,
                                      (int)starpu_worker_get_memory_node((unsigned)worker),
                                      (uintptr_t)handle->memory, handle->bytes);
        /* An application may have changed the default. */
        starpu_data_set_sequential_consistency_flag(handle->registered, 1);
        pthread_mutex_lock(&shared.lock);
        handle->previous = NULL;
        handle->next = shared.handles;
        if (handle->next)
            handle->next->previous = handle;
        shared.handles = handle;
        pthread_mutex_unlock(&shared.lock);
    }
    return handle->registered;
}

void wf_handle_unregister(wf_handle *handle)
{
    if (!handle->registered)
        return;
    starpu_data_unregister_no_coherency(handle->registered);
    pthread_mutex_lock(&shared.lock);
    unlist(handle);
    pthread_mutex_unlock(&shared.lock);
}
