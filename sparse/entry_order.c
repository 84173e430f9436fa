#include "entry_order.h"

#include <stdlib.h>

static int64_t index_size(const wf_entry_order *order)
{
    return order->form.wide ? sizeof(int64_t) : sizeof(int32_t);
}

void wf_entry_order_note(weft_context *context, wf_entry_order *order, const wf_pairs *pairs)
{
    if (!order->is_kept)
        return;
    const int64_t given = wf_total(context, &pairs->count);
    const wf_extent runs = wf_plus(context, &pairs->distinct, 1);
    const wf_extent items = wf_plus(context, &pairs->count, 1);
    order->count = pairs->count;
    order->first = wf_end_to_end(context, &order->count);
    order->form.wide = given > INT32_MAX;
    order->origin = wf_array_create(context, &pairs->count, index_size(order));
    if (wf_total(context, &pairs->distinct) < given)
        order->run = wf_array_create(context, &runs, index_size(order));
    WF_RECORD(context->now, note_order, WF_INDEX, &items, .count = &pairs->count, .tag = pairs->tag,
              .rank = pairs->rank, .form = order->form, .origin = order->origin, .run = order->run);
}

/* Where the origins of the first lane's `entry` start. */
static int64_t start_of_run(weft_context *context, const wf_entry_order *order, int64_t entry)
{
    if (!order->run)
        return entry;
    union {
        int32_t narrow;
        int64_t wide;
    } start = {.wide = 0};
    wf_fetch(context, &start, wf_array_memory(order->run, 0) + entry * index_size(order),
             index_size(order), context->on_gpu ? WEFT_DEVICE : WEFT_HOST);
    return order->form.wide ? start.wide : start.narrow;
}

/* Replaces an array that the first lane holds by one with a stretch of it on each lane. */
static void deal(weft_context *context, wf_array **array, const wf_extent *first,
                 const wf_extent *count)
{
    wf_transfer transfers[WF_MAX_LANES];
    int listed = 0;
    FOR_LANES (lane, context)
        if (count->of[lane] > 0)
            transfers[listed++] = (wf_transfer){0, lane, first->of[lane], 0, count->of[lane], 0};
    wf_array *dealt = wf_array_create(context, count, wf_array_element_size(*array));
    wf_graph_exchange(context->now, *array, dealt, transfers, listed);
    wf_array_destroy(*array);
    *array = dealt;
}

void wf_entry_order_deal(weft_context *context, wf_entry_order *order, const wf_extent *entries)
{
    if (!order->origin || context->lanes == 1 || !wf_wait(context))
        return;
    const wf_extent first_entry = wf_end_to_end(context, entries),
                    runs = wf_plus(context, entries, 1);
    wf_extent origins = {{0}};
    int64_t begin = 0;
    FOR_LANES (lane, context) {
        const int64_t end = start_of_run(context, order, first_entry.of[lane] + entries->of[lane]);
        origins.of[lane] = end - begin;
        begin = end;
    }
    const wf_extent first_origin = wf_end_to_end(context, &origins);
    deal(context, &order->origin, &first_origin, &origins);
    if (order->run)
        deal(context, &order->run, &first_entry, &runs);
    order->first = wf_each(context, 0);
    order->count = wf_each(context, order->count.of[0]);
}

int64_t wf_entry_order_length(const weft_context *context, const wf_entry_order *order)
{
    if (order->route.owner)
        return order->route.entries;
    const int last = context->lanes - 1; /* whose stretch ends last; those of COO overlap */
    return order->first.of[last] + order->count.of[last];
}

void wf_entry_order_destroy(wf_entry_order *order)
{
    free(order->route.owner);
    WF_DESTROY(order->origin, order->run);
}
