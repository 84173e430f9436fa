/* Sorting on the host, for lists that are mostly as short as a row. */
#pragma once

#include <stdint.h>

void wf_sort_keys(uint64_t *key, int64_t count);
