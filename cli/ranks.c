#include "ranks.h"

#include <weft/weft_mpi.h>

#include <stdlib.h>

static bool uses_mpi = false;
static int rank = 0, ranks = 1;

/* Whether Open MPI, or a launcher that speaks PMIx or PMI, started this process. */
static bool has_process_manager(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

/* SLURM_PROCID and SLURM_NTASKS would not do: they are set in the shell of sbatch too. */
static bool is_parallel_slurm_step(void)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return tasks && strtol(tasks, NULL, 10) > 1;
}

bool ranks_start(int *argc, char ***argv)
{
    /* Read first, as MPI_Init sets such variables itself. */
    const bool is_managed = has_process_manager();
    uses_mpi = is_managed || is_parallel_slurm_step();
    if (!uses_mpi)
        return true;
    int provided = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return is_managed || ranks > 1;
}

void ranks_stop(void)
{
    if (uses_mpi)
        MPI_Finalize();
}

int ranks_count(void)
{
    return ranks;
}

bool ranks_is_first(void)
{
    return rank == 0;
}

weft_status ranks_create_context(const char *options, weft_context **context)
{
    return uses_mpi ? weft_context_create_mpi(MPI_COMM_WORLD, options, context)
                    : weft_context_create(options, context);
}

bool ranks_any(bool condition)
{
    return ranks_max(condition) > 0;
}

double ranks_max(double value)
{
    if (uses_mpi)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int ranks_find_max(int *value)
{
    struct {
        int value, rank;
    } largest = {*value, rank};
    if (uses_mpi)
        MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
    *value = largest.value;
    return largest.rank;
}

void ranks_broadcast(int from, void *data, int bytes)
{
    if (uses_mpi)
        MPI_Bcast(data, bytes, MPI_BYTE, from, MPI_COMM_WORLD);
}
