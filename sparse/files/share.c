#include "share.h"

#include <stdlib.h>
#include <string.h>

enum { BINS_PER_RANK = 256 };

int64_t wf_share_boundary(const weft_context *context, int64_t wanted, int64_t rows)
{
    const int64_t block = context->options.block_size;
    if (block > 1 && rows % block == 0)
        return (wanted + block / 2) / block * block;
    return wf_split_near(wanted, rows, context->ranks);
}

static wf_range share_between(const weft_context *context, int64_t begin, int64_t end, int64_t rows)
{
    const int64_t first = wf_share_boundary(context, begin, rows);
    return (wf_range){first, wf_share_boundary(context, end, rows) - first};
}

wf_range wf_share_evenly(const weft_context *context, int64_t rows)
{
    const wf_range part = wf_even_part(rows, context->rank, context->ranks);
    return share_between(context, part.first, part.first + part.count, rows);
}

/* ---- Balancing by entries ---- */

/* The entries in each bin of 2^shift rows. */
typedef struct {
    int64_t rows;
    int shift;
    int64_t *entries;
} histogram;

/* Each rank totals some of the bins, and tells the others. */
static bool sum_over_ranks(weft_context *context, int64_t *bins)
{
    int64_t totals[BINS_PER_RANK] = {0}, count = 0;
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    for (int rank = 0; count_to && rank < context->ranks; rank++)
        count_to[rank] = BINS_PER_RANK;
    int64_t *terms = wf_ranks_route(context, bins, count_to, sizeof *bins, &count);
    for (int64_t i = 0; i < count; i++)
        totals[i % BINS_PER_RANK] += terms[i];
    free(terms);
    free(count_to);
    return wf_ranks_gather(context, totals, sizeof totals, bins);
}

/* The row that has `work` entries plus rows before it, if the rows of a bin are alike. */
static int64_t row_after(const histogram *of, int64_t work)
{
    const int64_t width = INT64_C(1) << of->shift;
    for (int64_t first = 0; first < of->rows; first += width) {
        const int64_t rows = of->rows - first < width ? of->rows - first : width;
        const int64_t in_bin = rows + of->entries[first >> of->shift];
        if (work < in_bin)
            return first + (int64_t)((double)work / (double)in_bin * (double)rows + 0.5);
        work -= in_bin;
    }
    return of->rows;
}

wf_range wf_share_by_entries(weft_context *context, int64_t rows, const int32_t *row,
                             int64_t entries)
{
    wf_range own = {0, rows};
    if (context->ranks == 1)
        return own;
    const int64_t bins = (int64_t)context->ranks * BINS_PER_RANK;
    histogram all = {.rows = rows,
                     .entries = wf_allocate(&context->failure, bins, sizeof(int64_t))};
    while (bins << all.shift < rows)
        all.shift++;
    for (int64_t k = 0; all.entries && k < entries; k++)
        all.entries[row[k] >> all.shift]++;
    const wf_range work =
        wf_even_part(rows + wf_ranks_sum(context, entries), context->rank, context->ranks);
    if (all.entries && sum_over_ranks(context, all.entries))
        own = share_between(context, row_after(&all, work.first),
                            row_after(&all, work.first + work.count), rows);
    free(all.entries);
    return own;
}

/* ---- Agreement ---- */

bool wf_check_ranks_alike(weft_context *context, const char *name, const void *facts, int bytes)
{
    char *all = wf_allocate(&context->failure, context->ranks, bytes);
    if (wf_ranks_gather(context, facts, bytes, all))
        for (int rank = 1; rank < context->ranks; rank++)
            if (memcmp(all, all + (int64_t)rank * bytes, (size_t)bytes) != 0)
                wf_fail(&context->failure, WEFT_BAD_FILE,
                        "%s: ranks 0 and %d read different matrices", name, rank);
    free(all);
    return !wf_failed(context);
}
