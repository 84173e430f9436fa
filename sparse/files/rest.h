/* The rest of a file being read, open to access in any order. */
#pragma once

#include "input.h"

typedef struct {
    wf_input *input;
    int64_t start, size; /* in the file, once it is uncompressed */
    void *held;          /* all of it, or NULL if it stays in the file */
} wf_rest;

/* Takes no more than the first `limit` bytes of the rest. With `hold` the file is read once and in
 * order, as a pipe requires. Close after a failure too. */
bool wf_rest_open(wf_rest *rest, wf_input *input, int64_t limit, bool hold);
void wf_rest_close(wf_rest *rest);

/* Both take a `part` that lies within the rest, and is counted from its start. */
bool wf_rest_copy(const wf_rest *rest, wf_range part, void *bytes);

/* Returns `room` bytes, for free(), that begin with `part`; or NULL. It reuses held memory, so it
 * must be the last access. */
void *wf_rest_take(wf_rest *rest, wf_range part, int64_t room);
