#include "communicator.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    weft_status status;
    char message[WF_MESSAGE_SIZE];
} verdict;

bool wf_agree(weft_context *context)
{
    if (!context->communicator)
        return !wf_failed(context);
    if (context->has_agreed_on_failure)
        return false;
    MPI_Comm handle = context->communicator->handle;
    int lowest = wf_failed(context) ? context->rank : INT_MAX;
    if (!wf_mpi_check(context, MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, handle)))
        lowest = -1;
    if (lowest == INT_MAX)
        return true;

    context->has_agreed_on_failure = true;
    verdict shared = {WEFT_OK, ""};
    if (lowest == context->rank) {
        shared.status = context->failure.status;
        memcpy(shared.message, context->failure.message, sizeof shared.message);
    }
    if (lowest >= 0 &&
        wf_mpi_check(context, MPI_Bcast(&shared, sizeof shared, MPI_BYTE, lowest, handle)))
        wf_replace_failure(&context->failure, shared.status, shared.message);
    return false;
}

bool wf_callers_agree(const weft_context *root, wf_failure *failure)
{
    if (!root->communicator)
        return failure->status == WEFT_OK;
    struct wf_communicator communicator = {.handle = root->communicator->callers};
    weft_context callers = {.failure = *failure, .rank = root->rank, .communicator = &communicator};
    const bool agreed = wf_agree(&callers);
    *failure = callers.failure;
    return agreed;
}

bool wf_ranks_gather(weft_context *context, const void *mine, int bytes, void *all)
{
    if (!wf_agree(context))
        return false;
    if (context->communicator)
        return wf_mpi_check(context, MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE,
                                                   context->communicator->handle));
    memcpy(all, mine, (size_t)bytes);
    return true;
}

static int64_t reduce(weft_context *context, int64_t value, MPI_Op operation)
{
    if (context->communicator && wf_agree(context))
        wf_mpi_check(context, MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation,
                                            context->communicator->handle));
    return value;
}

int64_t wf_ranks_sum(weft_context *context, int64_t value)
{
    return reduce(context, value, MPI_SUM);
}

int64_t wf_all_lanes(weft_context *context)
{
    return wf_ranks_sum(context, context->lanes);
}

int64_t wf_ranks_max(weft_context *context, int64_t value)
{
    return reduce(context, value, MPI_MAX);
}

bool wf_ranks_same(weft_context *context, int64_t value)
{
    const int64_t most = wf_ranks_max(context, value), least = ~wf_ranks_max(context, ~value);
    return most == least;
}

int64_t wf_ranks_first(weft_context *context, int64_t index)
{
    const int64_t first = reduce(context, index < 0 ? INT64_MAX : index, MPI_MIN);
    return first == INT64_MAX ? -1 : first;
}

/* The bits of doubles without a sign are ordered as their values are. */
double wf_ranks_largest(weft_context *context, double magnitude)
{
    int64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits = wf_ranks_max(context, bits);
    memcpy(&magnitude, &bits, sizeof bits);
    return magnitude;
}

int64_t wf_ranks_sum_before(weft_context *context, int64_t value)
{
    int64_t before = 0;
    if (context->communicator && wf_agree(context))
        wf_mpi_check(context, MPI_Exscan(&value, &before, 1, MPI_INT64_T, MPI_SUM,
                                         context->communicator->handle));
    return context->rank == 0 ? 0 : before;
}

/* Returns the total, after checking that MPI's ints can hold it. */
static int64_t place_records(weft_context *context, const int *count, int *first)
{
    int64_t total = 0;
    for (int rank = 0; rank < context->ranks; total += count[rank++])
        first[rank] = (int)total;
    if (total >= INT_MAX)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "rank %d would pass on %d records or more at once: use more ranks", context->rank,
                INT_MAX);
    return total;
}

static void *route_between_ranks(weft_context *context, const void *records,
                                 const int64_t *count_to, int size, int64_t *received)
{
    MPI_Comm handle = context->communicator->handle;
    int *out = context->communicator->counts, *out_first = out + context->ranks;
    int *in = out_first + context->ranks, *in_first = in + context->ranks;
    for (int rank = 0; rank < context->ranks; rank++)
        out[rank] = count_to[rank] < INT_MAX ? (int)count_to[rank] : INT_MAX;
    wf_mpi_check(context, MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, handle));
    place_records(context, out, out_first);
    *received = place_records(context, in, in_first);
    void *arrived = wf_failed(context) ? NULL : wf_allocate(&context->failure, *received, size);

    MPI_Datatype record = MPI_DATATYPE_NULL;
    if (wf_mpi_check(context, MPI_Type_contiguous(size, MPI_BYTE, &record)))
        wf_mpi_check(context, MPI_Type_commit(&record));
    if (wf_agree(context))
        wf_mpi_check(context, MPI_Alltoallv(records, out, out_first, record, arrived, in, in_first,
                                            record, handle));
    if (record != MPI_DATATYPE_NULL)
        MPI_Type_free(&record);
    return arrived;
}

void *wf_ranks_route(weft_context *context, const void *records, const int64_t *count_to, int size,
                     int64_t *received)
{
    void *arrived = NULL;
    *received = 0;
    if (!wf_agree(context))
        return NULL;
    if (context->communicator) {
        arrived = route_between_ranks(context, records, count_to, size, received);
    } else {
        *received = *count_to;
        arrived = wf_allocate(&context->failure, *received, size);
        if (arrived && *received > 0)
            memcpy(arrived, records, (size_t)(*received * size));
    }
    if (!wf_failed(context))
        return arrived;
    free(arrived);
    *received = 0;
    return NULL;
}
