/* kernels/ops/products/sorted_products.h explains the numbering, the keys and the tags. */
#include "product_sort.h"

#include "ordering.h"

#include <stdlib.h>

struct wf_product_sort {
    const wf_multiplicands *in;
    const wf_row_list *rows;
    wf_array *entry_start, *run_start;
    int shift, bits; /* of the keys */

    int64_t batches;
    int64_t *cut; /* for each lane, the first product of each batch, and the end of the last */

    wf_pairs pairs, spare;
    wf_array *scratch, *segment_sum;
};

typedef struct {
    wf_extent first, count;
} batch;

#define NUMBERING(sort) .entry_start = (sort)->entry_start, .run_start = (sort)->run_start
#define SORTED(sort, some)                                                                         \
    .count = &(some)->count, .shift = (sort)->shift, .key = (sort)->pairs.key,                     \
    .tag = (sort)->pairs.tag, .segment_sum = (sort)->segment_sum

/* Returns how many products there are. */
static wf_extent number_products(wf_product_sort *sort)
{
    const wf_multiplicands *in = sort->in;
    const wf_row_list *rows = sort->rows;
    weft_context *context = in->context;
    sort->entry_start = wf_counts_create(context, &rows->count);
    WF_RECORD(context->now, count_listed_entries, WF_INDEX, &rows->count, .list = rows->row,
              .a_start = in->a->start, .length = sort->entry_start);
    const wf_extent entries = wf_scan(context, sort->entry_start, &rows->count);
    sort->run_start = wf_counts_create(context, &entries);
    WF_RECORD(context->now, count_listed_products, WF_INDEX, &entries, .rows = &rows->count,
              .start = sort->entry_start, .list = rows->row, .a_start = in->a->start,
              .a_column = in->a->column, .b_start = in->b->pattern.start,
              .length = sort->run_start);
    return wf_scan(context, sort->run_start, &entries);
}

/* A batch has whole rows. No row has more products than B has entries. */
static void cut_batches(wf_product_sort *sort, const wf_extent *products)
{
    enum { LEAST_BATCHES = 8 }; /* which keeps the buffers small beside a small product */
    weft_context *context = sort->in->context;
    int64_t most = 0;
    FOR_LANES (lane, context)
        most = products->of[lane] > most ? products->of[lane] : most;
    const int64_t share = most / LEAST_BATCHES + 1;
    const int64_t size = share < WF_MOST_SORTED ? share : WF_MOST_SORTED;
    const int64_t batches = (most + size - 1) / size;

    const wf_extent cuts = wf_each(context, batches + 1);
    wf_array *on_lanes = wf_array_create(context, &cuts, sizeof(int64_t));
    WF_RECORD(context->now, cut_product_batches, WF_INDEX, &cuts, .rows = &sort->rows->count,
              NUMBERING(sort), .size = size, .cut = on_lanes);
    sort->cut = wf_allocate(&context->failure, wf_total(context, &cuts), sizeof *sort->cut);
    if (wf_array_read_all(context, on_lanes, &cuts, sort->cut))
        sort->batches = batches;
    wf_array_destroy(on_lanes);
}

wf_product_sort *wf_product_sort_create(const wf_multiplicands *in, const wf_row_list *rows)
{
    const int64_t count = wf_total(in->context, &rows->count);
    wf_product_sort *sort = count > 0 ? wf_allocate(&in->context->failure, 1, sizeof *sort) : NULL;
    if (!sort)
        return NULL;
    sort->in = in;
    sort->rows = rows;
    sort->shift = wf_bits_for(in->b->matrix->cols.size);
    sort->bits = sort->shift + wf_bits_for(count < WF_MOST_PER_LANE ? count : WF_MOST_PER_LANE);
    const wf_extent products = number_products(sort);
    cut_batches(sort, &products);
    return sort;
}

void wf_product_sort_destroy(wf_product_sort *sort)
{
    if (!sort)
        return;
    WF_DESTROY(sort->entry_start, sort->run_start, sort->scratch, sort->segment_sum);
    wf_pairs_destroy(&sort->pairs);
    wf_pairs_destroy(&sort->spare);
    free(sort->cut);
    free(sort);
}

static batch batch_at(const wf_product_sort *sort, int64_t number)
{
    batch found = {{{0}}, {{0}}};
    FOR_LANES (lane, sort->in->context) {
        const int64_t *cut = &sort->cut[lane * (sort->batches + 1) + number];
        found.first.of[lane] = cut[0];
        found.count.of[lane] = cut[1] - cut[0];
    }
    return found;
}

static void key_products(const wf_product_sort *sort, const batch *some, const wf_pairs *pairs)
{
    WF_RECORD(sort->in->context->direct, key_products, WF_INDEX, &some->count,
              WF_MULTIPLICANDS(sort->in, sort->rows), .rows = &sort->rows->count, NUMBERING(sort),
              .first = &some->first, .shift = sort->shift, .key = pairs->key, .tag = pairs->tag);
}

void wf_product_sort_pattern(const wf_product_sort *sort, wf_array *start, wf_array *column)
{
    for (int64_t number = 0; sort && number < sort->batches; number++) {
        weft_context *context = sort->in->context;
        const batch some = batch_at(sort, number);
        wf_pairs pairs = wf_pairs_create(context, &some.count);
        key_products(sort, &some, &pairs);
        wf_pairs_sort(context, &pairs, sort->bits);
        WF_RECORD(context->now, place_sorted_products, WF_INDEX, &some.count,
                  .list = sort->rows->row, NUMBERING(sort), .first = &some.first,
                  .shift = sort->shift, .key = pairs.key, .rank = pairs.rank, .start = start,
                  .column = column);
        wf_pairs_destroy(&pairs);
    }
}

void wf_product_sort_reserve(wf_product_sort *sort)
{
    if (!sort)
        return;
    weft_context *context = sort->in->context;
    wf_extent largest = {{0}};
    for (int64_t number = 0; number < sort->batches; number++) {
        const batch some = batch_at(sort, number);
        FOR_LANES (lane, context)
            if (some.count.of[lane] > largest.of[lane])
                largest.of[lane] = some.count.of[lane];
    }
    sort->pairs = wf_pairs_create(context, &largest);
    sort->spare = wf_pairs_create(context, &largest);
    sort->scratch = wf_scratch_create(context, WF_KERNEL_sort, &largest);
    const wf_extent windows = wf_blocks(context, &largest, WF_LONGEST_WALK);
    if (sort->in->a->longest_row > WF_LONGEST_WALK)
        sort->segment_sum = wf_array_create(context, &windows, wf_size_of(sort->in->a->type));
}

static void sum_products(const wf_product_sort *sort, const batch *some,
                         const wf_product_target *to)
{
    const wf_multiplicands *in = sort->in;
    const wf_variant variant = wf_variant_of(in->a->type);
    const wf_extent windows = wf_blocks(in->context, &some->count, WF_LONGEST_WALK);
    if (sort->segment_sum)
        WF_RECORD(in->context->direct, sum_product_segments, variant, &windows,
                  WF_MULTIPLICANDS(in, sort->rows), .a_value = in->a->value,
                  .b_value = in->b->value, SORTED(sort, some));
    WF_RECORD(in->context->direct, sum_sorted_products, variant, &some->count,
              WF_PRODUCT_VALUES(in, sort->rows, to), SORTED(sort, some));
}

void wf_product_sort_values(const wf_product_sort *sort, const wf_product_target *to)
{
    for (int64_t number = 0; sort && number < sort->batches; number++) {
        wf_graph *direct = sort->in->context->direct;
        const wf_pairs *pairs = &sort->pairs;
        const batch some = batch_at(sort, number);
        key_products(sort, &some, pairs);
        WF_RECORD(direct, sort, WF_INDEX, &some.count, .bits = sort->bits, .key = pairs->key,
                  .tag = pairs->tag, .spare_key = sort->spare.key, .spare_tag = sort->spare.tag,
                  .scratch = sort->scratch);
        sum_products(sort, &some, to);
    }
}
