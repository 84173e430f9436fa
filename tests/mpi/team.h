/* Tests that all ranks of an MPI job run together. */
#pragma once

#include <weft/weft_mpi.h>

struct CMUnitTest;

/* A communicator, and a context on it. */
typedef struct {
    MPI_Comm communicator;
    int rank, ranks;
    weft_context *context;
} team;

/* The whole of main(): runs the tests on each configuration, with the team of all ranks as their
 * state. Jobs of 1 to 4 ranks share the CPU configurations out among them. The first failed
 * expectation ends the job. MPI is started by MPI_Init, or by MPI_Init_thread if the argument is
 * "single", "funneled", "serialized" or "multiple". */
int run_on_all_ranks(int argc, char **argv, const struct CMUnitTest *tests, int count);

/* A team in the current configuration. It lasts as long as the case. */
team *make_team(MPI_Comm communicator);

/* Rank 0's `path`, whose file then stays until every rank has ended the case. */
const char *common_path(const team *group, const char *path);

/* Fails unless every rank has the same `words`. */
void expect_agreed(const team *group, const char *words);

/* Fails unless `call` returns `status` on every rank, with one message. */
#define expect_failure(group, call, status)                                                        \
    (expect_status(call, status), expect_agreed(group, weft_error_message()))
