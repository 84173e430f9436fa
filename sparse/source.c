/* Opens a file or a matrix of the gallery on all ranks. */
#include "source.h"

#include "huge_pages.h"
#include "ranks.h"
#include "scalar_type.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static weft_source_info describe(const weft_source *source)
{
    if (source->gallery) {
        const int64_t order = wf_gallery_order(source->gallery);
        return (weft_source_info){.rows = order, .cols = order};
    }
    const wf_file *file = &source->file;
    return (weft_source_info){file->rows, file->matrix.cols, wf_is_complex(file->matrix.type),
                              file->rhs != NULL};
}

static weft_source *open_share(weft_context *context, const char *name)
{
    const size_t name_size = strlen(name) + 1;
    weft_source *source = wf_allocate(&context->failure, 1, (int64_t)(sizeof *source + name_size));
    if (!source)
        return NULL;
    source->context = wf_context_retain(context);
    memcpy(source->name, name, name_size);
    if (wf_gallery_names(name))
        source->gallery = wf_gallery_open(name, &context->failure);
    const int64_t order = source->gallery ? wf_gallery_order(source->gallery) : -1;
    if (wf_check_ranks_alike(context, name, &order, sizeof order) && !source->gallery)
        wf_file_read(context, name, &source->file);
    source->info = describe(source);
    return source;
}

weft_status weft_source_open(weft_context *context, const char *name, weft_source **source)
{
    if (source)
        *source = NULL;
    if (!context)
        return wf_refuse("weft_source_open: context is NULL");
    wf_enter(context);
    weft_source *made = NULL;
    if (name && source)
        made = open_share(context, name);
    else
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_source_open: %s is NULL",
                source ? "name" : "source");

    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK && source)
        *source = made;
    else
        weft_source_close(made);
    return status;
}

void weft_source_close(weft_source *source)
{
    if (!source)
        return;
    if (source->gallery)
        wf_gallery_close(source->gallery);
    wf_file_free(&source->file);
    weft_context_destroy(source->context);
    free(source);
}

weft_status weft_source_get_info(const weft_source *source, weft_source_info *info)
{
    if (!source || !info)
        return wf_refuse("weft_source_get_info: %s is NULL", source ? "info" : "source");
    *info = source->info;
    return WEFT_OK;
}

bool wf_source_check_type(const weft_source *source, weft_type type)
{
    wf_failure *failure = &source->context->failure;
    if (!wf_is_type(type))
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "type is not a weft_type");
    return wf_is_complex(type) || !source->info.is_complex ||
           wf_fail(failure, WEFT_BAD_ARGUMENT, "%s: complex values need a complex type",
                   source->name);
}

void *wf_retype(weft_type given, const void *values, int64_t count, weft_type type,
                wf_failure *failure)
{
    void *copy = wf_allocate_on_huge_pages(failure, count, wf_size_of(type));
    for (int64_t i = 0; copy && i < count; i++)
        wf_set_value(type, copy, i, wf_value_at(given, values, i));
    return copy;
}

void wf_check_underflow(const weft_source *source, const double *values, int64_t count,
                        weft_type type)
{
    enum { ALL_ZERO, ALL_TINY, SOME_NORMAL };
    const int64_t parts = count * (1 + wf_is_complex(source->file.matrix.type));
    int64_t size = wf_is_single(type) ? ALL_ZERO : SOME_NORMAL;
    for (int64_t i = 0; values && i < parts && size != SOME_NORMAL; i++)
        if (values[i] != 0)
            size = fabs(values[i]) < FLT_MIN ? ALL_TINY : SOME_NORMAL;
    if (wf_ranks_max(source->context, size) == ALL_TINY)
        wf_fail(&source->context->failure, WEFT_BAD_ARGUMENT,
                "%s: all its values are too small for float; use double, or scale them",
                source->name);
}
