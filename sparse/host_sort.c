#include "host_sort.h"

#include <stdlib.h>

enum { SHORT_LIST = 1 << 16 };

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* Shell's sort with Knuth's gaps: on rows, which are short, it is several times qsort's speed. */
void wf_sort_keys(uint64_t *key, int64_t count)
{
    if (count > SHORT_LIST) {
        qsort(key, (size_t)count, sizeof *key, compare_keys);
        return;
    }
    int64_t gap = 1;
    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int64_t i = gap; i < count; i++) {
            const uint64_t moving = key[i];
            int64_t j = i;
            for (; j >= gap && key[j - gap] > moving; j -= gap)
                key[j] = key[j - gap];
            key[j] = moving;
        }
}

void wf_sort_indices(int64_t *index, int64_t count)
{
    wf_sort_keys((uint64_t *)index, count);
}

int64_t wf_sort_distinct(int64_t *index, int64_t count)
{
    wf_sort_indices(index, count);
    int64_t distinct = 0;
    for (int64_t k = 0; k < count; k++)
        if (distinct == 0 || index[k] != index[distinct - 1])
            index[distinct++] = index[k];
    return distinct;
}
