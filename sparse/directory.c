#include "directory.h"

#include "huge_pages.h"
#include "scalar_type.h"

int64_t *wf_directory_create(weft_context *context, int64_t own_rows)
{
    int64_t *first = wf_allocate(&context->failure, context->ranks + 1, sizeof *first);
    if (!first || !wf_ranks_gather(context, &own_rows, sizeof own_rows, first + 1)) {
        free(first);
        return NULL;
    }
    for (int rank = 0; rank < context->ranks; rank++)
        first[rank + 1] += first[rank];
    return first;
}

static char *sort_by_rank(weft_context *context, const char *records, const int32_t *rank,
                          int64_t count, int64_t size, const int64_t *count_to)
{
    int64_t *next = wf_allocate(&context->failure, context->ranks, sizeof *next);
    char *sorted = wf_allocate_on_huge_pages(&context->failure, count, size);
    if (next && sorted) {
        for (int to = 1; to < context->ranks; to++)
            next[to] = next[to - 1] + count_to[to - 1];
        for (int64_t i = 0; i < count; i++)
            wf_copy_element(sorted, next[rank[i]]++, records, i, size);
    }
    free(next);
    return sorted;
}

void *wf_dispatch(weft_context *context, const void *records, const int32_t *rank, int64_t count,
                  int64_t size, int64_t *received)
{
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    bool is_sorted = true;
    for (int64_t i = 0, end = wf_failed(context) ? 0 : count; i < end; i++) {
        count_to[rank[i]]++;
        is_sorted &= i == 0 || rank[i - 1] <= rank[i];
    }
    char *sorted = is_sorted ? NULL : sort_by_rank(context, records, rank, count, size, count_to);
    void *arrived =
        wf_ranks_route(context, is_sorted ? records : sorted, count_to, (int)size, received);
    free(sorted);
    free(count_to);
    return arrived;
}
