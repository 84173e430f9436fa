/* Binding only buys speed, so a system that refuses it is no failure. */
#include "placement.h"

#include "quota.h"

#include <ctype.h>
#include <errno.h>
#include <hwloc.h>
#include <hwloc/linux.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct wf_placement {
    hwloc_topology_t topology;
    hwloc_cpuset_t mask;
    hwloc_cpuset_t *cores; /* of each core that meets the mask, its hardware threads in the mask */
    int core_count;
    int quota;
};

static bool read_topology(wf_placement *placement)
{
    if (hwloc_topology_init(&placement->topology) != 0)
        return false;
    /* The x86 back end moves the caller to every CPU in turn, and adds nothing to what Linux says.
     * I/O devices, the other slow part, are left out by default. */
    (void)hwloc_topology_set_components(placement->topology,
                                        HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    return hwloc_topology_load(placement->topology) == 0;
}

/* The caller's mask, not the union over all threads: a GPU or MPI runtime may have widened those
 * of its own threads beyond what the process was given. */
static bool read_mask(wf_placement *placement)
{
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(placement->topology);
    hwloc_cpuset_t mask = placement->mask = hwloc_bitmap_alloc();
    if (!mask)
        return false;
    if (hwloc_get_cpubind(placement->topology, mask, HWLOC_CPUBIND_THREAD) != 0 ||
        !hwloc_bitmap_intersects(mask, allowed))
        hwloc_bitmap_fill(mask);
    return hwloc_bitmap_and(mask, mask, allowed) == 0;
}

static bool list_cores(wf_placement *placement)
{
    hwloc_topology_t topology = placement->topology;
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    placement->cores = calloc(hwloc_get_nbobjs_by_depth(topology, depth), sizeof(hwloc_cpuset_t));
    if (!placement->cores)
        return false;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, placement->mask, depth,
                                                               core))) {
        hwloc_cpuset_t threads = placement->cores[placement->core_count++] = hwloc_bitmap_alloc();
        if (!threads || hwloc_bitmap_and(threads, core->cpuset, placement->mask) != 0)
            return false;
    }
    return true;
}

wf_placement *wf_placement_create(wf_failure *failure)
{
    wf_placement *placement = wf_allocate(failure, 1, sizeof *placement);
    if (!placement)
        return NULL;
    if (!read_topology(placement) || !read_mask(placement) || !list_cores(placement)) {
        wf_fail(failure, errno == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM_FAILURE,
                "hwloc cannot read the machine's topology: %s", strerror(errno));
        wf_placement_destroy(placement);
        return NULL;
    }
    placement->quota = wf_cpu_quota();
    return placement;
}

void wf_placement_destroy(wf_placement *placement)
{
    if (!placement)
        return;
    for (int core = 0; core < placement->core_count; core++)
        hwloc_bitmap_free(placement->cores[core]);
    free(placement->cores);
    hwloc_bitmap_free(placement->mask);
    if (placement->topology)
        hwloc_topology_destroy(placement->topology);
    free(placement);
}

int wf_placement_cores(const wf_placement *placement)
{
    return MIN(placement->core_count, placement->quota);
}

struct hwloc_topology *wf_placement_topology(const wf_placement *placement)
{
    return placement->topology;
}

/* NULL unless the workers fill the mask: processes that each pinned a few workers in one shared
 * mask would all choose the same cores. */
static hwloc_const_cpuset_t own_core(const wf_placement *placement, int cpu_worker, int cpu_workers)
{
    return cpu_workers == placement->core_count ? placement->cores[cpu_worker % cpu_workers] : NULL;
}

void wf_placement_bind_cpu_worker(const wf_placement *placement, int cpu_worker, int cpu_workers)
{
    hwloc_const_cpuset_t core = own_core(placement, cpu_worker, cpu_workers);
    (void)hwloc_set_cpubind(placement->topology, core ? core : placement->mask,
                            HWLOC_CPUBIND_THREAD);
}

void wf_placement_bind_near_device(const wf_placement *placement, const char *pci_address)
{
    char path[128];
    (void)snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", pci_address);
    for (char *c = path; *c; c++) /* CUDA writes the address in capitals */
        *c = (char)tolower((unsigned char)*c);

    hwloc_cpuset_t near = hwloc_bitmap_alloc();
    const bool found = near && hwloc_linux_read_path_as_cpumask(path, near) == 0 &&
                       hwloc_bitmap_and(near, near, placement->mask) == 0 &&
                       !hwloc_bitmap_iszero(near);
    (void)hwloc_set_cpubind(placement->topology, found ? near : placement->mask,
                            HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(near);
}

void wf_placement_bind_memory(const wf_placement *placement, int cpu_worker, void *memory,
                              size_t bytes)
{
    hwloc_const_cpuset_t core = own_core(placement, cpu_worker, (int)starpu_cpu_worker_get_count());
    if (!core || hwloc_get_nbobjs_by_type(placement->topology, HWLOC_OBJ_NUMANODE) < 2)
        return;
    /* Whole pages only: those at the two ends may also hold someone else's data. */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skip = (page - (uintptr_t)memory % page) % page;
    if (bytes >= skip + page)
        (void)hwloc_set_area_membind(placement->topology, (char *)memory + skip,
                                     (bytes - skip) / page * page, core, HWLOC_MEMBIND_BIND, 0);
}
