/* The file named by --out, as the first rank sees it. Both calls are collective. */
#pragma once

#include <stdbool.h>

/* Complains if `path` could not be written, so that no long solve is made in vain. */
bool output_is_writable(const char *path);

/* Whether writing to `path` would replace something. */
bool output_exists(const char *path);
