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

/* Asks that pages not yet touched come from the memory nearest to a CPU worker of the running
 * StarPU. It does nothing where that worker is free to move. */
void wf_placement_bind_memory(const wf_placement *placement, int cpu_worker, void *memory,
                              size_t bytes);

/* Binds the calling thread as one of `cpu_workers` workers: to its own core if there is one worker
 * a core, else to the whole mask, since other processes may then be sharing it. */
void wf_placement_bind_cpu_worker(const wf_placement *placement, int cpu_worker, int cpu_workers);

/* Binds the calling thread to the mask's cores near a PCI device ("0000:3b:00.0"), or to the whole
 * mask if there are none. */
void wf_placement_bind_near_device(const wf_placement *placement, const char *pci_address);

/* The topology that was read. The placement owns it. */
struct hwloc_topology *wf_placement_topology(const wf_placement *placement);
