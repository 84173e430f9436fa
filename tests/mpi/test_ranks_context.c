/* Contexts on the caller's communicators, which they must leave as they found them. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

static void info_names_the_rank(void **state)
{
    const team *world = *state;
    const weft_context_info info = context_info(world->context);
    expect_true(info.rank == world->rank && info.ranks == world->ranks);

    const weft_context_info alone = context_info(make_context(configuration_options()));
    expect_true(alone.rank == 0 && alone.ranks == 1);
}

static void release_communicator(void *communicator)
{
    MPI_Comm_free(communicator);
}

/* The ranks of one colour, in reverse order. It lasts as long as the case. */
static MPI_Comm split_off(const team *world, int colour)
{
    MPI_Comm *part = scratch(1, sizeof(MPI_Comm));
    MPI_Comm_split(world->communicator, colour, -world->rank, part);
    defer(release_communicator, part);
    return *part;
}

static void sub_communicators_work_side_by_side(void **state)
{
    const team *world = *state;
    const team *alternate = make_team(split_off(world, world->rank % 2));
    const team *adjacent = make_team(split_off(world, world->rank / 2));
    const weft_context_info info = context_info(alternate->context);
    expect_true(info.rank == alternate->rank && info.ranks == alternate->ranks);

    /* The halves make different numbers of calls, so neither can be waiting for the other. */
    for (int round = 0; round <= world->rank % 2; round++)
        expect_usable(alternate);
    random_restart();
    expect_usable(adjacent);
    random_restart();
    expect_usable(world);
}

static void the_communicator_may_be_freed_first(void **state)
{
    const team *world = *state;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(world->communicator, &copy);
    team *group = make_team(copy);
    MPI_Comm_free(&copy);
    group->communicator = world->communicator;
    expect_usable(group);
}

static void the_error_handler_is_unchanged(void **state)
{
    for (int is_fatal = 0; is_fatal <= 1; is_fatal++) {
        MPI_Errhandler handler = is_fatal ? MPI_ERRORS_ARE_FATAL : MPI_ERRORS_RETURN;
        MPI_Comm communicator = split_off(*state, 0);
        MPI_Comm_set_errhandler(communicator, handler);
        expect_usable(make_team(communicator));
        MPI_Errhandler found = MPI_ERRHANDLER_NULL;
        MPI_Comm_get_errhandler(communicator, &found);
        expect_true(found == handler);
        MPI_Errhandler_free(&found);
    }
}

static void a_pending_receive_catches_none_of_wefts_messages(void **state)
{
    const team *world = *state;
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world->communicator, &request);
    expect_usable(world);
    MPI_Send(&world->rank, 1, MPI_INT, world->rank, 0, world->communicator);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_true(received == world->rank);
}

static void a_null_communicator_is_refused(void **state)
{
    (void)state;
    weft_context *context = NULL;
    expect_status(weft_context_create_mpi(MPI_COMM_NULL, NULL, &context), WEFT_BAD_ARGUMENT);
}

static weft_context *late_context;
static weft_solver *late_solver;

static void destroy_late_objects(void)
{
    weft_context_destroy(late_context);
    weft_solver_destroy(late_solver);
}

/* As a garbage collector or a static destructor would have it. */
static void objects_may_outlive_mpi(void **state)
{
    team group = *(const team *)*state;
    destroy_late_objects();
    expect_ok(weft_context_create_mpi(group.communicator, configuration_options(), &late_context));
    group.context = late_context;
    const reference *a = tridiagonal_matrix(&scalar_types[WEFT_DOUBLE], 31, -1, 100, -1);
    expect_ok(weft_solver_create(share_matrix(&group, a, EVEN), "pc=ic", &late_solver));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(info_names_the_rank),
        TEST(sub_communicators_work_side_by_side),
        TEST(the_communicator_may_be_freed_first),
        TEST(the_error_handler_is_unchanged),
        TEST(a_pending_receive_catches_none_of_wefts_messages),
        TEST(a_null_communicator_is_refused),
        TEST(objects_may_outlive_mpi),
    };
    const int status = run_on_all_ranks(argc, argv, tests, COUNT(tests));
    destroy_late_objects();
    return status;
}
