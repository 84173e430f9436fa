/* A context's MPI communicator, for the files that call MPI. */
#pragma once

#include "ranks.h"

#include <mpi.h>

struct wf_communicator {
    MPI_Comm handle;
    MPI_Comm callers; /* of a root: for the callers' threads, while a queue's may use `handle` */
    bool takes_device_memory;
    bool claims_gangs; /* counted among the process's contexts that may run them across ranks */
    int counts[];      /* room for four ints a rank, so that a collective need not allocate */
};

/* Whether it is between MPI_Init and MPI_Finalize. */
bool wf_mpi_is_running(void);

/* Records an MPI error code; returns whether there was none. */
bool wf_mpi_check(weft_context *context, int error);

/* The GPUs as a process sees them; all zero if it uses none. */
typedef struct {
    char first[32]; /* the PCI address of device 0 */
    int current;
} wf_gpu_view;

/* What a rank shares with the communicator's others on its node. */
typedef struct {
    int rank, ranks;    /* among those that see the same GPUs */
    int sharing_cores;  /* ranks, this one included, whose CPU masks overlap this one's */
    bool have_same_gpu; /* all have the same current device, so none has chosen its own */
} wf_neighbours;

/* Whether every rank passed true, before there is a context in which to agree. */
bool wf_all_can(MPI_Comm given, bool can);

/* Duplicates the communicator, unless it has one rank, and fills in the context's `rank`. */
wf_neighbours wf_communicator_open(weft_context *context, MPI_Comm given, wf_gpu_view gpus);
void wf_communicator_open_sibling(weft_context *sibling);
void wf_communicator_close(weft_context *context);

/* Follows the option mpi-memory, once the context has its lanes. */
void wf_communicator_choose_memory(weft_context *context);

/* Sets the context's `avoids_gangs`, once it has its lanes. */
void wf_communicator_claim_gangs(weft_context *context);
