#include "team.h"

#include "configurations.h"
#include "harness.h"
#include "numbers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#define __lsan_do_leak_check()
#endif

static void release_context(void *context)
{
    weft_context_destroy(context);
}

team *make_team(MPI_Comm communicator)
{
    team *group = scratch(1, sizeof *group);
    group->communicator = communicator;
    MPI_Comm_rank(communicator, &group->rank);
    MPI_Comm_size(communicator, &group->ranks);
    expect_ok(weft_context_create_mpi(communicator, configuration_options(), &group->context));
    defer(release_context, group->context);
    return group;
}

void expect_agreed(const team *group, const char *words)
{
    char first[1024] = {0};
    expect_true(snprintf(first, sizeof first, "%s", words) < (int)sizeof first);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, group->communicator);
    expect(strcmp(words, first) == 0, "rank 0 has \"%s\", but rank %d has \"%s\"", first,
           group->rank, words);
}

static void wait_for_all(void *group)
{
    MPI_Barrier(((const team *)group)->communicator);
}

const char *common_path(const team *group, const char *path)
{
    char *common = scratch(PATH_MAX, 1);
    expect_true(snprintf(common, PATH_MAX, "%s", path) < PATH_MAX);
    MPI_Bcast(common, PATH_MAX, MPI_CHAR, 0, group->communicator);
    defer(wait_for_all, (void *)group);
    return common;
}

static bool start_mpi(int argc, char **argv)
{
    static const struct {
        const char *name;
        int level;
    } levels[] = {{"single", MPI_THREAD_SINGLE},
                  {"funneled", MPI_THREAD_FUNNELED},
                  {"serialized", MPI_THREAD_SERIALIZED},
                  {"multiple", MPI_THREAD_MULTIPLE}};
    if (argc == 1)
        return MPI_Init(&argc, &argv) == MPI_SUCCESS;
    int provided = 0;
    for (int i = 0; i < COUNT(levels); i++)
        if (strcmp(argv[1], levels[i].name) == 0)
            return MPI_Init_thread(&argc, &argv, levels[i].level, &provided) == MPI_SUCCESS;
    print_error("%s is not a thread level\n", argv[1]);
    return false;
}

/* cmocka's runner is not used: it would report once for each rank. */
static void run_as_case(const struct CMUnitTest *test, team *world)
{
    void *state = world;
    const double start = MPI_Wtime();
    random_restart();
    case_begin("rank %d of %d, %s", world->rank, world->ranks, test->name);
    test->test_func(&state);
    case_end();
    if (world->rank == 0)
        print_message("%6.2f s  %s\n", MPI_Wtime() - start, test->name);
}

/* Every number of workers on every number of ranks would take too long. With these pairs, each
 * number of workers runs on several ranks, and so does each case that has_turn deals out. */
static void choose_workers(void)
{
    static const struct {
        int fewest, most;
    } workers[] = {{3, 3}, {7, 7}, {1, 2}, {3, 3}};
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks <= COUNT(workers))
        limit_cpu_workers(workers[ranks - 1].fewest, workers[ranks - 1].most);
}

int run_on_all_ranks(int argc, char **argv, const struct CMUnitTest *tests, int count)
{
    /* A rank that cleaned up after a failure would wait for the others, and they for it. One that
     * aborts has the launcher end them all. */
    if (setenv("CMOCKA_TEST_ABORT", "1", 1) != 0)
        return EXIT_FAILURE;
    __lsan_disable(); /* Open MPI leaks as it starts */
    if (!start_mpi(argc, argv))
        return EXIT_FAILURE;
    __lsan_enable();
    choose_workers();
    while (next_configuration()) {
        case_begin("%s", configuration_options());
        team *world = make_team(MPI_COMM_WORLD);
        if (world->rank == 0)
            print_message("On %d ranks with %s:\n", world->ranks, configuration_options());
        for (int i = 0; i < count; i++)
            run_as_case(&tests[i], world);
        case_end();
    }
    __lsan_do_leak_check(); /* and as it ends, so this replaces the check at exit */
    return MPI_Finalize() == MPI_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
