#include "queue.h"

#include <stdlib.h>

typedef struct wf_queued {
    double key;
    int64_t number;
} queued;

wf_queue wf_queue_create(int64_t n, wf_failure *failure)
{
    return (wf_queue){.heap = wf_allocate(failure, n + 1, sizeof(queued)),
                      .place = wf_allocate(failure, n, sizeof(int64_t))};
}

void wf_queue_destroy(wf_queue *queue)
{
    free(queue->heap);
    free(queue->place);
}

void wf_queue_clear(wf_queue *queue)
{
    for (; queue->count > 0; queue->count--)
        queue->place[queue->heap[queue->count].number] = 0;
}

static void store(wf_queue *queue, int64_t place, queued item)
{
    queue->heap[place] = item;
    queue->place[item.number] = place;
}

/* Moves the hole up or down to where `item` belongs. */
static void settle(wf_queue *queue, int64_t hole, queued item)
{
    const queued *heap = queue->heap;
    for (; hole > 1 && item.key < heap[hole / 2].key; hole /= 2)
        store(queue, hole, heap[hole / 2]);
    for (int64_t child = 2 * hole; child <= queue->count; hole = child, child *= 2) {
        child += child < queue->count && heap[child + 1].key < heap[child].key;
        if (item.key <= heap[child].key)
            break;
        store(queue, hole, heap[child]);
    }
    store(queue, hole, item);
}

void wf_queue_put(wf_queue *queue, int64_t number, double key)
{
    const int64_t place = queue->place[number];
    settle(queue, place ? place : ++queue->count, (queued){key, number});
}

int64_t wf_queue_take(wf_queue *queue)
{
    const int64_t least = queue->heap[1].number;
    const queued last = queue->heap[queue->count--];
    if (queue->count > 0)
        settle(queue, 1, last);
    queue->place[least] = 0;
    return least;
}
