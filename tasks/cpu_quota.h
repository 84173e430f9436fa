/* The CPU time that a container or a batch system allows this process. */
#pragma once

/* The tightest quota of the process's cgroup (version 1 or 2) and of those above it, in whole
 * cores and at least 1. INT_MAX if there is none. */
int wf_cpu_quota(void);
