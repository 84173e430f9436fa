/* A driver stages pageable memory on one thread, at a fraction of the link's speed, and meanwhile
 * holds up other threads' launches. So several threads stage it here, each through its own slot. */
#include "gpu_upload.h"

#include "threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_THREADS = 8, SLOT_BYTES = 1 << 20 };

typedef struct {
    wf_gpu *gpu;
    char *to, *slots;
    const char *from;
    size_t bytes;
    atomic_size_t next_byte;
} upload;

static void stage(void *argument, int part)
{
    upload *job = argument;
    char *slot = job->slots + (size_t)SLOT_BYTES * part;
    wf_gpu_select(job->gpu);
    for (size_t first; (first = atomic_fetch_add(&job->next_byte, SLOT_BYTES)) < job->bytes;) {
        const size_t bytes = job->bytes - first < SLOT_BYTES ? job->bytes - first : SLOT_BYTES;
        memcpy(slot, job->from + first, bytes);
        wf_gpu_copy_beside(job->gpu, job->to + first, slot, bytes);
    }
}

void wf_gpu_upload(wf_gpu *gpu, void *to, const void *from, size_t bytes)
{
    cpu_set_t mask;
    const int cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
    if (bytes < WF_LEAST_UPLOAD || cores == 1 || !wf_gpu_is_pageable(from)) {
        wf_gpu_copy_beside(gpu, to, from, bytes);
        return;
    }
    char *slots = wf_gpu_staging(gpu, (size_t)MOST_THREADS * SLOT_BYTES);
    if (slots)
        wf_run_on_threads(cores < MOST_THREADS ? cores : MOST_THREADS, stage,
                          &(upload){gpu, to, slots, from, bytes, 0});
}
