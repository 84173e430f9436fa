#include "keys.h"

#include <stdlib.h>

enum { SHORT_LIST = 32 };

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

void wf_sort_keys(uint64_t *key, int64_t count)
{
    if (count > SHORT_LIST) {
        qsort(key, (size_t)count, sizeof *key, compare_keys);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        const uint64_t moved = key[i];
        int64_t place = i;
        for (; place > 0 && key[place - 1] > moved; place--)
            key[place] = key[place - 1];
        key[place] = moved;
    }
}
