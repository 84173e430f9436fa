/* A copy of this rank's rows of a matrix, in host memory. */
#pragma once

#include "host_values.h"

typedef struct {
    weft_matrix_info info;
    int64_t *start, *column;
    void *value;
} host_rows;

/* Collective. Call host_rows_free whether or not it succeeds. `name` is for messages. A lack of
 * memory leaves the exit status as it is, unless the copy `is_needed`. */
bool host_rows_fetch(weft_matrix *matrix, const char *name, bool is_needed, host_rows *rows);
void host_rows_free(host_rows *rows);

static inline weft_complex host_rows_value(const host_rows *rows, int64_t entry)
{
    return load_value(rows->info.type, rows->value, entry);
}
