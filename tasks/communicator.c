#include "communicator.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int gang_claims;

bool wf_mpi_check(weft_context *context, int error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (error == MPI_SUCCESS)
        return true;
    MPI_Error_string(error, text, &length);
    return wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "MPI failed: %s", text);
}

bool wf_all_can(MPI_Comm given, bool can)
{
    int all = can;
    return given == MPI_COMM_NULL
               ? can
               : MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, given) == MPI_SUCCESS &&
                     all;
}

typedef struct {
    cpu_set_t mask;
    wf_gpu_view gpus;
} resources;

static wf_neighbours compare(resources *all, int count, int me)
{
    const resources mine = all[me];
    wf_neighbours neighbours = {0, 0, 1, true};
    for (int other = 0; other < count; other++) {
        CPU_AND(&all[other].mask, &all[other].mask, &mine.mask);
        neighbours.sharing_cores += other != me && CPU_COUNT(&all[other].mask) > 0;
        if (strcmp(all[other].gpus.first, mine.gpus.first) == 0) {
            neighbours.ranks++;
            neighbours.rank += other < me;
            neighbours.have_same_gpu &= all[other].gpus.current == mine.gpus.current;
        }
    }
    return neighbours;
}

static void meet_neighbours(weft_context *context, wf_gpu_view gpus, wf_neighbours *neighbours)
{
    MPI_Comm node = MPI_COMM_NULL;
    int me = 0, count = 0;
    if (!wf_mpi_check(context, MPI_Comm_split_type(context->communicator->handle,
                                                   MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)))
        return;
    MPI_Comm_rank(node, &me);
    MPI_Comm_size(node, &count);
    resources mine = {.gpus = gpus}, *all = wf_allocate(&context->failure, count, sizeof *all);
    (void)sched_getaffinity(0, sizeof mine.mask, &mine.mask); /* left empty, it overlaps none */
    if (wf_agree(context) && wf_mpi_check(context, MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all,
                                                                 sizeof mine, MPI_BYTE, node)))
        *neighbours = compare(all, count, me);
    free(all);
    MPI_Comm_free(&node);
}

/* A gang holds its workers while it waits for other ranks. Two threads' gangs could get the workers
 * of two ranks in opposite orders, so where threads may call at once, one context has them. */
void wf_communicator_claim_gangs(weft_context *context)
{
    int level = MPI_THREAD_SINGLE;
    if (!context->communicator)
        return;
    MPI_Query_thread(&level);
    if (!wf_ranks_max(context, level == MPI_THREAD_MULTIPLE && context->lanes > 1))
        return;
    context->avoids_gangs = wf_ranks_max(context, atomic_fetch_add(&gang_claims, 1)) > 0;
    context->communicator->claims_gangs = !context->avoids_gangs;
    gang_claims -= context->avoids_gangs;
}

wf_neighbours wf_communicator_open(weft_context *context, MPI_Comm given, wf_gpu_view gpus)
{
    wf_neighbours neighbours = {0, 1, 1, true};
    int ranks = 1;
    if (given == MPI_COMM_NULL || !wf_mpi_check(context, MPI_Comm_size(given, &ranks)) ||
        ranks == 1)
        return neighbours;
    const size_t bytes = sizeof(struct wf_communicator) + 4 * (size_t)ranks * sizeof(int);
    struct wf_communicator *made = wf_allocate(&context->failure, 1, (int64_t)bytes);
    if (!wf_all_can(given, made) || !made ||
        !wf_mpi_check(context, MPI_Comm_dup(given, &made->handle))) {
        wf_fail(&context->failure, WEFT_OUT_OF_MEMORY, "another rank is out of host memory");
        free(made);
        return neighbours;
    }
    context->communicator = made;
    context->ranks = ranks;
    MPI_Comm_set_errhandler(made->handle, MPI_ERRORS_RETURN);
    MPI_Comm_rank(made->handle, &context->rank);
    meet_neighbours(context, gpus, &neighbours);
    return neighbours;
}

void wf_communicator_close(weft_context *context)
{
    struct wf_communicator *communicator = context->communicator;
    if (!communicator)
        return;
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (!has_ended)
        MPI_Comm_free(&communicator->handle);
    gang_claims -= communicator->claims_gangs;
    free(communicator);
}
