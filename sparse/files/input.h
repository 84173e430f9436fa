/* A file being read, gzipped or not, and the failures that name a place in it. */
#pragma once

#include "share.h"

#include <zlib.h>

#ifndef WF_READ_BUFFER_SIZE /* a small one lets short fuzzed inputs cross its ends */
#define WF_READ_BUFFER_SIZE (1 << 18)
#endif

typedef struct {
    const char *path;
    int64_t line;         /* that failures are blamed on, from 1; 0 in a binary file */
    int64_t size;         /* of a regular file that is not gzipped; else 0 */
    int64_t gzipped_size; /* of a regular file that is; else 0 */
    int descriptor;
    gzFile stream;             /* NULL in a part */
    wf_range left;             /* of a part */
    _Atomic int64_t *progress; /* unless NULL, a part adds the bytes that it reads */
    weft_context *context;
    wf_failure *failure;
} wf_input;

bool wf_input_open(wf_input *input, weft_context *context, const char *path);
void wf_input_close(wf_input *input);

/* Some `bytes` of a file that has a `size`, for wf_input_read and wf_input_position alone. Threads
 * may read parts at the same time. A part is not closed. */
wf_input wf_input_part(const wf_input *whole, wf_range bytes, wf_failure *failure);

/* The next byte, left unread; -1 at the end or if it cannot be read. */
int wf_input_peek(wf_input *input);

/* Reads up to `size` bytes. Returns how many: 0 at the end, -1 after a failure. */
int64_t wf_input_read(wf_input *input, void *bytes, int64_t size);

/* Reads until `limit` bytes have come or the file ends. *bytes is for free(), whatever happens. */
bool wf_input_read_up_to(wf_input *input, int64_t limit, void **bytes, int64_t *size);

/* These three also return false if the file is too short, and leave that for the caller to word.
 * Going back in a gzipped file uncompresses it again from its start. */
bool wf_input_read_exactly(wf_input *input, void *bytes, int64_t size);
bool wf_input_skip(wf_input *input, int64_t size);
bool wf_input_seek(wf_input *input, int64_t position);

int64_t wf_input_position(const wf_input *input);

bool wf_input_is_gzipped(const wf_input *input);

/* Counts the bytes that are left, up to `limit`, and may move the position past them. */
bool wf_input_measure_rest(wf_input *input, int64_t limit, int64_t *size);

/* Records WEFT_BAD_FILE as "PATH:LINE: cause", and returns false. */
__attribute__((format(printf, 2, 3))) bool wf_input_fail(const wf_input *input, const char *format,
                                                         ...);

/* Gives *array, which may be NULL, room for `count` items. A failure leaves it as it was. */
bool wf_input_resize(const wf_input *input, void **array, int64_t count, int64_t size);

/* The capacity to follow `capacity` on the way to `promised` items. Arrays grow with the data that
 * arrive, so that a false header cannot exhaust memory. */
int64_t wf_next_capacity(int64_t capacity, int64_t promised);
