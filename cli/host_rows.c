#include "host_rows.h"

#include "ranks.h"
#include "status.h"

#include <stdlib.h>

bool host_rows_fetch(weft_matrix *matrix, const char *name, bool is_needed, host_rows *rows)
{
    static const size_t sizes[] = {[WEFT_DOUBLE] = sizeof(double),
                                   [WEFT_FLOAT] = sizeof(float),
                                   [WEFT_COMPLEX_DOUBLE] = 2 * sizeof(double),
                                   [WEFT_COMPLEX_FLOAT] = 2 * sizeof(float)};
    *rows = (host_rows){0};
    const weft_matrix_info *info = &rows->info;
    if (!succeeded(weft_matrix_get_info(matrix, &rows->info), name))
        return false;
    rows->start = calloc((size_t)info->local_rows + 1, sizeof *rows->start);
    rows->column = calloc((size_t)info->local_entries + 1, sizeof *rows->column);
    rows->value = calloc((size_t)info->local_entries + 1, sizes[info->type]);
    const weft_status status =
        rows->start && rows->column && rows->value
            ? weft_matrix_get_csr(matrix, rows->start, rows->column, rows->value)
            : WEFT_OUT_OF_MEMORY;
    if (ranks_any(status == WEFT_OUT_OF_MEMORY))
        return complain(is_needed ? STATUS_MACHINE_FAILURE : STATUS_DONE,
                        "%s: there is no memory left to examine the entries", name);
    return succeeded(status, name);
}

void host_rows_free(host_rows *rows)
{
    free(rows->start);
    free(rows->column);
    free(rows->value);
}
