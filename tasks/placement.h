/* Where workers and their memory go, by hwloc, inside the CPU mask that the process was given. */
#pragma once

#include "failure.h"

#include <stddef.h>

typedef struct wf_placement wf_placement;

/* Reads the machine's topology and the process's mask. NULL on failure. */
wf_placement *wf_placement_create(wf_failure *failure);
void wf_placement_destroy(wf_placement *placement);

/* Cores with at least one hardware thread in the mask, and no more than the cgroup's CPU quota. */
int wf_placement_cores(const wf_placement *placement);

/* Asks that pages not yet touched come from the memory nearest to a CPU worker. */
void wf_placement_bind_memory(const wf_placement *placement, int cpu_worker, void *memory,
                              size_t bytes);
