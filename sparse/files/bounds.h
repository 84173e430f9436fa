/* The limits that keep a small file from taking a machine's memory or time. */
#pragma once

#include "input.h"

/* The most rows, and the most columns, that the readers accept. */
#define WF_MAX_DIMENSION INT32_MAX

/* Refuses a negative size, and one over WF_MAX_DIMENSION. */
bool wf_check_shape(const wf_input *input, int64_t rows, int64_t cols);

/* Refuses a matrix whose empty rows or columns would take far more memory than its entries. */
bool wf_check_filled(wf_failure *failure, const char *path, int64_t rows, int64_t cols,
                     int64_t entries);

/* Refuses to let a rank hold `entries` of `size` bytes, if they are too many for its memory. */
bool wf_check_room(const wf_input *input, int64_t entries, int size);

/* Refuses a header's count of `entries` before they are read, if the file is too short for
 * `stored` bytes of each, or the ranks' memory for `held` bytes of each. */
bool wf_check_promise(const wf_input *input, int64_t entries, int stored, int held);
