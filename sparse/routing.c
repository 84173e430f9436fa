#include "routing.h"

#include "directory.h"
#include "huge_pages.h"

/* One of the caller's arrays, within the host's reach. */
typedef struct {
    const void *elements;
    void *copy; /* for free(), if they were on a device */
} on_host;

static on_host fetch(weft_context *context, const void *array, int64_t bytes, weft_memory memory)
{
    if (memory == WEFT_HOST)
        return (on_host){array, NULL};
    void *copy = wf_allocate_on_huge_pages(&context->failure, bytes, 1);
    if (!wf_failed(context) && bytes > 0)
        wf_fetch(context, copy, array, bytes, memory);
    return (on_host){copy, copy};
}

static bool check_indices(weft_context *context, const weft_arrays *coo, const void *indices,
                          int64_t count, const char *what)
{
    if (wf_failed(context))
        return false;
    for (int64_t i = 0; i < coo->entries; i++) {
        const int64_t index = wf_index_at(coo, indices, i);
        if (index < coo->index_base || index - coo->index_base >= count)
            return wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                           "the %s of entry %lld on rank %d is not from %d to %lld", what,
                           (long long)i + 1, context->rank, coo->index_base,
                           (long long)count - 1 + coo->index_base);
    }
    return true;
}

/* The rank that owns each of the rows, for free(). */
static int32_t *find_owners(const weft_matrix *matrix, const weft_arrays *coo, const void *row)
{
    weft_context *context = matrix->context;
    int64_t *directory = wf_directory_create(context, matrix->rows.local);
    int32_t *owner = wf_allocate_on_huge_pages(&context->failure, coo->entries, sizeof *owner);
    if (check_indices(context, coo, row, matrix->rows.size, "row"))
        for (int64_t i = 0; i < coo->entries; i++)
            owner[i] = (int32_t)wf_owner_of(directory, context->ranks,
                                            wf_index_at(coo, row, i) - coo->index_base);
    free(directory);
    return owner;
}

/* Collective. An empty weft_arrays with a form of indices that holds those of every rank. */
static weft_arrays find_common_form(weft_context *context, const weft_arrays *coo)
{
    const bool has_entries = coo->entries > 0;
    const bool is_wide = wf_ranks_max(context, has_entries && coo->index_type == WEFT_INT64);
    /* 1-based only if there are entries, and all of them are. */
    const bool is_from_one = wf_ranks_max(context, has_entries ? 2 - coo->index_base : 0) == 1;
    return (weft_arrays){.index_type = is_wide ? WEFT_INT64 : WEFT_INT32,
                         .index_base = is_from_one ? 1 : 0};
}

/* Collective. Sends indices, which it frees, and returns those that arrive, in the form of `own`.
 */
static void *route_indices(const weft_matrix *matrix, const weft_arrays *coo, on_host given,
                           weft_arrays *own)
{
    weft_context *context = matrix->context;
    const int64_t size = wf_index_size(own), shift = own->index_base - coo->index_base;
    if (size != wf_index_size(coo) || shift != 0) {
        void *converted = wf_allocate_on_huge_pages(&context->failure, coo->entries, size);
        for (int64_t i = 0; i < coo->entries && !wf_failed(context); i++)
            wf_set_index(own, converted, i, wf_index_at(coo, given.elements, i) + shift);
        free(given.copy);
        given = (on_host){converted, converted};
    }
    void *arrived = wf_dispatch(context, given.elements, matrix->order.route.owner, coo->entries,
                                size, &own->entries);
    free(given.copy);
    return arrived;
}

weft_arrays wf_route_entries(weft_matrix *matrix, const weft_arrays *coo)
{
    weft_context *context = matrix->context;
    wf_route *route = &matrix->order.route;
    const int64_t count = coo->entries, size = wf_index_size(coo);
    const on_host row = fetch(context, coo->row, count * size, coo->memory);
    const on_host column = fetch(context, coo->column, count * size, coo->memory);
    *route = (wf_route){count, find_owners(matrix, coo, row.elements)};
    check_indices(context, coo, column.elements, matrix->cols.size, "column");

    weft_arrays own = find_common_form(context, coo);
    own.rows = coo->rows;
    own.cols = coo->cols;
    own.type = coo->type;
    own.value = wf_route_values(matrix, coo->value, coo->memory);
    own.column = route_indices(matrix, coo, column, &own);
    void *own_row = route_indices(matrix, coo, row, &own);
    for (int64_t i = 0; i < own.entries; i++)
        wf_set_index(&own, own_row, i, wf_index_at(&own, own_row, i) - matrix->rows.first.of[0]);
    own.row = own_row;
    if (!matrix->order.is_kept) {
        free(route->owner);
        route->owner = NULL;
    }
    return own;
}

void *wf_route_values(const weft_matrix *matrix, const void *value, weft_memory memory)
{
    weft_context *context = matrix->context;
    const wf_route *route = &matrix->order.route;
    const int64_t size = wf_size_of(matrix->type);
    const on_host given = fetch(context, value, route->entries * size, memory);
    int64_t received = 0;
    void *own = wf_dispatch(context, given.elements, route->owner, route->entries, size, &received);
    free(given.copy);
    return own;
}
