/* GPU memory that a test owns, as an application would. It lasts as long as the case. */
#pragma once

#include <stddef.h>

/* These fail in a build without a GPU. */
void *copy_to_device(const void *host, size_t bytes);
void *copy_to_host(const void *device, size_t bytes);
