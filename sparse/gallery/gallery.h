/* Model problems of any size, generated a range of rows at a time. */
#pragma once

#include "failure.h"

typedef struct wf_gallery wf_gallery;

/* Whether `name` has the form "gallery:...". */
bool wf_gallery_names(const char *name);

/* `name` is "gallery:KIND:SIZE". NULL on failure. */
wf_gallery *wf_gallery_open(const char *name, wf_failure *failure);
void wf_gallery_close(wf_gallery *gallery);

/* Every matrix of the gallery is square. */
int64_t wf_gallery_order(const wf_gallery *gallery);

/* A bound from below on the entries of this many consecutive rows, if they are a million or so. */
int64_t wf_gallery_least_entries(const wf_gallery *gallery, int64_t rows);

/* Makes the tables that the rows share, unless it has. That takes time in proportion to them. */
bool wf_gallery_prepare(wf_gallery *gallery, wf_failure *failure);

/* Generates `count` rows of a prepared gallery, from `first`, as sorted CSR in host memory:
 * doubles, 0-based 64-bit indices, global columns and row starts from 0. Several threads may call
 * it at once. The caller frees the three arrays; after a failure there is nothing to free. */
bool wf_gallery_generate(const wf_gallery *gallery, int64_t first, int64_t count, int threads,
                         weft_arrays *csr, wf_failure *failure);
