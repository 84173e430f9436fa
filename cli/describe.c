#include "describe.h"

#include "ranks.h"
#include "status.h"

#include <stddef.h>

bool describe_context(const cli_problem *problem, cli_report *report)
{
    weft_context_info info;
    if (!succeeded(weft_context_get_info(problem->context, &info), NULL))
        return false;
    report_text(report, "device", info.on_gpu ? "gpu" : "cpu");
    report_text(report, "device_name", info.device_name);
    report_count(report, "ranks", info.ranks);
    report_count(report, "lanes", info.lanes);
    report_count(report, "peak_bytes", (int64_t)ranks_max((double)info.peak_bytes));
    return true;
}

bool describe_matrix(const cli_problem *problem, weft_matrix *matrix, weft_matrix_info *info,
                     cli_report *report)
{
    const char *name = problem->matrix.name;
    const char *storage = NULL;
    if (!succeeded(weft_matrix_get_info(matrix, info), name) ||
        !succeeded(weft_matrix_get_storage(matrix, &storage), name))
        return false;
    report_text(report, "matrix", name);
    report_count(report, "rows", info->rows);
    report_count(report, "cols", info->cols);
    report_count(report, "nnz", info->entries);
    report_text(report, "type", type_name(info->type));
    report_text(report, "storage", storage);
    return true;
}
