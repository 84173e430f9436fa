#include "context.h"

#include <weft/weft_mpi.h>

/* Weft's workers stop with its last context, and take milliseconds to start. This empty one keeps
 * them for a program that makes a KSP for each solve. */
static weft_context *anchor;

static PetscErrorCode drop_anchor(void)
{
    weft_context_destroy(anchor);
    anchor = NULL;
    return PETSC_SUCCESS;
}

static PetscErrorCode keep_workers(MPI_Comm comm, char words[MOST_WORDS_SIZE])
{
    int is_anchored = anchor != NULL;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_anchored, 1, MPI_INT, MPI_LOR, comm));
    if (is_anchored)
        return PETSC_SUCCESS;
    PetscCall(PetscStrlcat(words, " trace=none graph=none", MOST_WORDS_SIZE));
    CALL_WEFT(comm, weft_context_create_mpi(comm, words, &anchor));
    return PetscRegisterFinalize(drop_anchor);
}

PetscErrorCode context_create(MPI_Comm comm, const option_values *options, weft_context **context)
{
    char words[MOST_WORDS_SIZE] = "";
    PetscMPIInt ranks, all_ranks;
    PetscCallMPI(MPI_Comm_size(comm, &ranks));
    PetscCallMPI(MPI_Comm_size(MPI_COMM_WORLD, &all_ranks));
    /* Weft would divide the cores among these ranks alone, and take those of the others. */
    if (ranks < all_ranks)
        PetscCall(PetscStrlcat(words, "workers=1", sizeof words));
    PetscCall(options_append(options, words));
    CALL_WEFT(comm, weft_context_create_mpi(comm, words, context));
    return keep_workers(comm, words);
}
