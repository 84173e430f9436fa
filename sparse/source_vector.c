/* Sets a vector from a source. The two may be split over the ranks in different ways, so each rank
 * sends the values that it read to their owners, where they arrive in the order of the file. */
#include "source.h"

#include "directory.h"
#include "huge_pages.h"
#include "vector.h"

#include <math.h>

/* The place in the vector of each value that this rank has read, for free(). The values are the
 * right-hand side, or else the only column or row. */
static int32_t *list_places(const wf_file *file, int64_t count, wf_failure *failure)
{
    const weft_arrays *a = &file->matrix;
    int32_t *place = wf_allocate_on_huge_pages(failure, count, sizeof *place);
    for (int64_t k = 0, i = 0; place && k < count; k++)
        if (file->rhs) {
            place[k] = (int32_t)(file->first_row + k);
        } else {
            while (file->is_csr && wf_index_at(a, a->row, i + 1) <= k)
                i++;
            const int64_t row = file->is_csr ? file->first_row + i : wf_index_at(a, a->row, k);
            place[k] = (int32_t)(row + wf_index_at(a, a->column, k)); /* one of them is 0 */
        }
    return place;
}

/* Collective. Adds up this rank's part of the vector in `sums`, which has the file's type. */
static void collect(const weft_source *source, const wf_layout *layout, double *sums)
{
    weft_context *context = source->context;
    const wf_file *file = &source->file;
    const int64_t count = file->rhs ? file->matrix.rows : file->matrix.entries;
    int64_t *directory = wf_directory_create(context, layout->local), received = 0;
    int32_t *place = list_places(file, count, &context->failure);
    int32_t *owner = wf_allocate_on_huge_pages(&context->failure, count, sizeof *owner);
    for (int64_t k = 0; k < count && !wf_failed(context); k++)
        owner[k] = (int32_t)wf_owner_of(directory, context->ranks, place[k]);

    const int parts = wf_value_parts(file->matrix.type);
    int32_t *own_place = wf_dispatch(context, place, owner, count, sizeof *place, &received);
    double *term = wf_dispatch(context, file->rhs ? file->rhs : file->matrix.value, owner, count,
                               wf_size_of(file->matrix.type), &received);
    for (int64_t k = 0; k < received; k++)
        for (int part = 0; part < parts; part++)
            sums[parts * (own_place[k] - layout->first.of[0]) + part] += term[parts * k + part];
    free(term);
    free(own_place);
    free(owner);
    free(place);
    free(directory);
}

/* A value may be too large for float, and a sum of repeated ones for double. */
static void check_overflow(const weft_source *source, const weft_vector *vector, const void *values)
{
    const int parts = wf_value_parts(vector->type);
    for (int64_t i = 0; i < vector->layout.local * parts && !wf_failed(source->context); i++)
        if (!isfinite(wf_value_part(vector->type, values, i)))
            wf_fail(&source->context->failure, WEFT_BAD_ARGUMENT,
                    "%s: value %lld is too large for the vector's type", source->name,
                    (long long)vector->layout.first.of[0] + i / parts + 1);
}

static void set_vector(const weft_source *source, weft_vector *vector)
{
    weft_context *context = source->context;
    const weft_type type = source->file.matrix.type;
    const int64_t count = vector->layout.local;
    double *sums = wf_allocate_on_huge_pages(&context->failure, count, wf_size_of(type));
    if (!sums)
        return;
    collect(source, &vector->layout, sums);
    wf_check_underflow(source, sums, count, vector->type);
    void *values = wf_retype(type, sums, count, vector->type, &context->failure);
    check_overflow(source, vector, values);
    if (wf_agree(context))
        wf_array_write_all(context, vector->values, &vector->layout.count, values);
    free(values);
    free(sums);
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
