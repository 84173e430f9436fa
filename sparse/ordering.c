#include "ordering.h"

wf_array *wf_counts_create(weft_context *context, const wf_extent *items)
{
    const wf_extent with_total = wf_plus(context, items, 1);
    return wf_array_zeros(context, &with_total, sizeof(int64_t));
}

wf_extent wf_scan(weft_context *context, wf_array *counts, const wf_extent *items)
{
    const wf_extent with_total = wf_plus(context, items, 1);
    wf_array *scratch = wf_scratch_create(context, WF_KERNEL_scan, &with_total);
    WF_RECORD(context->now, scan, WF_INDEX, &with_total, .values = counts, .scratch = scratch);
    wf_extent total = {{0}};
    wf_array_read_each(context, counts, items, total.of);
    wf_array_destroy(scratch);
    return total;
}

wf_pairs wf_pairs_create(weft_context *context, const wf_extent *count)
{
    wf_pairs pairs = {.count = *count};
    pairs.key = wf_array_create(context, count, sizeof(uint64_t));
    pairs.tag = wf_array_create(context, count, sizeof(int64_t));
    return pairs;
}

void wf_pairs_order(weft_context *context, wf_pairs *pairs, int bits)
{
    wf_pairs spare = {.key = wf_array_create(context, &pairs->count, sizeof(uint64_t))};
    if (pairs->tag)
        spare.tag = wf_array_create(context, &pairs->count, sizeof(int64_t));
    wf_array *scratch = wf_scratch_create(context, WF_KERNEL_sort, &pairs->count);
    WF_RECORD(context->now, sort, WF_INDEX, &pairs->count, .bits = bits, .key = pairs->key,
              .tag = pairs->tag, .spare_key = spare.key, .spare_tag = spare.tag,
              .scratch = scratch);
    wf_array_destroy(scratch);
    wf_pairs_destroy(&spare);
}

void wf_pairs_sort(weft_context *context, wf_pairs *pairs, int bits)
{
    wf_pairs_order(context, pairs, bits);
    const wf_extent with_total = wf_plus(context, &pairs->count, 1);
    pairs->rank = wf_array_create(context, &with_total, sizeof(int64_t));
    WF_RECORD(context->now, mark_distinct, WF_INDEX, &with_total, .count = &pairs->count,
              .key = pairs->key, .mark = pairs->rank);
    pairs->distinct = wf_scan(context, pairs->rank, &pairs->count);
}

void wf_pairs_destroy(wf_pairs *pairs)
{
    wf_array_destroy(pairs->key);
    wf_array_destroy(pairs->tag);
    wf_array_destroy(pairs->rank);
}

int wf_bits_for(int64_t count)
{
    return count > 2 ? 64 - __builtin_clzll((uint64_t)count - 1) : 1;
}
