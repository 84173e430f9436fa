/* The formats are private to StarPU 1.4; its readers are in src/core/perfmodel/perfmodel_bus.c.
 * Every number is an integer, which parses in any locale. */
#include "machine_files.h"

#include <errno.h>
#include <ftw.h>
#include <hwloc.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#ifdef STARPU_USE_CUDA
#include "gpu_runtime.h"
#endif

/* StarPU counts these over all that the process can see, whichever of them get a worker. */
typedef struct {
    int cores, numa_nodes, cuda_devices, opencl_devices;
} machine_counts;

static int count_cuda_devices(void)
{
#ifdef STARPU_USE_CUDA
    int count = 0;
    if (hipGetDeviceCount(&count) == hipSuccess)
        return MIN(count, STARPU_MAXCUDADEVS);
    (void)hipGetLastError();
#endif
    return 0;
}

/* Weft uses none of them, but a StarPU built with its defaults counts them. */
static int count_opencl_devices(void)
{
#ifdef STARPU_USE_OPENCL
    enum { MOST_PLATFORMS = 4 }; /* as in StarPU */
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, total = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (cl_uint i = 0; i < MIN(platform_count, MOST_PLATFORMS); i++) {
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, 0, NULL,
                           &count) == CL_SUCCESS)
            total += count;
    }
    return (int)MIN(total, STARPU_MAXOPENCLDEVS);
#else
    return 0;
#endif
}

static machine_counts count_machine(hwloc_topology_t topology)
{
    const int core_depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    const int numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    return (machine_counts){.cores = (int)hwloc_get_nbobjs_by_depth(topology, core_depth),
                            .numa_nodes = MIN(numa_nodes, STARPU_MAXNUMANODES),
                            .cuda_devices = count_cuda_devices(),
                            .opencl_devices = count_opencl_devices()};
}

/* The cores, then the memory nodes of each kind. StarPU expects no HIP node, even in a
 * HIP build. */
static void print_config(FILE *file, const machine_counts *counts)
{
    const int nodes[STARPU_NRAM] = {[STARPU_CPU_RAM] = counts->numa_nodes,
                                    [STARPU_CUDA_RAM] = counts->cuda_devices,
                                    [STARPU_OPENCL_RAM] = counts->opencl_devices};
    (void)fprintf(file, "%d\n", counts->cores);
    for (int kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
        (void)fprintf(file, "%d\n", nodes[kind]);
}

/* Each GPU's NUMA nodes, nearest first. Any order will do, as StarPU binds no worker. */
static void print_affinity(FILE *file, const machine_counts *counts)
{
    (void)fputs("# GPU\tNUMA0\t\n", file);
    for (int device = 0; device < counts->cuda_devices + counts->opencl_devices; device++) {
        const bool is_cuda = device < counts->cuda_devices;
        (void)fprintf(file, "%d\t", is_cuda ? device : device - counts->cuda_devices);
        for (int node = 0; node < counts->numa_nodes; node++)
            (void)fprintf(file, "%d\t", node);
        (void)fputc('\n', file);
    }
}

/* The same figure between any two memory nodes: the scheduler in use weighs no transfers. */
static void print_links(FILE *file, int figure)
{
    for (int from = 0; from < STARPU_MAXNODES; from++)
        for (int to = 0; to < STARPU_MAXNODES; to++)
            (void)fprintf(file, "%d%c", from == to ? 0 : figure,
                          to + 1 < STARPU_MAXNODES ? '\t' : '\n');
}

typedef enum { CONFIG, AFFINITY, LATENCY, BANDWIDTH, PLATFORM, PLATFORM_V4, BUS_FILES } bus_file;

static bool write_bus_file(const char *directory, bus_file which, const machine_counts *counts)
{
    static const char *const extensions[BUS_FILES] = {
        "config", "affinity", "latency", "bandwidth", "platform.xml", "platform.v4.xml"};
    enum { LATENCY_US = 10, BANDWIDTH_MB_PER_S = 10000 };

    char path[WF_MACHINE_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/bus/" WF_MACHINE_NAME ".%s", directory,
                   extensions[which]);
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    switch (which) {
    case CONFIG:
        print_config(file, counts);
        break;
    case AFFINITY:
        print_affinity(file, counts);
        break;
    case LATENCY:
        print_links(file, LATENCY_US);
        break;
    case BANDWIDTH:
        print_links(file, BANDWIDTH_MB_PER_S);
        break;
    default: /* the platform files need only exist */
        break;
    }
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static bool fill_directory(wf_machine_files *files, hwloc_topology_t topology)
{
    char bus[WF_MACHINE_PATH_SIZE];
    (void)snprintf(bus, sizeof bus, "%s/bus", files->directory);
    if (mkdir(bus, S_IRWXU) != 0)
        return false;
    const machine_counts counts = count_machine(topology);
    for (bus_file which = CONFIG; which < BUS_FILES; which++)
        if (!write_bus_file(files->directory, which, &counts))
            return false;
    /* This also spares StarPU its own discovery, which walks every I/O device. */
    (void)snprintf(files->topology, sizeof files->topology, "%s/topology.xml", files->directory);
    return hwloc_topology_export_xml(topology, files->topology, 0) == 0;
}

static bool write_under(const char *parent, wf_machine_files *files, hwloc_topology_t topology)
{
    const int length =
        snprintf(files->directory, sizeof files->directory, "%s/weft-XXXXXX", parent);
    if (length >= (int)sizeof files->directory || !mkdtemp(files->directory))
        return false;
    if (fill_directory(files, topology))
        return true;
    const int cause = errno;
    wf_machine_files_remove(files);
    errno = cause;
    return false;
}

bool wf_machine_files_write(wf_machine_files *files, const wf_placement *placement,
                            wf_failure *failure)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++)
        if (parents[i] && *parents[i] &&
            write_under(parents[i], files, wf_placement_topology(placement)))
            return true;
    return wf_fail(failure, WEFT_SYSTEM_FAILURE,
                   "cannot write StarPU's start-up files in $TMPDIR, /tmp or /dev/shm: %s",
                   strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void wf_machine_files_remove(const wf_machine_files *files)
{
    enum { OPEN_DIRECTORIES = 4 };
    (void)nftw(files->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
