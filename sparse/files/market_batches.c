/* Reads text that cannot be sought in, on several threads. They take turns to uncompress a buffer
 * of lines and count its records, and each parses its batch while the others have their turn. */
#include "market.h"

#include "threads.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    int64_t first; /* the file's number of its first entry */
    wf_failure failure;
} batch;

typedef struct {
    const wf_market_header *header;
    batch *batches; /* each thread's latest */

    pthread_mutex_t turn; /* guards the rest */
    wf_text *text;
    wf_entries *entries;
    int64_t next;
    bool has_failed;
} reading;

/* Copies the next batch to `lines`, and returns the place for its entries: none, at the end. */
static wf_entries take_turn(reading *job, batch *own, wf_text *lines)
{
    wf_entries place = {0};
    pthread_mutex_lock(&job->turn);
    wf_entries *all = job->entries;
    job->has_failed |= own->failure.status != WEFT_OK;
    if (!job->has_failed && !job->text->at_end && all->count < all->capacity) {
        int64_t records = 0;
        job->has_failed =
            !wf_text_hand_over(job->text, all->capacity - all->count, lines, &records);
        place = *all;
        place.capacity = all->count += records;
        own->first = job->next;
        job->next += records;
    }
    pthread_mutex_unlock(&job->turn);
    return place;
}

static void read_batches(void *argument, int thread)
{
    reading *job = argument;
    batch *own = &job->batches[thread];
    wf_input nothing = wf_input_part(job->text->input, (wf_range){0}, &own->failure);
    wf_text lines;
    wf_text_open(&lines, &nothing);
    for (wf_entries place = take_turn(job, own, &lines); place.count < place.capacity;
         place = take_turn(job, own, &lines))
        wf_market_read_entries(&lines, job->header, &(int64_t){own->first}, &place);
    wf_text_close(&lines);
}

/* A fault in a batch lies before any that the text has met since. */
static void report_first_fault(const reading *job, int threads, wf_failure *failure)
{
    const batch *first = NULL;
    for (const batch *each = job->batches; each < job->batches + threads; each++)
        if (each->failure.status != WEFT_OK && (!first || each->first < first->first))
            first = each;
    if (first)
        wf_replace_failure(failure, first->failure.status, first->failure.message);
}

bool wf_market_read_batches(wf_text *text, const wf_market_header *header, int64_t *next,
                            wf_entries *entries)
{
    wf_failure *failure = text->input->failure;
    const int threads = text->input->context->host_threads;
    reading job = {.header = header,
                   .batches = wf_allocate(failure, threads, sizeof(batch)),
                   .turn = PTHREAD_MUTEX_INITIALIZER,
                   .text = text,
                   .entries = entries,
                   .next = *next};
    if (!job.batches)
        return false;
    wf_run_on_threads(threads, read_batches, &job);
    report_first_fault(&job, threads, failure);
    free(job.batches);
    *next = job.next;
    return failure->status == WEFT_OK;
}
