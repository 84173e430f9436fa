/* Files that last as long as the case. */
#pragma once

#include <stddef.h>

/* A path that ends in `name`, in a new and empty folder. */
const char *scratch_path(const char *name);

/* The path of a new file that holds `content`. */
const char *scratch_file(const char *name, const char *content);
const char *scratch_binary_file(const char *name, const void *content, size_t size);

char *file_content(const char *path);
