/* Sets a vector from a source. The two may be split over the ranks in different ways, so each rank
 * sends the values that it read to their owners, where they arrive in the order of the file. */
#include "source.h"

#include "files/values.h"
#include "ranks.h"
#include "vector.h"

#include <stdlib.h>

typedef struct {
    int64_t index;
    weft_complex value;
} element;

/* A place among the values that this rank has read. It starts with `row` and `next` at 0. */
typedef struct {
    const wf_file *file;
    int64_t row, next;
} cursor;

/* This rank's part of the vector, as doubles. */
typedef struct {
    wf_range range;
    int parts;
    double *numbers;
} sums;

static int64_t row_of_entry(cursor *at, int64_t k)
{
    const weft_arrays *matrix = &at->file->matrix;
    if (!at->file->is_csr)
        return wf_index_at(matrix, matrix->row, k);
    while (wf_index_at(matrix, matrix->row, at->row + 1) <= k)
        at->row++;
    return at->file->first_row + at->row;
}

/* From the right-hand side, or else from the only column or row. False past the last. */
static bool take_element(cursor *at, element *taken)
{
    const wf_file *file = at->file;
    const weft_arrays *matrix = &file->matrix;
    const int64_t k = at->next++;
    if (k == (file->rhs ? matrix->rows : matrix->entries))
        return false;
    if (file->rhs)
        *taken = (element){file->first_row + k, wf_value_at(matrix->type, file->rhs, k)};
    else /* the row or the column is 0 */
        *taken = (element){row_of_entry(at, k) + wf_index_at(matrix, matrix->column, k),
                           wf_value_at(matrix->type, matrix->value, k)};
    return true;
}

static void add(const sums *own, element term)
{
    double *sum = own->numbers + own->parts * (term.index - own->range.first);
    sum[0] += term.value.re;
    if (own->parts == 2)
        sum[1] += term.value.im;
}

/* Returns this rank's elements, sorted by owner and for free(), with their numbers in `count_to`.
 */
static element *sort_by_owner(const weft_source *source, const int64_t *first_of, int64_t *count_to)
{
    weft_context *context = source->context;
    int64_t count = 0;
    element item;
    for (cursor at = {.file = &source->file}; take_element(&at, &item); count++)
        count_to[wf_owner_of(first_of, context->ranks, item.index)]++;

    element *sorted = wf_allocate(&context->failure, count, sizeof *sorted);
    int64_t *next = wf_allocate(&context->failure, context->ranks, sizeof *next);
    if (sorted && next) {
        for (int rank = 1; rank < context->ranks; rank++)
            next[rank] = next[rank - 1] + count_to[rank - 1];
        for (cursor at = {.file = &source->file}; take_element(&at, &item);)
            sorted[next[wf_owner_of(first_of, context->ranks, item.index)]++] = item;
    }
    free(next);
    return sorted;
}

static void collect(const weft_source *source, const sums *own)
{
    weft_context *context = source->context;
    int64_t *first_of = wf_allocate(&context->failure, context->ranks, sizeof *first_of);
    int64_t *count_to = wf_allocate(&context->failure, context->ranks, sizeof *count_to);
    if (wf_ranks_gather(context, &own->range.first, sizeof *first_of, first_of)) {
        int64_t count = 0;
        element *sent = sort_by_owner(source, first_of, count_to);
        element *received = wf_ranks_route(context, sent, count_to, sizeof *sent, &count);
        for (int64_t i = 0; received && i < count; i++)
            add(own, received[i]);
        free(received);
        free(sent);
    }
    free(count_to);
    free(first_of);
}

static void set_vector(const weft_source *source, weft_vector *vector)
{
    weft_context *context = source->context;
    const bool is_complex = source->info.is_complex;
    sums own = {{vector->layout.first.of[0], vector->layout.local}, 1 + is_complex, NULL};
    own.numbers = wf_allocate(&context->failure, own.range.count * own.parts, sizeof(double));
    if (!own.numbers)
        return;
    collect(source, &own);
    wf_check_underflow(source, own.numbers, own.range.count, vector->type);
    void *values =
        wf_retype(own.numbers, own.range.count, is_complex, vector->type, &context->failure);
    if (!wf_failed(context))
        wf_array_write_all(context, vector->values, &vector->layout.count, values);
    free(values);
    free(own.numbers);
}

static bool check_fit(const weft_source *source, weft_vector *vector)
{
    wf_failure *failure = &source->context->failure;
    const weft_source_info *info = &source->info;
    if (!wf_vector_bring(vector, "to be set", source->context))
        return false;
    if (source->gallery || (!info->has_rhs && info->rows != 1 && info->cols != 1))
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "%s: holds a %lld x %lld matrix, not a vector",
                       source->name, (long long)info->rows, (long long)info->cols);
    const int64_t size = info->has_rhs ? info->rows : info->rows * info->cols;
    if (size != vector->layout.size)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "%s: holds %lld values, where %lld are needed",
                       source->name, (long long)size, (long long)vector->layout.size);
    return wf_source_check_type(source, vector->type);
}

weft_status weft_source_get_vector(weft_source *source, weft_vector *vector)
{
    if (!source)
        return wf_refuse("weft_source_get_vector: source is NULL");
    weft_context *context = source->context;
    wf_enter(context);
    if (!vector)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_source_get_vector: vector is NULL");
    else if (check_fit(source, vector))
        set_vector(source, vector);
    return wf_finish_together(context);
}
