/* Within a rank, the receiving lane makes the copies. Between ranks they are persistent MPI
 * requests. For GPU lanes these have buffers of their own: in device memory that MPI can export, if
 * it takes that, and else in pinned host memory. */
#include "budget.h"
#include "communicator.h"
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "trace.h"

#include <limits.h>
#include <stdlib.h>

typedef struct wf_message {
    int lane;
    bool is_incoming;
    char *memory, *buffer; /* in the lane, and where MPI reads or writes */
    size_t bytes;
} wf_message;

static bool is_remote(const wf_transfer *transfer)
{
    return transfer->from_lane == WF_REMOTE || transfer->to_lane == WF_REMOTE;
}

static void list_copies(wf_exchange *exchange, const wf_transfer *transfers, int64_t count)
{
    const int64_t size = wf_array_element_size(exchange->source);
    int64_t listed = 0;
    FOR_LANES (lane, exchange->context) {
        for (const wf_transfer *t = transfers; t < transfers + count; t++)
            if (t->to_lane == lane && !is_remote(t))
                exchange->copies[listed++] = (wf_copy){
                    t->from_lane, wf_array_memory(exchange->source, t->from_lane) + t->from * size,
                    wf_array_memory(exchange->target, lane) + t->to * size,
                    (size_t)(t->count * size)};
        exchange->first_copy[lane + 1] = listed;
    }
}

static char *allocate_for_mpi(weft_context *context, int lane, size_t bytes)
{
    if (!WF_HAS_GPU(context) || !wf_budget_claim(context, (int64_t)bytes))
        return NULL;
    char *buffer = wf_gpu_allocate_exportable(context->gpu[lane], bytes);
    if (buffer)
        wf_budget_note_allocation(context);
    else
        wf_budget_release(context, (int64_t)bytes);
    return buffer;
}

static void add_message(wf_exchange *exchange, const wf_transfer *transfer, size_t *staged)
{
    weft_context *context = exchange->context;
    const int64_t size = wf_array_element_size(exchange->source);
    const bool is_incoming = transfer->from_lane == WF_REMOTE;
    const int lane = is_incoming ? transfer->to_lane : transfer->from_lane;
    char *memory = is_incoming ? wf_array_memory(exchange->target, lane) + transfer->to * size
                               : wf_array_memory(exchange->source, lane) + transfer->from * size;
    wf_message message = {lane, is_incoming, memory,
                          exchange->staging ? exchange->staging + *staged : memory,
                          (size_t)(transfer->count * size)};
    *staged += message.bytes;
    if (message.bytes > INT_MAX) {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "a halo between two lanes passes 2 GiB: renumber the rows, or use more ranks");
        return;
    }
    if (WF_HAS_GPU(context) && context->communicator->takes_device_memory)
        message.buffer = allocate_for_mpi(context, lane, message.bytes);
    if (!message.buffer)
        return;
    MPI_Request *request = (MPI_Request *)exchange->requests + exchange->message_count;
    MPI_Comm handle = context->communicator->handle;
    const int bytes = (int)message.bytes;
    if (!wf_mpi_check(context, is_incoming ? MPI_Recv_init(message.buffer, bytes, MPI_BYTE,
                                                           transfer->peer, 0, handle, request)
                                           : MPI_Send_init(message.buffer, bytes, MPI_BYTE,
                                                           transfer->peer, 0, handle, request)))
        *request = MPI_REQUEST_NULL;
    exchange->messages[exchange->message_count++] = message;
}

static void list_messages(wf_exchange *exchange, const wf_transfer *transfers, int64_t count)
{
    weft_context *context = exchange->context;
    size_t bytes = 0, staged = 0;
    for (const wf_transfer *t = transfers; t < transfers + count; t++)
        bytes += is_remote(t) ? (size_t)(t->count * wf_array_element_size(exchange->source)) : 0;
    if (bytes == 0)
        return;
    exchange->messages = wf_allocate(&context->failure, count, sizeof(wf_message));
    exchange->requests = wf_allocate(&context->failure, count, sizeof(MPI_Request));
    if (WF_HAS_GPU(context) && !context->communicator->takes_device_memory)
        exchange->staging = wf_gpu_allocate_pinned(context->gpu[0], bytes);
    for (const wf_transfer *t = transfers; t < transfers + count && !wf_failed(context); t++)
        if (is_remote(t))
            add_message(exchange, t, &staged);
}

wf_exchange *wf_exchange_create(weft_context *context, const wf_array *from, wf_array *to,
                                const wf_transfer *transfers, int64_t count)
{
    if (wf_failed(context))
        return NULL;
    const size_t bytes = sizeof(wf_exchange) + (size_t)(context->lanes + 1) * sizeof(int64_t);
    wf_exchange *exchange = wf_allocate(&context->failure, 1, (int64_t)bytes);
    if (!exchange)
        return NULL;
    exchange->context = context;
    exchange->source = from;
    exchange->target = to;
    exchange->copies = wf_allocate(&context->failure, count, sizeof(wf_copy));
    if (exchange->copies && count > 0) {
        list_copies(exchange, transfers, count);
        list_messages(exchange, transfers, count);
    }
    if (!wf_failed(context))
        return exchange;
    wf_exchange_destroy(exchange);
    return NULL;
}

static void end_messages(wf_exchange *exchange)
{
    weft_context *context = exchange->context;
    MPI_Request *requests = exchange->requests;
    wf_wait(context);
    for (int i = 0; i < exchange->message_count; i++) {
        if (requests[i] != MPI_REQUEST_NULL && wf_mpi_is_running())
            MPI_Request_free(&requests[i]);
        if (WF_HAS_GPU(context) && context->communicator->takes_device_memory) {
            const wf_message *message = &exchange->messages[i];
            wf_gpu_free_exportable(context->gpu[message->lane], message->buffer);
            wf_budget_release(context, (int64_t)message->bytes);
        }
    }
    if (WF_HAS_GPU(context) && exchange->staging)
        wf_gpu_free_pinned(context->gpu[0], exchange->staging);
}

void wf_exchange_destroy(wf_exchange *exchange)
{
    if (!exchange)
        return;
    wf_crew_wait(exchange->context);
    if (exchange->message_count > 0 || exchange->staging)
        end_messages(exchange);
    free(exchange->copies);
    free(exchange->messages);
    free(exchange->requests);
    free(exchange);
}

/* Leaves the first lane's device current, for MPI and for that lane's launches. */
static void stage(const wf_exchange *exchange, bool incoming)
{
    const weft_context *context = exchange->context;
    for (int i = 0; WF_HAS_GPU(context) && i < exchange->message_count; i++) {
        const wf_message *message = &exchange->messages[i];
        if (message->is_incoming != incoming)
            continue;
        const wf_span span = wf_trace_begin(context, WF_TRACK_TRANSFERS, message->lane,
                                            incoming ? "from MPI" : "to MPI");
        wf_gpu_copy(context->gpu[message->lane], incoming ? message->memory : message->buffer,
                    incoming ? message->buffer : message->memory, message->bytes);
        wf_trace_end(context, span);
    }
    if (WF_HAS_GPU(context))
        wf_gpu_select(context->gpu[0]);
}

/* Messages of one tag match in the order of their starts, which MPI_Startall would not keep. */
void wf_exchange_post(void *argument)
{
    wf_exchange *exchange = argument;
    weft_context *context = exchange->context;
    stage(exchange, false);
    if (exchange->message_count > 0)
        wf_wait_for_streams(context); /* also for the last uploads from the same buffers */
    for (int i = 0; i < exchange->message_count; i++)
        wf_mpi_check(context, MPI_Start((MPI_Request *)exchange->requests + i));
    exchange->is_posted = true;
}

void wf_exchange_complete(void *argument)
{
    wf_exchange *exchange = argument;
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Start */
    const int error = MPI_Waitall(exchange->message_count, exchange->requests, MPI_STATUSES_IGNORE);
    wf_mpi_check(exchange->context, error);
    stage(exchange, true);
    exchange->is_posted = false;
}
