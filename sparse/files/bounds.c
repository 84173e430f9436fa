#include "bounds.h"

#include "quota.h"

#include <inttypes.h>

enum {
    FREE_ROWS = 1 << 22,
    ROWS_PER_ENTRY = 16,
    SMALL_PROMISE = 1 << 20, /* is tested by reading, which finds the very place of the fault */
    GZIP_BEST_RATIO = 1032   /* two bits for a match of 258 bytes */
};

bool wf_check_shape(const wf_input *input, int64_t rows, int64_t cols)
{
    if (rows < 0 || cols < 0)
        return wf_input_fail(input, "the size %" PRId64 " x %" PRId64 " is negative", rows, cols);
    if (rows > WF_MAX_DIMENSION || cols > WF_MAX_DIMENSION)
        return wf_input_fail(input,
                             "the size %" PRId64 " x %" PRId64
                             " is over the readers' limit of %d rows or columns",
                             rows, cols, WF_MAX_DIMENSION);
    return true;
}

bool wf_check_filled(wf_failure *failure, const char *path, int64_t rows, int64_t cols,
                     int64_t entries)
{
    const int64_t excess = (rows > cols ? rows : cols) - FREE_ROWS;
    return (excess + ROWS_PER_ENTRY - 1) / ROWS_PER_ENTRY <= entries ||
           wf_fail(failure, WEFT_BAD_FILE,
                   "%s: the size %" PRId64 " x %" PRId64 " is too large for %" PRId64
                   " entries; a file may have %d rows or columns, and %d more for each entry",
                   path, rows, cols, entries, FREE_ROWS, ROWS_PER_ENTRY);
}

bool wf_check_room(const wf_input *input, int64_t entries, int size)
{
    const int64_t half = wf_memory_quota() / 2;
    const int64_t cap = input->context->options.memory;
    const bool is_capped = cap > 0 && cap < half;
    const int64_t room = is_capped ? cap : half;
    return entries <= room / size ||
           wf_fail(input->failure, WEFT_OUT_OF_MEMORY,
                   "%s: a rank would need %.0f bytes to read it, but %s is %" PRId64, input->path,
                   (double)entries * size,
                   is_capped ? "the option memory" : "half of the host's memory", room);
}

bool wf_check_promise(const wf_input *input, int64_t entries, int stored, int held)
{
    const int64_t most_bytes = input->size + input->gzipped_size * GZIP_BEST_RATIO;
    if (entries > SMALL_PROMISE && most_bytes > 0 && entries > most_bytes / stored)
        return wf_input_fail(input,
                             "the header promises %" PRId64 " entries, which a file of %" PRId64
                             " bytes cannot hold; it may be cut short",
                             entries, input->size + input->gzipped_size);
    return wf_check_room(input, entries / input->context->ranks, held);
}
