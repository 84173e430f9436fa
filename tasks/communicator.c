#include "communicator.h"

#include <sched.h>
#include <stdlib.h>

bool wf_mpi_check(weft_context *context, int error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (error == MPI_SUCCESS)
        return true;
    MPI_Error_string(error, text, &length);
    return wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "MPI failed: %s", text);
}

typedef struct {
    cpu_set_t mask;
    int gpu;
} resources;

static wf_neighbours meet_neighbours(weft_context *context, int current_gpu)
{
    wf_neighbours neighbours = {0, 1, 1, true};
    MPI_Comm node = MPI_COMM_NULL;
    if (!wf_mpi_check(context, MPI_Comm_split_type(context->communicator->handle,
                                                   MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)))
        return neighbours;
    MPI_Comm_rank(node, &neighbours.rank);
    MPI_Comm_size(node, &neighbours.ranks);

    resources mine = {.gpu = current_gpu};
    resources *all = wf_allocate(&context->failure, neighbours.ranks, sizeof *all);
    (void)sched_getaffinity(0, sizeof mine.mask, &mine.mask); /* left empty, it overlaps none */
    if (wf_agree(context) && wf_mpi_check(context, MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all,
                                                                 sizeof mine, MPI_BYTE, node)))
        for (int other = 0; other < neighbours.ranks; other++) {
            CPU_AND(&all[other].mask, &all[other].mask, &mine.mask);
            neighbours.sharing_cores += other != neighbours.rank && CPU_COUNT(&all[other].mask) > 0;
            neighbours.have_same_gpu &= all[other].gpu == current_gpu;
        }
    free(all);
    MPI_Comm_free(&node);
    return neighbours;
}

wf_neighbours wf_communicator_open(weft_context *context, MPI_Comm given, int current_gpu)
{
    const wf_neighbours alone = {0, 1, 1, true};
    wf_failure *failure = &context->failure;
    int ranks = 1;
    if (given == MPI_COMM_NULL || !wf_mpi_check(context, MPI_Comm_size(given, &ranks)) ||
        ranks == 1)
        return alone;
    struct wf_communicator *made = wf_allocate(failure, 1, sizeof *made);
    if (!made || !wf_mpi_check(context, MPI_Comm_dup(given, &made->handle))) {
        free(made);
        return alone;
    }
    context->communicator = made;
    context->ranks = ranks;
    MPI_Comm_set_errhandler(made->handle, MPI_ERRORS_RETURN);
    MPI_Comm_rank(made->handle, &context->rank);
    made->counts = wf_allocate(failure, ranks, 4 * sizeof(int));
    return meet_neighbours(context, current_gpu);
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
    free(communicator->counts);
    free(communicator);
}
