/* Two counting sorts, so that neither threads nor a shuffled list need counters for all the rows.
 * The first deals the entries to *bands* of rows, which are small enough for a core's cache. The
 * second orders each band where it lies. */
#include "grouping.h"

#include "host_sort.h"
#include "huge_pages.h"
#include "layout.h"
#include "scalar_type.h"
#include "threads.h"

#include <sys/param.h>

enum {
    ENTRIES_OF_BAND = 1 << 12,
    WANTED_BANDS = 1 << 10, /* at most: dealing writes to all of them at once */
    MOST_ROW_BITS = 16,
    PLACE_BITS = 33, /* a key is a column above its entry's place in the band */
    LEAST_ENTRIES_OF_THREAD = 1 << 14
};

typedef struct {
    const weft_arrays *coo, *csr;
    wf_failure *failure;
    int threads, row_bits; /* a band has 2^row_bits rows */
    int64_t bands;
    int64_t *next;  /* [thread bands + band]: a count, then where that thread's next entry goes */
    int64_t *first; /* entry of each band, and the end of the last */
    int64_t *kept;  /* entries of each band, once repeated ones are summed */
    uint16_t *row_in_band;
} grouping;

/* ---- Dealing to bands ---- */

static void count_entries(void *argument, int thread)
{
    const grouping job = *(const grouping *)argument;
    const int32_t *row = job.coo->row;
    const wf_range own = wf_even_part(job.coo->entries, thread, job.threads);
    int64_t *count = job.next + thread * job.bands;
    for (int64_t k = own.first; k < own.first + own.count; k++)
        count[row[k] >> job.row_bits]++;
}

static void place_bands(const grouping *job)
{
    int64_t place = 0;
    for (int64_t band = 0; band < job->bands; band++) {
        for (int thread = 0; thread < job->threads; thread++) {
            int64_t *next = &job->next[thread * job->bands + band];
            const int64_t count = *next;
            *next = place;
            place += count;
        }
        job->first[band + 1] = place;
    }
}

static void deal_entries(void *argument, int thread)
{
    const grouping job = *(const grouping *)argument;
    const weft_arrays coo = *job.coo, csr = *job.csr;
    const int32_t *row = coo.row, *column = coo.column;
    const wf_range own = wf_even_part(coo.entries, thread, job.threads);
    int64_t *next = job.next + thread * job.bands;
    for (int64_t k = own.first; k < own.first + own.count; k++) {
        const int64_t place = next[row[k] >> job.row_bits]++;
        job.row_in_band[place] = (uint16_t)(row[k] & ((1 << job.row_bits) - 1));
        wf_set_index(&csr, (void *)csr.column, place, column[k]);
        wf_copy_element((void *)csr.value, place, coo.value, k, wf_size_of(coo.type));
    }
}

/* ---- Ordering a band ---- */

typedef struct {
    int64_t *end; /* of each row's keys */
    uint64_t *key;
    char *value; /* as dealt */
} scratch;

static wf_range rows_of(const grouping *job, int64_t band)
{
    const int64_t first = band << job->row_bits;
    return (wf_range){first, MIN(job->csr->rows - first, 1 << job->row_bits)};
}

static void key_by_row(const grouping *job, int64_t band, scratch own)
{
    const weft_arrays csr = *job->csr;
    const int64_t first = job->first[band], count = job->first[band + 1] - first;
    const int64_t rows = rows_of(job, band).count;
    const uint16_t *row = job->row_in_band + first;
    memset(own.end, 0, (size_t)(rows + 1) * sizeof *own.end);
    for (int64_t k = 0; k < count; k++)
        own.end[row[k] + 1]++;
    for (int64_t i = 1; i < rows; i++)
        own.end[i] += own.end[i - 1];
    for (int64_t k = 0; k < count; k++)
        own.key[own.end[row[k]]++] =
            (uint64_t)wf_index_at(&csr, csr.column, first + k) << PLACE_BITS | (uint64_t)k;
}

static int64_t place_in(uint64_t key)
{
    return (int64_t)(key & ((UINT64_C(1) << PLACE_BITS) - 1));
}

static bool columns_rise(const uint64_t *key, int64_t count)
{
    bool rise = true;
    for (int64_t k = 1; k < count; k++)
        rise &= key[k - 1] >> PLACE_BITS < key[k] >> PLACE_BITS;
    return rise;
}

/* Puts the sum of repeated entries in the place of the first. Returns how many keys are left. */
static int64_t merge_repeats(weft_type type, void *value, uint64_t *key, int64_t count)
{
    int64_t kept = 0;
    for (int64_t k = 0; k < count; kept++) {
        const uint64_t first = key[kept] = key[k++];
        weft_complex sum = wf_value_at(type, value, place_in(first));
        for (; k < count && key[k] >> PLACE_BITS == first >> PLACE_BITS; k++) {
            const weft_complex term = wf_value_at(type, value, place_in(key[k]));
            sum = (weft_complex){sum.re + term.re, sum.im + term.im};
        }
        wf_set_value(type, value, place_in(first), sum);
    }
    return kept;
}

static void order_band(const grouping *job, int64_t band, scratch own)
{
    const weft_arrays csr = *job->csr;
    const wf_range rows = rows_of(job, band);
    const int64_t size = wf_size_of(csr.type);
    int64_t place = job->first[band];
    key_by_row(job, band, own);
    memcpy(own.value, (const char *)csr.value + place * size,
           (size_t)((job->first[band + 1] - place) * size));
    for (int64_t i = 0, begin = 0; i < rows.count; begin = own.end[i++]) {
        uint64_t *key = own.key + begin;
        int64_t length = own.end[i] - begin;
        if (!columns_rise(key, length)) {
            wf_sort_keys(key, length);
            if (!columns_rise(key, length))
                length = merge_repeats(csr.type, own.value, key, length);
        }
        wf_set_index(&csr, (void *)csr.row, rows.first + i, place);
        for (int64_t k = 0; k < length; k++, place++) {
            wf_set_index(&csr, (void *)csr.column, place, (int64_t)(key[k] >> PLACE_BITS));
            wf_copy_element((void *)csr.value, place, own.value, place_in(key[k]), size);
        }
    }
    job->kept[band] = place - job->first[band];
}

/* The threads get about equal numbers of entries. */
static int64_t first_band_of(const grouping *job, int thread)
{
    if (thread == 0 || thread == job->threads)
        return thread == 0 ? 0 : job->bands;
    return wf_owner_of(job->first, job->bands,
                       wf_even_part(job->coo->entries, thread, job->threads).first);
}

static void order_bands(void *argument, int thread)
{
    const grouping *job = argument;
    const int64_t begin = first_band_of(job, thread), end = first_band_of(job, thread + 1);
    int64_t largest = 0;
    for (int64_t band = begin; band < end; band++)
        largest = MAX(largest, job->first[band + 1] - job->first[band]);
    if (largest >> PLACE_BITS) {
        wf_fail(job->failure, WEFT_BAD_ARGUMENT,
                "a few neighbouring rows have %lld entries, which is too many to sort",
                (long long)largest);
        return;
    }
    const scratch own = {wf_allocate(job->failure, (1 << job->row_bits) + 1, sizeof *own.end),
                         wf_allocate(job->failure, largest, sizeof *own.key),
                         wf_allocate(job->failure, largest, wf_size_of(job->csr->type))};
    for (int64_t band = begin; own.end && own.key && own.value && band < end; band++)
        order_band(job, band, own);
    free(own.end);
    free(own.key);
    free(own.value);
}

/* ---- The whole ---- */

static void move_back(const void *array, int64_t size, wf_range elements, int64_t gap)
{
    char *from = (char *)array + elements.first * size;
    memmove(from - gap * size, from, (size_t)(elements.count * size));
}

/* Repeated entries have left gaps after their bands. Returns the number of entries. */
static int64_t close_gaps(const grouping *job)
{
    const weft_arrays csr = *job->csr;
    int64_t entries = 0;
    for (int64_t band = 0; band < job->bands; entries += job->kept[band++]) {
        const wf_range rows = rows_of(job, band), kept = {job->first[band], job->kept[band]};
        const int64_t gap = kept.first - entries;
        if (gap == 0)
            continue;
        move_back(csr.column, wf_index_size(&csr), kept, gap);
        move_back(csr.value, wf_size_of(csr.type), kept, gap);
        for (int64_t i = rows.first; i < rows.first + rows.count; i++)
            wf_set_index(&csr, (void *)csr.row, i, wf_index_at(&csr, csr.row, i) - gap);
    }
    wf_set_index(&csr, (void *)csr.row, csr.rows, entries);
    return entries;
}

bool wf_group_by_row(weft_context *context, const weft_arrays *coo, weft_arrays *csr)
{
    wf_failure *failure = &context->failure;
    *csr = *coo;
    csr->index_type = coo->entries > INT32_MAX ? WEFT_INT64 : WEFT_INT32;
    csr->row = wf_allocate_on_huge_pages(failure, coo->rows + 1, wf_index_size(csr));
    csr->column = wf_allocate_on_huge_pages(failure, coo->entries, wf_index_size(csr));
    csr->value = wf_allocate_on_huge_pages(failure, coo->entries, wf_size_of(coo->type));

    grouping job = {.coo = coo, .csr = csr, .failure = failure};
    job.threads = (int)MIN(context->host_threads, coo->entries / LEAST_ENTRIES_OF_THREAD + 1);
    const int64_t wanted = MIN(coo->entries / ENTRIES_OF_BAND + 1, WANTED_BANDS);
    while (job.row_bits < MOST_ROW_BITS && coo->rows >> job.row_bits >= wanted)
        job.row_bits++;
    job.bands = (coo->rows >> job.row_bits) + 1;
    job.next = wf_allocate(failure, job.threads * job.bands, sizeof *job.next);
    job.first = wf_allocate(failure, job.bands + 1, sizeof *job.first);
    job.kept = wf_allocate(failure, job.bands, sizeof *job.kept);
    job.row_in_band = wf_allocate_on_huge_pages(failure, coo->entries, sizeof *job.row_in_band);
    if (!wf_failed(context)) {
        wf_run_on_threads(job.threads, count_entries, &job);
        place_bands(&job);
        wf_run_on_threads(job.threads, deal_entries, &job);
        wf_run_on_threads(job.threads, order_bands, &job);
    }
    if (!wf_failed(context))
        csr->entries = close_gaps(&job);
    free(job.next);
    free(job.first);
    free(job.kept);
    free(job.row_in_band);
    return !wf_failed(context);
}
