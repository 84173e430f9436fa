/* Weft in an application that runs StarPU itself. */
#include "harness.h"
#include "objects.h"
#include "scratch_files.h"
#include "solving.h"

#include <ftw.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 2 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    (void)nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* With StarPU's own scheduler, binding and measurements. */
static void start_starpu(void)
{
    const char *models = scratch_path("models");
    defer(remove_folder, (void *)models);
    expect_true(!setenv("STARPU_PERF_MODEL_DIR", models, 1) && !setenv("STARPU_SILENT", "1", 1));
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = WORKERS;
    conf.catch_signals = 0;
    expect_true(starpu_init(&conf) == 0);
}

static void count(void *buffers[], void *total)
{
    (void)buffers;
    ++*(int *)total;
}

static void expect_own_task_to_run(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {count}};
    int total = 0;
    expect_true(!starpu_is_paused());
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = &total;
    task->synchronous = 1;
    expect_true(starpu_task_submit(task) == 0 && total == 1);
}

static void expect_usable(weft_context *context)
{
    const reference *a = easy_matrix(&scalar_types[WEFT_DOUBLE]);
    expect_solved(context, (solve_request){a, .options = "pc=ic executor=fused"});
    expect_solved(context, (solve_request){a, .options = "executor=dataflow"});
}

static void weft_uses_the_workers_that_it_finds(void **state)
{
    (void)state;
    start_starpu();
    starpu_data_set_default_sequential_consistency_flag(0);
    case_begin("with contexts");
    weft_context *on_cpu = make_context("device=cpu workers=5");
    expect_true(context_info(on_cpu).lanes == (int)starpu_cpu_worker_get_count());
    expect_usable(on_cpu);
    expect_own_task_to_run();
    expect_usable(make_context(NULL));
    case_end();
    expect_own_task_to_run();
    expect_true(starpu_data_get_default_sequential_consistency_flag() == 0);
    starpu_data_set_default_sequential_consistency_flag(1);
    starpu_shutdown();
    expect_true(!starpu_is_initialized());
}

static void paused_workers_are_paused_again(void **state)
{
    (void)state;
    start_starpu();
    starpu_pause();
    starpu_pause();
    case_begin("with a context");
    expect_usable(make_context(NULL));
    case_end();
    starpu_resume();
    expect_true(starpu_is_paused());
    starpu_resume();
    expect_own_task_to_run();
    starpu_shutdown();
}

static void a_context_outlives_the_applications_starpu(void **state)
{
    (void)state;
    start_starpu();
    case_begin("with a context");
    weft_context *context = make_context(NULL);
    starpu_shutdown();
    expect_usable(context);
    case_end();
    expect_true(!starpu_is_initialized());
}

static void the_application_joins_wefts_starpu(void **state)
{
    (void)state;
    for (int wants_more = 0; wants_more <= 1; wants_more++) {
        case_begin("with a context");
        weft_context *context = make_context("device=cpu workers=1");
        start_starpu();
        starpu_resume();
        expect_own_task_to_run();
        if (wants_more)
            expect_usable(make_context("device=cpu workers=2"));
        expect_usable(context);
        expect_own_task_to_run();
        case_end();
        expect_own_task_to_run();
        starpu_shutdown();
        expect_true(!starpu_is_initialized());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(weft_uses_the_workers_that_it_finds),
        TEST(paused_workers_are_paused_again),
        TEST(a_context_outlives_the_applications_starpu),
        TEST(the_application_joins_wefts_starpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
