#include "coordinates.h"

#include "host_rows.h"
#include "ranks.h"
#include "status.h"

#include <weft/weft_multigrid.h>

#include <inttypes.h>
#include <stdlib.h>

bool coordinates_fit(const cli_input *coordinates, const cli_input *matrix)
{
    const weft_source_info *info = &coordinates->info;
    if ((info->cols == 2 || info->cols == 3) && info->rows * info->cols == matrix->info.rows)
        return true;
    return complain(STATUS_BAD_INPUT,
                    "%s is %" PRId64 " x %" PRId64 ", but coordinates need 2 or 3 columns, and in "
                    "all a value for each of the %" PRId64 " rows of %s",
                    coordinates->name, info->rows, info->cols, matrix->info.rows, matrix->name);
}

/* The ranks have read other nodes than those whose rows they hold. */
static bool attach_nodes(const host_rows *nodes, const char *name, weft_matrix *matrix)
{
    const int64_t axes = nodes->info.cols, count = nodes->info.local_rows * axes;
    int64_t rows = 0, cols = 0;
    weft_matrix_get_local_size(matrix, &rows, &cols);
    double *read = calloc((size_t)count + 1, sizeof *read);
    double *own = calloc((size_t)rows + 1, sizeof *own);
    bool ok = has_memory(read && own);
    for (int64_t node = 0; ok && node < nodes->info.local_rows; node++)
        for (int64_t k = nodes->start[node]; k < nodes->start[node + 1]; k++)
            read[node * axes + nodes->column[k]] = host_rows_value(nodes, k).re;
    ok = ok && has_memory(ranks_deal(read, count, own, rows)) &&
         succeeded(weft_matrix_set_coordinates(matrix, (int)axes, own, WEFT_HOST), name);
    free(own);
    free(read);
    return ok;
}

bool coordinates_attach(const cli_input *coordinates, weft_matrix *matrix)
{
    const char *name = coordinates->name;
    weft_matrix *table = NULL;
    host_rows nodes = {0};
    const bool ok =
        succeeded(weft_source_get_matrix(coordinates->source, WEFT_DOUBLE, &table), name) &&
        host_rows_fetch(table, name, true, &nodes) && attach_nodes(&nodes, name, matrix);
    host_rows_free(&nodes);
    weft_matrix_destroy(table);
    return ok;
}
