/* A context's MPI communicator, for the files that call MPI. */
#pragma once

#include "ranks.h"

#include <mpi.h>

struct wf_communicator {
    MPI_Comm handle;
    int *counts; /* room for four ints a rank, so that a collective need not allocate */
};

/* Records an MPI error code; returns whether there was none. */
bool wf_mpi_check(weft_context *context, int error);

/* What a rank shares with the others of its node, for dividing their cores and GPUs. */
typedef struct {
    int rank, ranks;
    int sharing_cores;  /* ranks, this one included, whose CPU masks overlap this one's */
    bool have_same_gpu; /* all have the same current device, so none has chosen its own */
} wf_neighbours;

/* Duplicates the communicator, unless it has one rank, and fills in the context's `rank`. */
wf_neighbours wf_communicator_open(weft_context *context, MPI_Comm given, int current_gpu);
void wf_communicator_close(weft_context *context);
