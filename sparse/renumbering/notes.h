/* Messages on the host to the owners of rows. All calls are collective, and return memory for
 * free(), or NULL on failure. */
#pragma once

#include "directory.h"

typedef struct {
    int32_t row, value;
} wf_note;

/* Dispatches each note to the owner of its row. It arrives with the owner's own number for that. */
wf_note *wf_tell_owners(weft_context *context, const int64_t *directory, const wf_note *notes,
                        int64_t count, int64_t *received);

/* Replaces each of the `rows` by its element in its owner's `table`. */
void wf_look_up(weft_context *context, const int64_t *directory, const int32_t *table,
                int32_t *rows, int64_t count);

/* The inverse of a permutation, of which this rank has the `count` elements from `first` on. The
 * result has an element for each of the rank's rows in the directory. */
int32_t *wf_invert(weft_context *context, const int64_t *directory, const int32_t *permutation,
                   int64_t first, int64_t count);
