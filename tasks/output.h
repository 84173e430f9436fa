/* A file being written, which takes the place of an existing one only once it is complete. One
 * process creates it, and others may join in. Once `failure` holds one, nothing more is written. */
#pragma once

#include "failure.h"

#include <stdio.h>

typedef struct {
    const char *path;
    int descriptor;  /* or -1 */
    int64_t token;   /* random, and in the temporary's name; 0 for a device or a pipe */
    char *target;    /* `path` with its links followed */
    char *temporary; /* beside the target; NULL unless this process has created it */
    wf_failure *failure;
} wf_output;

/* An output that is not open yet. */
wf_output wf_output_for(const char *path, wf_failure *failure);

void wf_output_create(wf_output *output);

/* Opens the temporary that another process has created. It is no failure if it cannot be found. */
void wf_output_join(wf_output *output, int64_t token);

/* Whether it is open, on a file system where several nodes may safely write to one file. */
bool wf_output_is_shareable(const wf_output *output);

void wf_output_seek(wf_output *output, int64_t position);
void wf_output_write(wf_output *output, const char *bytes, int64_t size);

/* Every output ends with both. The first waits for the disk. The second puts the file in place, or
 * removes it if `failure` holds one by then, whatever its origin. */
void wf_output_close(wf_output *output);
void wf_output_settle(wf_output *output);

/* A whole output, whose content `print` gives. */
void wf_output_print(const char *path, wf_failure *failure, void (*print)(FILE *, const void *),
                     const void *argument);

/* Fails unless such an output could be made, and leaves no trace. */
void wf_output_probe(const char *path, wf_failure *failure);
