/* The CPU time and the memory that a container or a batch system allows this process: the tightest
 * limits of its cgroup, of version 1 or 2, and of those above it. */
#pragma once

#include <stdint.h>

/* In whole cores, and at least 1. INT_MAX if there is no limit. */
int wf_cpu_quota(void);

/* In bytes, and at most what the machine has. */
int64_t wf_memory_quota(void);
