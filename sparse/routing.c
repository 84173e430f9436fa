#include "routing.h"

#include "assembly.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t row, column;
    weft_complex value; /* the bytes of a value of any type */
} entry;

/* A host copy of the caller's array, for free(). */
static char *fetch(weft_context *context, const weft_arrays *coo, const void *array, int64_t size)
{
    char *copy = wf_allocate(&context->failure, coo->entries, size);
    if (!wf_failed(context) && coo->entries > 0)
        wf_fetch(context, copy, array, coo->entries * size, coo->memory);
    return copy;
}

static int64_t checked_index(weft_context *context, const weft_arrays *coo, const char *indices,
                             int64_t i, int64_t count, const char *what)
{
    const int64_t index = wf_index_at(coo, indices, i);
    if (index >= coo->index_base && index - coo->index_base < count)
        return index - coo->index_base;
    wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
            "the %s of entry %lld on rank %d is not from %d to %lld", what, (long long)i + 1,
            context->rank, coo->index_base, (long long)count - 1 + coo->index_base);
    return 0;
}

/* Returns the entries in the order of their owners, for free(). */
static entry *sort_by_owner(const weft_matrix *matrix, const weft_arrays *coo, const int64_t *first,
                            const wf_route *route)
{
    int64_t *count_to = route->count_to;
    weft_context *context = matrix->context;
    const int64_t size = wf_size_of(coo->type);
    char *row = fetch(context, coo, coo->row, wf_index_size(coo));
    char *column = fetch(context, coo, coo->column, wf_index_size(coo));
    char *value = fetch(context, coo, coo->value, size);
    entry *sorted = wf_allocate(&context->failure, coo->entries, sizeof *sorted);
    int64_t *next = wf_allocate(&context->failure, context->ranks, sizeof *next);

    for (int64_t i = 0; i < coo->entries && !wf_failed(context); i++)
        count_to[wf_owner_of(first, context->ranks,
                             checked_index(context, coo, row, i, matrix->rows.size, "row"))]++;
    for (int rank = 1; rank < context->ranks && !wf_failed(context); rank++)
        next[rank] = next[rank - 1] + count_to[rank - 1];
    for (int64_t i = 0; i < coo->entries && !wf_failed(context); i++) {
        const int64_t global = wf_index_at(coo, row, i) - coo->index_base;
        const int64_t owner = wf_owner_of(first, context->ranks, global);
        if (route->place)
            route->place[i] = next[owner];
        entry *place = &sorted[next[owner]++];
        place->row = global - first[owner];
        place->column = checked_index(context, coo, column, i, matrix->cols.size, "column");
        memcpy(&place->value, value + i * size, (size_t)size);
    }
    free(row);
    free(column);
    free(value);
    free(next);
    return sorted;
}

weft_arrays wf_route_entries(weft_matrix *matrix, const weft_arrays *coo)
{
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    weft_arrays own = {
        .rows = coo->rows, .cols = coo->cols, .type = coo->type, .index_type = WEFT_INT64};
    int64_t *first = wf_allocate(failure, context->ranks, sizeof *first);
    wf_route *route = &matrix->order.route;
    route->entries = coo->entries;
    route->count_to = wf_allocate(failure, context->ranks, sizeof *route->count_to);
    if (matrix->order.is_kept)
        route->place = wf_allocate(failure, coo->entries, sizeof *route->place);
    entry *sorted = wf_ranks_gather(context, &matrix->rows.first.of[0], sizeof *first, first)
                        ? sort_by_owner(matrix, coo, first, route)
                        : NULL;
    entry *arrived = wf_ranks_route(context, sorted, route->count_to, sizeof *sorted, &own.entries);
    free(sorted);
    free(first);

    const int64_t size = wf_size_of(coo->type);
    int64_t *row = wf_allocate(failure, own.entries, sizeof *row);
    int64_t *column = wf_allocate(failure, own.entries, sizeof *column);
    char *value = wf_allocate(failure, own.entries, size);
    for (int64_t i = 0; i < own.entries && !wf_failed(context); i++) {
        row[i] = arrived[i].row;
        column[i] = arrived[i].column;
        memcpy(value + i * size, &arrived[i].value, (size_t)size);
    }
    free(arrived);
    own.row = row;
    own.column = column;
    own.value = value;
    return own;
}

void *wf_route_values(const weft_matrix *matrix, const void *value, weft_memory memory)
{
    weft_context *context = matrix->context;
    const wf_route *route = &matrix->order.route;
    const weft_arrays coo = {.entries = route->entries, .memory = memory};
    const int64_t size = wf_size_of(matrix->type);
    char *fetched = memory == WEFT_DEVICE ? fetch(context, &coo, value, size) : NULL;
    const char *given = fetched ? fetched : value;
    char *sorted = wf_allocate(&context->failure, route->entries, size);
    const int64_t count = wf_failed(context) ? 0 : route->entries;
    for (int64_t i = 0; i < count; i++)
        memcpy(sorted + route->place[i] * size, given + i * size, (size_t)size);
    free(fetched);
    int64_t received = 0;
    void *arrived = wf_ranks_route(context, sorted, route->count_to, (int)size, &received);
    free(sorted);
    return arrived;
}
