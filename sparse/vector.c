#include "vector.h"

#include "queue.h"

#include <weft/weft_loop.h>

#include <stdlib.h>

static weft_vector *describe(weft_context *context, weft_type type, const wf_layout *layout)
{
    weft_vector *made = wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, sizeof *made);
    if (made)
        *made = (weft_vector){wf_context_retain(context), type, *layout, .references = 1};
    return made;
}

weft_vector *wf_vector_create(weft_context *context, weft_type type, const wf_layout *layout)
{
    weft_vector *made = describe(context, type, layout);
    if (made)
        made->values = wf_array_zeros(context, &layout->count, wf_size_of(type));
    if (!wf_failed(context))
        return made;
    weft_vector_destroy(made);
    return NULL;
}

static void lend(weft_context *context, weft_vector *vector, const wf_layout *layout, void *values,
                 weft_memory memory)
{
    wf_loan_arrange(context, vector->loan, &layout->count, wf_size_of(vector->type), values,
                    memory);
    vector->values = vector->loan->values;
    if (!wf_failed(context))
        vector->layout = *layout;
}

void wf_vector_borrow(weft_context *context, weft_type type, const wf_layout *layout, void *values,
                      weft_memory memory, weft_vector **vector)
{
    if (!wf_check_memory(context, memory))
        return;
    if (!values && layout->local > 0)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the values to borrow are NULL");
    else if (memory == WEFT_DEVICE && (intptr_t)values % wf_size_of(type) != 0)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "values in device memory must be aligned to their size");
    if (!*vector)
        *vector = describe(context, type, layout);
    if (*vector && !(*vector)->loan)
        (*vector)->loan = wf_allocate(&context->failure, 1, sizeof(wf_loan));
    if (*vector && (*vector)->loan)
        lend(context, *vector, layout, values, memory);
}

bool wf_vectors_overlap(const weft_vector *a, const weft_vector *b)
{
    if (!a || !b || !a->loan || !b->loan || a->loan->memory != b->loan->memory)
        return false;
    const int64_t gap = (intptr_t)b->loan->lent - (intptr_t)a->loan->lent;
    return gap < a->layout.local * wf_size_of(a->type) &&
           -gap < b->layout.local * wf_size_of(b->type);
}

static weft_status create(const char *call, weft_context *context, weft_type type, int64_t size,
                          const wf_loan *loan, weft_vector **vector)
{
    if (!vector)
        return wf_refuse("%s: vector is NULL", call);
    *vector = NULL;
    if (!context)
        return wf_refuse("%s: context is NULL", call);

    wf_enter(context);
    if (!wf_is_type(type))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the vector's type is not a weft_type");
    const wf_layout layout = wf_layout_even(context, size, "the vector's size");
    weft_vector *made = NULL;
    if (loan)
        wf_vector_borrow(context, type, &layout, loan->lent, loan->memory, &made);
    else
        made = wf_vector_create(context, type, &layout);
    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK)
        *vector = made;
    else
        weft_vector_destroy(made);
    return status;
}

weft_status weft_vector_create(weft_context *context, weft_type type, int64_t size,
                               weft_vector **vector)
{
    return create(__func__, context, type, size, NULL, vector);
}

weft_status weft_vector_borrow(weft_context *context, weft_type type, int64_t size, void *values,
                               weft_memory memory, weft_vector **vector)
{
    return create(__func__, context, type, size, &(wf_loan){.lent = values, .memory = memory},
                  vector);
}

weft_vector *wf_vector_retain(weft_vector *vector)
{
    vector->references++;
    return vector;
}

void weft_vector_destroy(weft_vector *vector)
{
    if (!vector || --vector->references > 0)
        return;
    wf_enter(vector->context);
    wf_loan_close(vector->context, vector->loan);
    WF_DESTROY(vector->values, vector->noted);
    wf_leave(vector->context);
    weft_context_destroy(vector->context);
    free(vector->loan);
    free(vector);
}

weft_status weft_vector_set(weft_vector *vector, const void *values, weft_memory memory)
{
    if (!vector || (!values && vector->layout.local > 0))
        return wf_refuse("weft_vector_set: %s is NULL", vector ? "values" : "vector");
    wf_enter(vector->context);
    wf_loan_open(vector->context, vector->loan, false);
    if (wf_accept_memory(vector->context, memory))
        wf_array_write_all(vector->context, vector->values, &vector->layout.count, values);
    return wf_finish(vector->context);
}

weft_status weft_vector_get(weft_vector *vector, void *values, weft_memory memory)
{
    if (!vector || (!values && vector->layout.local > 0))
        return wf_refuse("weft_vector_get: %s is NULL", vector ? "values" : "vector");
    wf_enter(vector->context);
    wf_loan_open(vector->context, vector->loan, true);
    if (wf_accept_memory(vector->context, memory))
        wf_array_read_all(vector->context, vector->values, &vector->layout.count, values);
    return wf_finish(vector->context);
}

bool wf_vector_can_move(weft_vector *vector, const char *name, const weft_context *root,
                        wf_failure *failure)
{
    if (!vector)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "vector %s is NULL", name);
    if (vector->context->root != root)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "vector %s belongs to another context", name);
    return wf_settle(vector->context, failure);
}

wf_vector_move wf_vector_depart(weft_vector *vector, weft_context *to, int64_t turn)
{
    const wf_vector_move move = {vector, vector->context, to,
                                 vector->context == to ? 0 : vector->turn};
    vector->context = wf_context_retain(to);
    vector->turn = turn;
    return move;
}

void wf_vector_arrive(const wf_vector_move *move)
{
    wf_queue_await(move->from, move->after);
    wf_array_hand_over(move->vector->values, move->to);
    if (move->vector->noted)
        wf_array_hand_over(move->vector->noted, move->to);
}

/* A request has brought its vectors, whose `context` may already name that of a later one. */
bool wf_vector_bring(weft_vector *vector, const char *name, weft_context *context)
{
    if (!vector || (!wf_is_in_job() && vector->context != context)) {
        if (!wf_vector_can_move(vector, name, context->root, &context->failure) || !vector)
            return false;
        const wf_vector_move move = wf_vector_depart(vector, context, 0);
        wf_vector_arrive(&move);
        weft_context_destroy(move.from);
    }
    wf_loan_open(context, vector->loan, true);
    return true;
}

static int64_t end_of(const wf_layout *layout, int lane)
{
    return layout->first.of[lane] + layout->count.of[lane];
}

void wf_record_resplit(wf_graph *graph, const wf_array *values, const wf_layout *old,
                       wf_array *moved, const wf_layout *layout)
{
    wf_transfer transfers[2 * WF_MAX_LANES];
    int count = 0, from = 0, to = 0;
    for (int64_t at = layout->first.of[0]; at < layout->first.of[0] + layout->local;) {
        while (end_of(old, from) <= at)
            from++;
        while (end_of(layout, to) <= at)
            to++;
        const int64_t end =
            end_of(old, from) < end_of(layout, to) ? end_of(old, from) : end_of(layout, to);
        transfers[count++] = (wf_transfer){
            from, to, at - old->first.of[from], at - layout->first.of[to], end - at, 0};
        at = end;
    }
    wf_graph_exchange(graph, values, moved, transfers, count);
}

void wf_vector_copy_as(weft_context *context, const weft_vector *vector, const wf_layout *layout,
                       wf_array *copy)
{
    wf_record_resplit(context->now, vector->values, &vector->layout, copy, layout);
}

static void resplit(weft_context *context, weft_vector *vector, const wf_layout *layout)
{
    if (vector->loan) {
        lend(context, vector, layout, vector->loan->lent, vector->loan->memory);
        wf_loan_open(context, vector->loan, true);
        return;
    }
    wf_array *moved = wf_array_create(context, &layout->count, wf_size_of(vector->type));
    wf_vector_copy_as(context, vector, layout, moved);
    if (wf_failed(context)) {
        wf_array_destroy(moved);
        return;
    }
    wf_array_destroy(vector->values);
    vector->values = moved;
    vector->layout = *layout;
}

static void refuse_size(weft_context *context, const char *name, const wf_layout *has,
                        const wf_layout *wanted)
{
    if (has->size != wanted->size)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "vector %s has %lld values; the matrix needs %lld", name, (long long)has->size,
                (long long)wanted->size);
    else
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "vector %s is not split over the ranks as the matrix is, on rank %d", name,
                context->rank);
}

wf_array *wf_vector_adopt(weft_vector *vector, const char *name, weft_context *context,
                          weft_type type, const wf_layout *layout)
{
    if (!wf_vector_bring(vector, name, context))
        return NULL;
    if (vector->type != type)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "vector %s is not of the matrix's type",
                name);
    else if (vector->layout.local != layout->local || vector->layout.size != layout->size ||
             vector->layout.first.of[0] != layout->first.of[0])
        refuse_size(context, name, &vector->layout, layout);
    else if (!wf_layout_equal(context, &vector->layout, layout))
        resplit(context, vector, layout);
    return wf_failed(context) ? NULL : vector->values;
}

wf_measure wf_measure_of(weft_context *context, weft_type type, const wf_extent *count,
                         const wf_array *x, const wf_array *other, double factor, wf_array *record)
{
    wf_measure measure = {0};
    WF_RECORD(context->now, measure, wf_variant_of(type), count, .x = x, .other = other,
              .factor = factor, .result = record);
    wf_array_peek(context, record, sizeof measure, &measure);
    return measure;
}
