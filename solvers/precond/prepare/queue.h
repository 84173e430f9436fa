/* A priority queue of the numbers from 0 to n - 1: a binary heap whose keys can change. */
#pragma once

#include "failure.h"

typedef struct {
    int64_t count;
    struct wf_queued *heap; /* from 1 */
    int64_t *place;         /* of each number in the heap, or 0 */
} wf_queue;

wf_queue wf_queue_create(int64_t n, wf_failure *failure);
void wf_queue_destroy(wf_queue *queue);
void wf_queue_clear(wf_queue *queue);

/* Adds the number, or gives it a new key. */
void wf_queue_put(wf_queue *queue, int64_t number, double key);

/* Removes a number with the least key. */
int64_t wf_queue_take(wf_queue *queue);
