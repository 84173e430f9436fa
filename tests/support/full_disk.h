/* A limit on the size of files stands in for a full disk. */
#pragma once

#include <sys/resource.h>

/* Returns the limit that it replaces. */
rlim_t limit_file_size(rlim_t bytes);
