/* Turns records into the bytes of a file, a bounded chunk at a time. */
#pragma once

#include "sections.h"

#include <locale.h>

typedef struct {
    int64_t chunk_size; /* a chunk ends with the record that reaches it, before compression */
    bool compresses;    /* each chunk is then a gzip member, and members may follow each other */
    locale_t c_locale;
    wf_failure *failure;
} wf_encoder;

typedef struct {
    char *bytes; /* for free() */
    int64_t size;
} wf_chunk;

/* Takes the section's next records. The chunk is empty at their end, and after any failure. */
wf_chunk wf_encode_chunk(const wf_encoder *encoder, wf_section *section);
