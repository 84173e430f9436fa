/* A driver stages pageable memory on one thread, at a fraction of the link's speed, and meanwhile
 * holds up other threads' launches. So several threads stage it here, each through its own slot. */
#include "gpu_upload.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_THREADS = 8, SLOT_BYTES = 1 << 20 };

typedef struct {
    wf_gpu *gpu;
    char *to, *slots;
    const char *from;
    size_t bytes;
    atomic_size_t next_byte, next_slot;
} upload;

static void *stage(void *argument)
{
    upload *job = argument;
    char *slot = job->slots + SLOT_BYTES * job->next_slot++;
    wf_gpu_select(job->gpu);
    for (size_t first; (first = atomic_fetch_add(&job->next_byte, SLOT_BYTES)) < job->bytes;) {
        const size_t bytes = job->bytes - first < SLOT_BYTES ? job->bytes - first : SLOT_BYTES;
        memcpy(slot, job->from + first, bytes);
        wf_gpu_copy_beside(job->gpu, job->to + first, slot, bytes);
    }
    return NULL;
}

void wf_gpu_upload(wf_gpu *gpu, void *to, const void *from, size_t bytes)
{
    cpu_set_t mask;
    const int cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
    if (bytes < WF_LEAST_UPLOAD || cores == 1 || !wf_gpu_is_pageable(from)) {
        wf_gpu_copy_beside(gpu, to, from, bytes);
        return;
    }
    upload job = {gpu, to, wf_gpu_staging(gpu, (size_t)MOST_THREADS * SLOT_BYTES), from, bytes,
                  0,   0};
    if (!job.slots)
        return;
    pthread_t helpers[MOST_THREADS];
    int count = 0;
    while (count + 1 < cores && count + 1 < MOST_THREADS &&
           pthread_create(&helpers[count], NULL, stage, &job) == 0)
        count++;
    stage(&job);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
}
