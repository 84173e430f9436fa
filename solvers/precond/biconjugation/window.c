#include "window.h"

#include "../prepare/host_scalars.h"
#include "host_sort.h"

#include <stdlib.h>

/* An overlap is no larger than its block, unless it is small. */
enum { LAYERS = 3, SMALL_OVERLAP = 4096 };

typedef struct wf_borrowed_entry {
    int64_t row, column;
    double complex value;
} borrowed_entry;

/* Entries are numbered as in the draft, with the borrowed ones before them, below 0. */
typedef struct {
    int64_t begin, end;
} entry_range;

static int64_t first_borrowed(const wf_known_rows *known, int64_t row)
{
    int64_t low = 0, high = known->borrowed_count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (known->borrowed[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low - known->borrowed_count;
}

/* Empty if the row is not known. */
static entry_range entries_of(const wf_known_rows *known, int64_t row)
{
    const wf_draft *own = &known->own;
    if (row < own->first)
        return (entry_range){first_borrowed(known, row), first_borrowed(known, row + 1)};
    return (entry_range){own->start[row - own->first], own->start[row - own->first + 1]};
}

static int64_t column_at(const wf_known_rows *known, int64_t k)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): with none borrowed, no k is below 0 */
    return k < 0 ? known->borrowed[known->borrowed_count + k].column : known->own.column[k];
}

static double complex value_at(const wf_known_rows *known, int64_t k)
{
    return k < 0 ? known->borrowed[known->borrowed_count + k].value
                 : wf_host_scalar(known->own.type, known->own.value, k);
}

/* Counts the entries of the window's rows that lie before `first`, and may list their columns. */
static int64_t list_earlier(const wf_known_rows *known, const wf_window *window, int64_t *list)
{
    int64_t count = 0;
    for (int64_t place = 0; place < window->overlap + window->count; place++) {
        const entry_range row = entries_of(known, wf_window_row(window, place));
        for (int64_t k = row.begin; k < row.end && column_at(known, k) < window->first;
             k++, count++)
            if (list)
                list[count] = column_at(known, k);
    }
    return count;
}

/* Adds a layer of neighbours, if there is room for it. Those before it are listed again. */
static void widen(const wf_known_rows *known, wf_window *window)
{
    wf_failure *failure = known->own.failure;
    if (failure->status)
        return;
    const int64_t listed = list_earlier(known, window, NULL);
    int64_t *row = wf_allocate(failure, listed, sizeof *row);
    if (!row)
        return;
    list_earlier(known, window, row);
    const int64_t count = wf_sort_distinct(row, listed);
    if (count > window->count && count > SMALL_OVERLAP) {
        free(row);
        return;
    }
    free(window->earlier);
    window->earlier = row;
    window->overlap = count;
}

typedef struct {
    int64_t row, rank;
} request;

/* Collective. Returns the requests for this rank's rows, in the order of the ranks that ask. */
static request *ask(weft_context *context, const wf_window *window, int64_t *received)
{
    wf_failure *failure = &context->failure;
    int64_t *first = wf_allocate(failure, context->ranks, sizeof *first);
    int64_t *count_to = wf_allocate(failure, context->ranks, sizeof *count_to);
    request *sent = wf_allocate(failure, window->overlap, sizeof *sent);
    if (wf_ranks_gather(context, &window->first, sizeof *first, first))
        for (int64_t k = 0; k < window->overlap; k++) {
            sent[k] = (request){window->earlier[k], context->rank};
            count_to[wf_owner_of(first, context->ranks, sent[k].row)]++;
        }
    request *asked = wf_ranks_route(context, sent, count_to, sizeof *sent, received);
    free(first);
    free(count_to);
    free(sent);
    return asked;
}

/* Collective. Replaces the borrowed entries by those of the window's earlier rows. */
static void borrow(wf_known_rows *known, const wf_window *window)
{
    weft_context *context = known->own.context;
    int64_t requests = 0, entries = 0;
    request *asked = ask(context, window, &requests);
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    for (int64_t r = 0; count_to && r < requests; r++) {
        const entry_range row = entries_of(known, asked[r].row);
        count_to[asked[r].rank] += row.end - row.begin;
        entries += row.end - row.begin;
    }
    borrowed_entry *sent = wf_allocate(&context->failure, entries, sizeof *sent), *next = sent;
    for (int64_t r = 0; r < requests && !wf_failed(context); r++) {
        const entry_range row = entries_of(known, asked[r].row);
        for (int64_t k = row.begin; k < row.end; k++)
            *next++ = (borrowed_entry){asked[r].row, column_at(known, k), value_at(known, k)};
    }
    free(known->borrowed);
    known->borrowed = wf_ranks_route(context, sent, count_to, sizeof *sent, &known->borrowed_count);
    free(asked);
    free(count_to);
    free(sent);
}

wf_known_rows wf_known_rows_create(weft_matrix *a, wf_preparation how)
{
    wf_known_rows known = {.own = wf_draft_create(a, how)};
    wf_window window = {.first = known.own.first, .count = known.own.count};
    for (int layer = 0; layer < LAYERS && a->context->ranks > 1; layer++) {
        widen(&known, &window);
        borrow(&known, &window);
    }
    free(window.earlier);
    return known;
}

void wf_known_rows_destroy(wf_known_rows *known)
{
    wf_draft_destroy(&known->own);
    free(known->borrowed);
}

wf_window wf_window_around(const wf_known_rows *known, int64_t first, int64_t count)
{
    wf_window window = {.first = first, .count = count};
    for (int layer = 0; layer < LAYERS && first > 0; layer++)
        widen(known, &window);
    int64_t kept = 0;
    for (int64_t k = 0; k < window.overlap; k++) {
        const entry_range row = entries_of(known, window.earlier[k]);
        if (row.begin < row.end)
            window.earlier[kept++] = window.earlier[k];
    }
    window.overlap = kept;
    return window;
}

/* -1 for a row outside the window. */
static int64_t place_of(const wf_window *window, int64_t row)
{
    if (row >= window->first)
        return row < window->first + window->count ? window->overlap + row - window->first : -1;
    if (window->overlap == 0 || row < window->earlier[0])
        return -1;
    const int64_t place = wf_owner_of(window->earlier, window->overlap, row);
    return window->earlier[place] == row ? place : -1;
}

wf_rows wf_window_block(const wf_known_rows *known, const wf_window *window)
{
    wf_failure *failure = known->own.failure;
    const int64_t order = window->overlap + window->count;
    if (order > INT32_MAX)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "pc=sainv has too many rows on a rank: use more ranks");
    wf_rows block = wf_rows_create(order, 0, true, failure);
    for (int64_t i = 0, next = 0; i < order && !failure->status; i++) {
        const entry_range row = entries_of(known, wf_window_row(window, i));
        if (!wf_rows_reserve(&block, next + row.end - row.begin, failure))
            break;
        for (int64_t k = row.begin; k < row.end; k++) {
            const int64_t j = place_of(window, column_at(known, k));
            if (j >= 0) {
                block.column[next] = (int32_t)j;
                block.value[next++] = value_at(known, k);
            }
        }
        block.start[i + 1] = next;
    }
    return block;
}
