#include "communicator.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static atomic_int gang_claims;

bool wf_mpi_is_running(void)
{
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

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
    context->spans_nodes = count < context->ranks;
    resources mine = {.gpus = gpus}, *all = wf_allocate(&context->failure, count, sizeof *all);
    (void)sched_getaffinity(0, sizeof mine.mask, &mine.mask); /* left empty, it overlaps none */
    if (wf_agree(context) && wf_mpi_check(context, MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all,
                                                                 sizeof mine, MPI_BYTE, node)))
        *neighbours = compare(all, count, me);
    free(all);
    MPI_Comm_free(&node);
}

static bool allows_threads(void)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

/* A gang holds its workers while it waits for other ranks. Two threads' gangs could get the workers
 * of two ranks in opposite orders, so where threads may call at once, one context has them. */
void wf_communicator_claim_gangs(weft_context *context)
{
    if (!context->communicator || !wf_ranks_max(context, allows_threads() && context->lanes > 1))
        return;
    context->avoids_gangs = wf_ranks_max(context, atomic_fetch_add(&gang_claims, 1)) > 0;
    context->communicator->claims_gangs = !context->avoids_gangs;
    gang_claims -= context->avoids_gangs;
}

typedef enum { CANNOT, CAN, DOES_NOT_SAY } gpu_support;

/* Whether MPI can send from the kind of GPU that Weft was built for. */
static gpu_support ask_for_gpu_support(void)
{
    int can = -1;
#if defined(WF_GPU_NVIDIA) && defined(OMPI_HAVE_MPI_EXT_CUDA)
    can = MPIX_Query_cuda_support();
    /* Before version 5 that tells how it was built, and the support may be switched off. */
    if (can && OMPI_MAJOR_VERSION < 5)
        return DOES_NOT_SAY;
#elif defined(WF_GPU_NVIDIA) && defined(MPIX_GPU_SUPPORT_CUDA)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &can);
#elif !defined(WF_GPU_NVIDIA) && defined(OMPI_HAVE_MPI_EXT_ROCM)
    can = MPIX_Query_rocm_support();
#elif !defined(WF_GPU_NVIDIA) && defined(MPIX_GPU_SUPPORT_HIP)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &can);
#endif
    return can < 0 ? DOES_NOT_SAY : can ? CAN : CANNOT;
}

void wf_communicator_choose_memory(weft_context *context)
{
    const char *choice = context->options.mpi_memory;
    if (!context->communicator || !context->on_gpu || wf_chose(choice, "host"))
        return;
    const gpu_support support = ask_for_gpu_support();
    const bool insists = wf_chose(choice, "device");
    context->communicator->takes_device_memory = support == CAN || insists;
    if (insists && support == CANNOT)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "mpi-memory=device needs a GPU-aware MPI, and this one says that it is not");
}

static bool duplicate(weft_context *context, MPI_Comm given)
{
    int ranks = 1;
    if (given == MPI_COMM_NULL || !wf_mpi_check(context, MPI_Comm_size(given, &ranks)) ||
        ranks == 1)
        return false;
    const size_t bytes = sizeof(struct wf_communicator) + 4 * (size_t)ranks * sizeof(int);
    struct wf_communicator *made = wf_allocate(&context->failure, 1, (int64_t)bytes);
    const bool all_have_room = wf_all_can(given, made) && made;
    if (!all_have_room)
        wf_replace_failure(&context->failure, WEFT_OUT_OF_MEMORY,
                           "out of host memory for a context");
    if (!all_have_room || !wf_mpi_check(context, MPI_Comm_dup(given, &made->handle))) {
        free(made);
        return false;
    }
    made->callers = made->handle;
    context->communicator = made;
    context->ranks = ranks;
    MPI_Comm_set_errhandler(made->handle, MPI_ERRORS_RETURN);
    MPI_Comm_rank(made->handle, &context->rank);
    return true;
}

wf_neighbours wf_communicator_open(weft_context *context, MPI_Comm given, wf_gpu_view gpus)
{
    wf_neighbours neighbours = {0, 1, 1, true};
    if (!duplicate(context, given))
        return neighbours;
    meet_neighbours(context, gpus, &neighbours);
    struct wf_communicator *made = context->communicator;
    MPI_Comm callers = MPI_COMM_NULL;
    context->avoids_threads = wf_ranks_max(context, !allows_threads());
    if (wf_agree(context) && !context->avoids_threads &&
        wf_mpi_check(context, MPI_Comm_dup(made->handle, &callers)))
        made->callers = callers;
    return neighbours;
}

void wf_communicator_open_sibling(weft_context *sibling)
{
    const struct wf_communicator *of_root = sibling->root->communicator;
    if (of_root && duplicate(sibling, of_root->callers))
        sibling->communicator->takes_device_memory = of_root->takes_device_memory;
}

void wf_communicator_close(weft_context *context)
{
    struct wf_communicator *communicator = context->communicator;
    if (!communicator)
        return;
    if (wf_mpi_is_running()) {
        if (communicator->callers != communicator->handle)
            MPI_Comm_free(&communicator->callers);
        MPI_Comm_free(&communicator->handle);
    }
    gang_claims -= communicator->claims_gangs;
    free(communicator);
}
