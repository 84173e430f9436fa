/* A ready-made description of the machine for starpu_init.
 *
 * StarPU measures the machine's buses unless it finds files whose counts of cores, NUMA nodes and
 * CUDA and OpenCL devices match its own, and measuring calls cudaDeviceReset on every visible GPU.
 * These files match: they include the very topology from which StarPU is to count. */
#pragma once

#include "placement.h"

/* The value for STARPU_HOSTNAME, after which the bus files are named. */
#define WF_MACHINE_NAME "weft"

/* StarPU cuts paths at 256 bytes, and adds file names to ours. */
enum { WF_MACHINE_DIRECTORY_SIZE = 200, WF_MACHINE_PATH_SIZE = 256 };

typedef struct {
    char directory[WF_MACHINE_DIRECTORY_SIZE]; /* for STARPU_PERF_MODEL_DIR */
    char topology[WF_MACHINE_PATH_SIZE];       /* for STARPU_HWLOC_INPUT */
} wf_machine_files;

/* Writes the files in a new, private temporary directory. On failure nothing is left. */
bool wf_machine_files_write(wf_machine_files *files, const wf_placement *placement,
                            wf_failure *failure);

/* StarPU reads the files only inside starpu_init, so they can go as soon as it returns. */
void wf_machine_files_remove(const wf_machine_files *files);
