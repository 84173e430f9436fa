#include "ranks.h"

#include <weft/weft_mpi.h>

#include <stdlib.h>
#include <string.h>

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
    ranks_reduce(RANKS_MAX, &value, 1);
    return value;
}

void ranks_reduce(ranks_operation operation, double *values, int count)
{
    if (uses_mpi)
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE,
                      operation == RANKS_SUM ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
}

void ranks_merge_bits(uint64_t *words, int count)
{
    if (uses_mpi)
        MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
}

/* Cuts this rank's part of a list where the ranks' other parts end. */
static void cut(int64_t own, int64_t other, int *count, int *offset)
{
    int64_t end = 0, other_end = 0;
    const int other_count = (int)other;
    MPI_Scan(&own, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allgather(&other_count, 1, MPI_INT, count, 1, MPI_INT, MPI_COMM_WORLD);
    for (int r = 0, taken = 0; r < ranks; r++) {
        other_end += count[r];
        const int64_t reach = (other_end < end ? other_end : end) - (end - own);
        offset[r] = taken;
        count[r] = reach > taken ? (int)reach - taken : 0;
        taken += count[r];
    }
}

bool ranks_deal(const double *had, int64_t had_count, double *wanted, int64_t wanted_count)
{
    if (!uses_mpi) {
        memcpy(wanted, had, (size_t)had_count * sizeof *had);
        return true;
    }
    int *sent = calloc(4 * (size_t)ranks, sizeof *sent);
    const bool ok = !ranks_any(!sent) && sent;
    if (ok) {
        int *received = sent + 2 * ranks;
        cut(had_count, wanted_count, sent, sent + ranks);
        cut(wanted_count, had_count, received, received + ranks);
        MPI_Alltoallv(had, sent, sent + ranks, MPI_DOUBLE, wanted, received, received + ranks,
                      MPI_DOUBLE, MPI_COMM_WORLD);
    }
    free(sent);
    return ok;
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
