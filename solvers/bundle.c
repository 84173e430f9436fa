#include "bundle.h"

#include <stdlib.h>

wf_bundle wf_bundle_create(const wf_problem *a, int capacity)
{
    weft_context *context = a->context;
    wf_bundle bundle = {a, capacity, .stride = wf_padded(context, &a->rows->count)};
    const wf_extent length = wf_scaled(context, &bundle.stride, capacity);
    bundle.all = wf_array_create(context, &length, wf_size_of(a->type));
    bundle.parts = wf_array_record(context, WF_MOST_SUMS * sizeof(wf_number));
    bundle.vector = wf_allocate(&context->failure, capacity, sizeof(wf_array *));
    for (int k = 0; bundle.vector && k < capacity; k++) {
        const wf_extent first = wf_scaled(context, &bundle.stride, k);
        bundle.vector[k] = wf_array_view(bundle.all, &first);
    }
    return bundle;
}

void wf_bundle_destroy(wf_bundle *bundle)
{
    if (bundle->vector)
        wf_array_destroy_all(bundle->vector, (size_t)bundle->capacity);
    free((void *)bundle->vector);
    WF_DESTROY(bundle->all, bundle->parts);
    *bundle = (wf_bundle){0};
}

#define GROUP_OF(bundle_, first, count_)                                                           \
    .count = (count_) - (first) < WF_MOST_SUMS ? (count_) - (first) : WF_MOST_SUMS,                \
    .stride = &(bundle_)->stride, .basis = (bundle_)->vector[first]

void wf_bundle_find_parts(const wf_bundle *bundle, int count, const wf_array *x, wf_array *dots,
                          int at)
{
    const wf_problem *a = bundle->a;
    for (int first = 0; first < count; first += WF_MOST_SUMS)
        WF_RECORD(a->context->now, find_parts, wf_variant_of(a->type), &a->rows->count,
                  GROUP_OF(bundle, first, count), .x = x, .at = at + first, .dots = dots);
}

void wf_bundle_remove_parts(const wf_bundle *bundle, int count, wf_array *x)
{
    const wf_problem *a = bundle->a;
    for (int first = 0; first < count; first += WF_MOST_SUMS) {
        WF_RECORD(a->context->now, find_parts, wf_variant_of(a->type), &a->rows->count,
                  GROUP_OF(bundle, first, count), .x = x, .dots = bundle->parts);
        WF_RECORD(a->context->now, remove_parts, wf_variant_of(a->type), &a->rows->count,
                  GROUP_OF(bundle, first, count), .dots = bundle->parts, .x = x);
    }
}
