/* StarPU starts as a guest: the process stays as it was, with workers inside its mask. */
#include "quiet_start.h"

#include <hwloc.h>
#include <limits.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef WF_GPU
#include "gpu_runtime.h"
#endif

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ONE_PER_CORE = -1 };

/* What one start, a task on each worker and a shutdown showed. */
typedef struct {
    wf_failure failure;
    int workers;
    cpu_set_t binding[STARPU_NMAXWORKERS];
    off_t bytes_printed;
} trial;

static bool calibrated;

/* StarPU truncates a bus file when it has measurements of its own to write there. Standing in for
 * libc's function shows a calibration even where there is no GPU for it to reset. */
__attribute__((visibility("default"))) int ftruncate(int fd, off_t length)
{
    char entry[32], target[PATH_MAX] = "";
    (void)snprintf(entry, sizeof entry, "/proc/self/fd/%d", fd);
    if (readlink(entry, target, sizeof target - 1) > 0 && strstr(target, "/bus/"))
        calibrated = true;
    return (int)syscall(SYS_ftruncate, fd, length);
}

static cpu_set_t thread_binding(void)
{
    cpu_set_t binding;
    CPU_ZERO(&binding);
    (void)sched_getaffinity(0, sizeof binding, &binding);
    return binding;
}

static void record_binding(void *result)
{
    ((trial *)result)->binding[starpu_worker_get_id()] = thread_binding();
}

static void start_and_stop(int cpu_workers, wf_gpu_set gpu, trial *result)
{
    wf_placement *placement = wf_placement_create(&result->failure);
    if (placement && cpu_workers == ONE_PER_CORE)
        cpu_workers = MIN(wf_placement_cores(placement), STARPU_MAXCPUS);
    if (placement && wf_start_starpu(placement, cpu_workers, gpu, &result->failure)) {
        result->workers = (int)starpu_worker_get_count();
        starpu_execute_on_each_worker(record_binding, result,
                                      STARPU_CPU | STARPU_CUDA | STARPU_HIP);
        starpu_shutdown();
    }
    wf_placement_destroy(placement);
}

/* Runs a trial with standard output and standard error led into a file. */
static trial attempt(int cpu_workers, wf_gpu_set gpu)
{
    trial result = {0};
    FILE *capture = tmpfile();
    assert_non_null(capture);
    const int output = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
    (void)fflush(NULL);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    start_and_stop(cpu_workers, gpu, &result);
    (void)fflush(NULL);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(output);
    close(errors);
    result.bytes_printed = lseek(fileno(capture), 0, SEEK_END);
    (void)fclose(capture);
    return result;
}

/* Runs a trial that must succeed in silence, without calibrating, and inside the caller's mask. */
static trial run(int cpu_workers, wf_gpu_set gpu)
{
    const cpu_set_t before = thread_binding();
    calibrated = false;
    const trial result = attempt(cpu_workers, gpu);
    const cpu_set_t after = thread_binding();
    assert_string_equal(result.failure.message, "");
    assert_int_equal(result.bytes_printed, 0);
    assert_false(calibrated);
    assert_true(CPU_EQUAL(&before, &after));
    if (cpu_workers != ONE_PER_CORE)
        assert_int_equal(result.workers, cpu_workers + __builtin_popcountll(gpu));
    for (int worker = 0; worker < result.workers; worker++) {
        cpu_set_t inside;
        CPU_AND(&inside, &result.binding[worker], &before);
        assert_true(CPU_COUNT(&inside) > 0 && CPU_EQUAL(&inside, &result.binding[worker]));
    }
    return result;
}

static char *copy_environment(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    for (char **entry = environ; *entry; entry++)
        (void)fprintf(stream, "%s\n", *entry);
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void leaves_no_file(void **state)
{
    (void)state;
    char directory[] = "/tmp/weft-test-XXXXXX";
    assert_non_null(mkdtemp(directory));
    setenv("HOME", directory, 1);
    setenv("XDG_CACHE_HOME", directory, 1);
    setenv("TMPDIR", directory, 1);
    run(1, WF_NO_GPU);
    assert_int_equal(rmdir(directory), 0);

    run(1, WF_NO_GPU); /* all three are now unusable */
    assert_int_equal(access(directory, F_OK), -1);
}

static void takes_no_signal(void **state)
{
    (void)state;
    static const int signals[] = {SIGINT, SIGSEGV, SIGABRT, SIGTRAP};
    enum { SIGNALS = sizeof signals / sizeof *signals };
    struct sigaction before[SIGNALS], after;
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], NULL, &before[i]);
    run(1, WF_NO_GPU);
    for (int i = 0; i < SIGNALS; i++) {
        sigaction(signals[i], NULL, &after);
        assert_true(after.sa_handler == before[i].sa_handler);
        assert_int_equal(after.sa_flags, before[i].sa_flags);
    }
}

static void ignores_and_restores_the_environment(void **state)
{
    (void)state;
    static const char *const settings[][2] = {
        {"STARPU_NCPU", "5"},          {"STARPU_RESERVE_NCPU", "1"}, {"STARPU_SCHED", "help"},
        {"STARPU_HOSTNAME", "theirs"}, {"STARPU_SILENT", "0"},       {"STARPU_BUS_CALIBRATE", "1"}};
    enum { SETTINGS = sizeof settings / sizeof *settings };
    for (int i = 0; i < SETTINGS; i++)
        setenv(settings[i][0], settings[i][1], 1);
    run(2, WF_NO_GPU);
    for (int i = 0; i < SETTINGS; i++) {
        assert_string_equal(getenv(settings[i][0]), settings[i][1]);
        unsetenv(settings[i][0]);
    }

    char *before = copy_environment();
    run(1, WF_NO_GPU);
    char *after = copy_environment();
    assert_string_equal(before, after);
    free(before);
    free(after);
}

static void calibrates_on_no_machine(void **state)
{
    (void)state;
    static const char *const machines[] = {"core:1 pu:1", "pu:3", "pack:2 numa:1 core:4 pu:2",
                                           "pack:4 numa:2 core:40 pu:1"};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        setenv("HWLOC_SYNTHETIC", machines[i], 1);
        run(1, WF_NO_GPU);
        unsetenv("HWLOC_SYNTHETIC");
    }
}

static void works_with_a_decimal_comma(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    run(1, WF_NO_GPU);
    assert_string_equal(localeconv()->decimal_point, ",");
    (void)setlocale(LC_NUMERIC, "C");
}

static void assert_workers_free(const trial *result)
{
    const cpu_set_t mask = thread_binding();
    for (int worker = 0; worker < result->workers; worker++)
        assert_true(CPU_EQUAL(&result->binding[worker], &mask));
}

static void pins_only_workers_that_fill_the_mask(void **state)
{
    (void)state;
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_load(topology);
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_THREAD);
    hwloc_topology_restrict(topology, mask, 0);
    const int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(topology);
    if (cores < 2 || cores >= STARPU_MAXCPUS)
        skip();

    trial result = run(cores, WF_NO_GPU);
    cpu_set_t taken, shared;
    CPU_ZERO(&taken);
    for (int worker = 0; worker < cores; worker++) {
        CPU_AND(&shared, &taken, &result.binding[worker]);
        assert_int_equal(CPU_COUNT(&shared), 0);
        CPU_OR(&taken, &taken, &result.binding[worker]);
    }
    result = run(1, WF_NO_GPU);
    assert_workers_free(&result);
    result = run(cores + 1, WF_NO_GPU);
    assert_workers_free(&result);
}

static void stays_inside_odd_masks(void **state)
{
    (void)state;
    const cpu_set_t given = thread_binding();
    int first = 0, last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(first, &given))
        first++;
    while (!CPU_ISSET(last, &given))
        last--;

    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(last, &mask);
    assert_int_equal(sched_setaffinity(0, sizeof mask, &mask), 0);
    assert_int_equal(run(ONE_PER_CORE, WF_NO_GPU).workers, 1);
    run(2, WF_NO_GPU);

    CPU_SET(first, &mask); /* this leaves a gap, given three CPUs */
    assert_int_equal(sched_setaffinity(0, sizeof mask, &mask), 0);
    assert_in_range(run(ONE_PER_CORE, WF_NO_GPU).workers, 1, 2);
    assert_int_equal(sched_setaffinity(0, sizeof given, &given), 0);
}

static void joins_a_running_starpu(void **state)
{
    (void)state;
    wf_failure failure = {0};
    wf_placement *placement = wf_placement_create(&failure);
    assert_true(wf_start_starpu(placement, 1, WF_NO_GPU, &failure));
    assert_int_equal(run(ONE_PER_CORE, WF_NO_GPU).workers, 1);
    assert_true(starpu_is_initialized());
    starpu_shutdown();
    assert_false(starpu_is_initialized());
    wf_placement_destroy(placement);
}

static void reports_impossible_workers(void **state)
{
    (void)state;
    static const int requests[][2] = {
        {STARPU_MAXCPUS + 1, WF_NO_GPU}, {0, WF_NO_GPU}, {1, 1 << 30}};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        const trial result = attempt(requests[i][0], requests[i][1]);
        assert_int_not_equal(result.failure.status, WEFT_OK);
        assert_int_equal(result.bytes_printed, 0);
        assert_false(starpu_is_initialized());
    }
    run(1, WF_NO_GPU);
}

static void leaves_the_gpu_as_it_was(void **state)
{
    (void)state;
#ifdef WF_GPU
    int devices = 0, current = -1;
    if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0)
        skip();
    const double written[] = {1, 2, 3};
    double read_back[] = {0, 0, 0};
    void *memory = NULL;
    assert_int_equal(hipSetDevice(devices - 1), hipSuccess);
    assert_int_equal(hipMalloc(&memory, sizeof written), hipSuccess);
    assert_int_equal(hipMemcpy(memory, written, sizeof written, hipMemcpyHostToDevice), hipSuccess);

    run(0, 1);
    run(1, 1);
    run(1, WF_NO_GPU);

    assert_int_equal(hipGetDevice(&current), hipSuccess);
    assert_int_equal(current, devices - 1);
    assert_int_equal(hipMemcpy(read_back, memory, sizeof written, hipMemcpyDeviceToHost),
                     hipSuccess);
    assert_memory_equal(read_back, written, sizeof written);
    assert_int_equal(hipFree(memory), hipSuccess);
#else
    skip();
#endif
}

int main(void)
{
    /* The GPU comes first, while nothing that an earlier start did can hide a reset. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_the_gpu_as_it_was),
        cmocka_unit_test(takes_no_signal),
        cmocka_unit_test(ignores_and_restores_the_environment),
        cmocka_unit_test(calibrates_on_no_machine),
        cmocka_unit_test(works_with_a_decimal_comma),
        cmocka_unit_test(pins_only_workers_that_fill_the_mask),
        cmocka_unit_test(stays_inside_odd_masks),
        cmocka_unit_test(joins_a_running_starpu),
        cmocka_unit_test(reports_impossible_workers),
        cmocka_unit_test(leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
