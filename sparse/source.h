/* A source: this rank's share of a file, or a matrix of the gallery. */
#pragma once

#include "context.h"
#include "files/files.h"
#include "gallery/gallery.h"

struct weft_source {
    weft_context *context;
    weft_source_info info;
    wf_gallery *gallery; /* or NULL, for a file */
    wf_file file;
    char name[];
};

/* Fails unless `type` can hold the source's values. */
bool wf_source_check_type(const weft_source *source, weft_type type);

/* A copy, for free(), of values in another `type`, which is complex if they are. */
void *wf_retype(weft_type given, const void *values, int64_t count, weft_type type,
                wf_failure *failure);

/* Collective. Fails if every rank's `count` values would underflow in a single-precision `type`. */
void wf_check_underflow(const weft_source *source, const double *values, int64_t count,
                        weft_type type);
