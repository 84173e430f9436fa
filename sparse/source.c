/* Matrices and vectors from a file or from the gallery. */
#include "assembly.h"
#include "files/files.h"
#include "gallery/gallery.h"

#include <stdlib.h>
#include <string.h>

struct weft_source {
    wf_gallery *gallery; /* or NULL, for a file */
    wf_file file;
    char name[];
};

weft_status weft_source_open(const char *name, weft_source **source)
{
    if (!source)
        return wf_refuse("weft_source_open: source is NULL");
    *source = NULL;
    if (!name)
        return wf_refuse("weft_source_open: name is NULL");
    wf_failure failure = {0};
    const size_t name_size = strlen(name) + 1;
    weft_source *made = wf_allocate(&failure, 1, (int64_t)(sizeof *made + name_size));
    if (!made)
        return wf_report(&failure);

    memcpy(made->name, name, name_size);
    if (wf_gallery_names(name))
        made->gallery = wf_gallery_open(name, &failure);
    else
        wf_file_read(name, &made->file, &failure);
    if (failure.status == WEFT_OK)
        *source = made;
    else
        free(made);
    return wf_report(&failure);
}

void weft_source_close(weft_source *source)
{
    if (source && source->gallery)
        wf_gallery_close(source->gallery);
    else if (source)
        wf_file_free(&source->file);
    free(source);
}

static weft_source_info info_of(const weft_source *source)
{
    if (source->gallery) {
        const int64_t order = wf_gallery_order(source->gallery);
        return (weft_source_info){.rows = order, .cols = order};
    }
    const weft_arrays *matrix = &source->file.matrix;
    return (weft_source_info){matrix->rows, matrix->cols, wf_is_complex(matrix->type),
                              source->file.rhs != NULL};
}

weft_status weft_source_get_info(const weft_source *source, weft_source_info *info)
{
    if (!source || !info)
        return wf_refuse("weft_source_get_info: %s is NULL", source ? "info" : "source");
    *info = info_of(source);
    return WEFT_OK;
}

/* A copy, for free(), of doubles or complex doubles in a type that can hold them. */
static void *retype(const double *values, int64_t count, bool are_complex, weft_type type,
                    wf_failure *failure)
{
    void *copy = wf_allocate(failure, count, wf_size_of(type));
    const int64_t parts = count * (1 + are_complex), step = 1 + (wf_is_complex(type) > are_complex);
    for (int64_t i = 0; copy && i < parts; i++)
        if (wf_is_single(type))
            ((float *)copy)[i * step] = (float)values[i];
        else
            ((double *)copy)[i * step] = values[i];
    return copy;
}

static bool check_type(const weft_source *source, weft_type type, wf_failure *failure)
{
    if (!wf_is_type(type))
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "type is not a weft_type");
    return wf_is_complex(type) || !info_of(source).is_complex ||
           wf_fail(failure, WEFT_BAD_ARGUMENT, "%s: complex values need a complex type",
                   source->name);
}

typedef struct {
    const wf_gallery *gallery;
    weft_matrix *matrix;
    weft_arrays piece[WF_MAX_LANES];
} generation;

static void generate_rows(void *argument, int lane)
{
    generation *job = argument;
    const weft_matrix *matrix = job->matrix;
    wf_failure *failure = &matrix->context->failure;
    weft_arrays piece;
    if (!wf_gallery_generate(job->gallery, matrix->rows.first.of[lane], matrix->rows.count.of[lane],
                             &piece, failure))
        return;
    if (piece.type != matrix->type) {
        void *generated = (void *)piece.value;
        piece.value = retype(generated, piece.entries, false, matrix->type, failure);
        piece.type = matrix->type;
        free(generated);
    }
    job->piece[lane] = piece;
}

static weft_matrix *generate(const wf_gallery *gallery, weft_context *context, weft_type type)
{
    const int64_t order = wf_gallery_order(gallery);
    generation job = {.gallery = gallery, .matrix = wf_matrix_create(context, type, order, order)};
    wf_run_on_lanes(context, generate_rows, &job);
    if (!wf_failed(context)) {
        wf_given given = wf_given_borrow(context, job.piece, true);
        wf_assemble_rows(job.matrix, &given);
    }
    FOR_LANES (lane, context) {
        free((void *)job.piece[lane].row);
        free((void *)job.piece[lane].column);
        free((void *)job.piece[lane].value);
    }
    return job.matrix;
}

static weft_matrix *load(const wf_file *file, weft_context *context, weft_type type)
{
    weft_arrays arrays = file->matrix;
    void *retyped = NULL;
    if (arrays.type != type) {
        arrays.value = retyped = retype(arrays.value, arrays.entries, wf_is_complex(arrays.type),
                                        type, &context->failure);
        arrays.type = type;
    }
    weft_matrix *matrix = wf_matrix_from_arrays(context, &arrays, file->is_csr);
    free(retyped);
    return matrix;
}

weft_status weft_source_get_matrix(weft_source *source, weft_context *context, weft_type type,
                                   weft_matrix **matrix)
{
    if (!matrix)
        return wf_refuse("weft_source_get_matrix: matrix is NULL");
    *matrix = NULL;
    if (!source || !context)
        return wf_refuse("weft_source_get_matrix: %s is NULL", source ? "context" : "source");
    wf_enter(context);
    weft_matrix *made = NULL;
    if (check_type(source, type, &context->failure))
        made = source->gallery ? generate(source->gallery, context, type)
                               : load(&source->file, context, type);
    return wf_matrix_deliver(context, made, matrix);
}

static int64_t index_at(const weft_arrays *arrays, const void *indices, int64_t i)
{
    return arrays->index_type == WEFT_INT64 ? ((const int64_t *)indices)[i]
                                            : ((const int32_t *)indices)[i];
}

/* The values of a matrix of one column or one row, for free(). */
static double *flatten(const wf_file *file, int64_t size, wf_failure *failure)
{
    const weft_arrays *matrix = &file->matrix;
    const int parts = 1 + wf_is_complex(matrix->type);
    double *dense = wf_allocate(failure, size, wf_size_of(matrix->type));
    for (int64_t entry = 0, row = 0; dense && entry < matrix->entries; entry++) {
        if (!file->is_csr)
            row = index_at(matrix, matrix->row, entry);
        while (file->is_csr && index_at(matrix, matrix->row, row + 1) <= entry)
            row++;
        const int64_t i = row + index_at(matrix, matrix->column, entry); /* one of them is 0 */
        for (int part = 0; part < parts; part++)
            dense[i * parts + part] += ((const double *)matrix->value)[entry * parts + part];
    }
    return dense;
}

weft_status weft_source_get_vector(weft_source *source, weft_vector *vector)
{
    if (!source || !vector)
        return wf_refuse("weft_source_get_vector: %s is NULL", source ? "vector" : "source");
    const weft_source_info info = info_of(source);
    if (source->gallery || (!info.has_rhs && info.rows != 1 && info.cols != 1))
        return wf_refuse("%s: holds a %lld x %lld matrix, not a vector", source->name,
                         (long long)info.rows, (long long)info.cols);
    const int64_t size = info.has_rhs ? info.rows : info.rows * info.cols;
    if (size != vector->layout.size)
        return wf_refuse("%s: holds %lld values, where %lld are needed", source->name,
                         (long long)size, (long long)vector->layout.size);

    wf_failure failure = {0};
    if (!check_type(source, vector->type, &failure))
        return wf_report(&failure);
    double *flat = info.has_rhs ? NULL : flatten(&source->file, size, &failure);
    const double *values = info.has_rhs ? source->file.rhs : flat;
    void *retyped = values ? retype(values, size, info.is_complex, vector->type, &failure) : NULL;
    const weft_status status =
        retyped ? weft_vector_set(vector, retyped, WEFT_HOST) : wf_report(&failure);
    free(retyped);
    free(flat);
    return status;
}
