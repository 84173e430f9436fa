/* The rest of a file being read, open to access in any order. */
#pragma once

#include "input.h"

typedef struct {
    wf_input *input;
    int64_t start, size; /* in the file, once it is uncompressed */
    void *held;          /* all of it, or NULL if it stays in the file */
} wf_remainder;

/* Takes no more than the first `limit` bytes of the rest. With `hold` the file is read once and in
 * order, as a pipe requires. Close after a failure too. */
bool wf_remainder_open(wf_remainder *rest, wf_input *input, int64_t limit, bool hold);
void wf_remainder_close(wf_remainder *rest);

/* Both take a `part` that lies within the remainder, and is counted from its start. */
bool wf_remainder_copy(const wf_remainder *rest, wf_range part, void *bytes);

/* Returns `room` bytes, for free(), that begin with `part`; or NULL. It reuses held memory, so it
 * must be the last access. */
void *wf_remainder_take(wf_remainder *rest, wf_range part, int64_t room);
