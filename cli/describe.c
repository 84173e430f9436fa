#include "describe.h"

#include "ranks.h"
#include "status.h"

#include <math.h>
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

static void describe_diagonal(const cli_survey *survey, cli_report *report)
{
    const double *total = survey->total;
    report_count(report, "zero_diagonal", (int64_t)total[ZERO_DIAGONAL]);
    report_count(report, "negative_diagonal", (int64_t)total[NEGATIVE_DIAGONAL]);
    report_real(report, "diagonal_min", survey->least[DIAGONAL]);
    report_real(report, "diagonal_max", survey->most[DIAGONAL]);
    report_count(report, "dominant_rows", (int64_t)total[DOMINANT_ROWS]);
    report_count(report, "strictly_dominant", (int64_t)total[STRICT_ROWS]);
    report_count(report, "zero_sum_rows", (int64_t)total[ZERO_SUM_ROWS]);
    report_real(report, "opposing_share", total[OPPOSING_WEIGHT] / total[COUPLED_ROWS]);
    report_count(report, "node_size", survey->node_size);
}

void describe_survey(const cli_survey *survey, cli_report *report)
{
    const weft_matrix_info *info = &survey->info;
    report_real(report, "frobenius", info->frobenius);
    report_flag(report, "symmetric", info->symmetric);
    report_flag(report, "hermitian", info->hermitian);
    report_count(report, "row_length_min", (int64_t)fmax(0, survey->least[ROW_LENGTH]));
    report_real(report, "row_length_mean", (double)info->entries / (double)info->rows);
    report_count(report, "row_length_max", (int64_t)fmax(0, survey->most[ROW_LENGTH]));
    report_count(report, "lower_bandwidth", (int64_t)fmax(0, -survey->least[OFFSET]));
    report_count(report, "upper_bandwidth", (int64_t)fmax(0, survey->most[OFFSET]));
    report_count(report, "stored_zeros", (int64_t)survey->total[STORED_ZEROS]);
    report_count(report, "zero_rows", (int64_t)survey->total[ZERO_ROWS]);
    report_count(report, "zero_cols", survey->zero_cols);
    report_real(report, "row_scale_min", survey->least[ROW_SCALE]);
    report_real(report, "row_scale_max", survey->most[ROW_SCALE]);
    if (info->rows == info->cols)
        describe_diagonal(survey, report);
}
