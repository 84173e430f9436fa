/* GPU memory that a test owns, as an application would. It lasts as long as the case. */
#pragma once

#include <stddef.h>

/* These fail in a build without a GPU. */
void *copy_to_device(const void *host, size_t bytes);
void *copy_to_host(const void *device, size_t bytes);

/* A stream that the default one does not wait for, and two copies in it: one behind milliseconds of
 * other work, and one that is complete on return. */
void *make_stream(void);
void copy_late(void *stream, void *to, const void *from, size_t bytes);
void copy_and_wait(void *stream, void *to, const void *from, size_t bytes);
