/* A file being written, which takes the place of an existing one only once it is complete. */
#pragma once

#include "failure.h"

#include <locale.h>
#include <zlib.h>

typedef struct {
    const char *path;
    char *target;    /* `path` with its links followed */
    char *temporary; /* beside the target; NULL when writing straight to a device or a pipe */
    int descriptor;
    gzFile stream;
    locale_t c_locale;
    int error; /* the errno of the first write that failed; later ones do nothing */
    wf_failure *failure;
} wf_output;

/* After a failure there is nothing to close. */
bool wf_output_open(wf_output *output, const char *path, bool compressed, wf_failure *failure);

void wf_output_write(wf_output *output, const void *bytes, int size);

/* Prints a short text, as in the "C" locale. */
__attribute__((format(printf, 2, 3))) void wf_output_print(wf_output *output, const char *format,
                                                           ...);

/* Fails if any write has. */
bool wf_output_check(const wf_output *output);

/* Puts the file in place, unless a write has failed or `failure` holds some other failure. */
bool wf_output_close(wf_output *output);
