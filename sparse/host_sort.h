/* Sorting on the host, for lists that are mostly as short as a row. */
#pragma once

#include <stdint.h>

void wf_sort_keys(uint64_t *key, int64_t count);

/* No index is negative. The second drops repeats, and returns how many indices are left. */
void wf_sort_indices(int64_t *index, int64_t count);
int64_t wf_sort_distinct(int64_t *index, int64_t count);
