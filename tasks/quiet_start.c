#include "quiet_start.h"

#include "gpu.h"
#include "machine_files.h"
#include "manners.h"

#include <starpu.h>
#include <stdlib.h>
#include <string.h>

#if defined(STARPU_USE_CUDA)
enum { GPU_LIMIT = STARPU_MAXCUDADEVS };
#elif defined(STARPU_USE_HIP)
enum { GPU_LIMIT = STARPU_MAXHIPDEVS };
#else
enum { GPU_LIMIT = 0 };
#endif

/* An environment variable and a value for it; NULL stands for unset. */
typedef struct {
    const char *name, *value;
} setting;

static bool apply(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

/* Applies a setting, and gives back a copy of the value that it replaced. */
static bool override(setting change, char **previous)
{
    const char *value = getenv(change.name);
    *previous = value ? strdup(value) : NULL;
    if ((!value || *previous) && apply(change.name, change.value))
        return true;
    free(*previous);
    return false;
}

static void configure(struct starpu_conf *conf, int cpu_workers, wf_gpu_set gpus)
{
    starpu_conf_init(conf);
    starpu_conf_noworker(conf);
    conf->precedence_over_environment_variables = 1;
    conf->catch_signals = 0;
    conf->calibrate = conf->bus_calibrate = 0;
    conf->sched_policy_name = "eager"; /* needs no model of the machine or of the tasks */
    conf->ncpus = cpu_workers;
    conf->reserve_ncpus = 0;
    /* StarPU binds nothing, but would still list the cores in an array that may be too short. */
    conf->use_explicit_workers_bindid = 1;
    for (; gpus; gpus &= gpus - 1) {
#ifdef STARPU_USE_CUDA
        conf->use_explicit_workers_cuda_gpuid = 1;
        conf->workers_cuda_gpuid[conf->ncuda++] = (unsigned)__builtin_ctzll(gpus);
#else
        conf->use_explicit_workers_hip_gpuid = 1;
        conf->workers_hip_gpuid[conf->nhip++] = (unsigned)__builtin_ctzll(gpus);
#endif
    }
}

/* Runs on every worker. StarPU's own binding ignores a mask that has gaps, and cannot give
 * a worker a set of cores. */
static void bind_worker(void *placement)
{
    const int worker = starpu_worker_get_id();
    const int device = starpu_worker_get_devid(worker);
    if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER) {
        wf_placement_bind_cpu_worker(placement, device, (int)starpu_cpu_worker_get_count());
        return;
    }
    char pci_address[32] = "";
#ifdef WF_GPU
    wf_gpu_address(device, pci_address, sizeof pci_address);
#endif
    wf_placement_bind_near_device(placement, pci_address);
}

static bool start_workers(const wf_placement *placement, int cpu_workers, wf_gpu_set gpus,
                          wf_failure *failure)
{
    struct starpu_conf conf;
    configure(&conf, cpu_workers, gpus);
    const sigset_t mask = wf_signals_block();
    const int status = starpu_init(&conf);
    wf_signals_restore(&mask);
    if (status != 0)
        return wf_fail(failure, WEFT_SYSTEM_FAILURE, "StarPU did not start: %s", strerror(-status));
    const int wanted = cpu_workers + __builtin_popcountll(gpus);
    if ((int)starpu_worker_get_count() != wanted) {
        starpu_shutdown();
        return wf_fail(failure, WEFT_SYSTEM_FAILURE, "StarPU did not start all %d workers", wanted);
    }
    starpu_execute_on_each_worker(bind_worker, (void *)placement,
                                  STARPU_CPU | STARPU_CUDA | STARPU_HIP);
    return true;
}

/* These settings exist only in the environment, or win from there over starpu_conf. */
static bool start_in_own_environment(const wf_machine_files *files, const wf_placement *placement,
                                     int cpu_workers, wf_gpu_set gpus, wf_failure *failure)
{
    const setting settings[] = {
        {"STARPU_SILENT", "1"},
        {"STARPU_WORKERS_NOBIND", "1"},
        {"STARPU_PERF_MODEL_DIR", files->directory},
        {"STARPU_HWLOC_INPUT", files->topology},
        {"STARPU_HOSTNAME", WF_MACHINE_NAME},
        {"STARPU_MPI_HOSTNAMES", NULL},
        {"STARPU_PERF_MODEL_PATH", NULL},
        {"STARPU_SCHED", NULL},
        {"STARPU_USE_NUMA", NULL},
        {"STARPU_OPENCL_ON_CPUS", NULL},
        {"STARPU_OPENCL_ONLY_ON_CPUS", NULL},
        {"STARPU_MAIN_THREAD_BIND", NULL},
        {"STARPU_WORKERS_CUDAID", NULL},
        {"STARPU_WORKERS_HIPID", NULL},
        {"STARPU_NWORKER_PER_CUDA", NULL},
        {"STARPU_NWORKER_PER_HIP", NULL},
        {"STARPU_CUDA_THREAD_PER_DEV", NULL},
        {"STARPU_HIP_THREAD_PER_DEV", NULL},
    };
    enum { SETTINGS = sizeof settings / sizeof *settings };

    char *previous[SETTINGS];
    int applied = 0;
    while (applied < SETTINGS && override(settings[applied], &previous[applied]))
        applied++;
    const bool started = applied == SETTINGS ? start_workers(placement, cpu_workers, gpus, failure)
                                             : wf_fail(failure, WEFT_OUT_OF_MEMORY,
                                                       "out of host memory for the environment");
    for (int i = 0; i < applied; i++) {
        (void)apply(settings[i].name, previous[i]);
        free(previous[i]);
    }
    return started;
}

bool wf_start_starpu(const wf_placement *placement, int cpu_workers, wf_gpu_set gpus,
                     wf_failure *failure)
{
    if (starpu_is_initialized()) /* this only adds a reference */
        return starpu_init(NULL) == 0 ||
               wf_fail(failure, WEFT_SYSTEM_FAILURE, "cannot join the running StarPU");
    if (cpu_workers > STARPU_MAXCPUS)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "%d CPU workers were asked for, but StarPU was built for at most %d",
                       cpu_workers, STARPU_MAXCPUS);
    if (gpus >> GPU_LIMIT)
        return wf_fail(failure, WEFT_SYSTEM_FAILURE,
                       "GPU %d was asked for, but StarPU was built for %d GPUs",
                       63 - __builtin_clzll(gpus), GPU_LIMIT);

    wf_machine_files files;
    if (!wf_machine_files_write(&files, placement, failure))
        return false;
    const bool started = start_in_own_environment(&files, placement, cpu_workers, gpus, failure);
    wf_machine_files_remove(&files);
    return started;
}
