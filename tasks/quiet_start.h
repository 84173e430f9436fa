/* Starts StarPU as a guest in the caller's process. */
#pragma once

#include "placement.h"

/* Bit d stands for device d. */
typedef uint64_t wf_gpu_set;
enum { WF_NO_GPU = 0 };

/* Calls starpu_init for `cpu_workers` CPU workers, which may be 0 or more than the cores, and one
 * worker on each of `gpus`. It resets no GPU, takes no signal, prints nothing and
 * leaves no file behind. starpu_shutdown undoes it. A StarPU that already runs is joined as it is.
 *
 * The environment changes while it runs, so no other thread may be reading or writing that. */
bool wf_start_starpu(const wf_placement *placement, int cpu_workers, wf_gpu_set gpus,
                     wf_failure *failure);
