#include "survey.h"

#include "host_rows.h"
#include "ranks.h"
#include "status.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NODE = 8, WORD_BITS = 64 };

static void note(cli_survey *survey, survey_range range, double value)
{
    if (value < survey->least[range])
        survey->least[range] = value;
    if (value > survey->most[range])
        survey->most[range] = value;
}

static double magnitude(weft_complex value)
{
    return value.im == 0 ? fabs(value.re) : hypot(value.re, value.im);
}

/* Sums are in units of `scale`, the row's largest magnitude, and so cannot overflow. */
static void weigh_row(cli_survey *survey, const host_rows *rows, int64_t i, weft_complex diagonal,
                      double scale)
{
    const double own = magnitude(diagonal);
    const weft_complex sign = {own > 0 ? diagonal.re / own : 0, own > 0 ? diagonal.im / own : 0};
    double rest = 0, opposing = 0;
    weft_complex sum = {0, 0};
    for (int64_t k = rows->start[i]; k < rows->start[i + 1]; k++) {
        weft_complex value = host_rows_value(rows, k);
        value = (weft_complex){value.re / scale, value.im / scale};
        sum = (weft_complex){sum.re + value.re, sum.im + value.im};
        if (rows->column[k] != rows->info.first_row + i) {
            rest += magnitude(value);
            opposing += value.re * sign.re + value.im * sign.im < 0 ? magnitude(value) : 0;
        }
    }
    const bool is_single = type_is_single(rows->info.type);
    const double rounding = 16 * (is_single ? FLT_EPSILON : DBL_EPSILON) * (own / scale + rest);
    survey->total[DOMINANT_ROWS] += own / scale >= rest - rounding;
    survey->total[STRICT_ROWS] += own / scale > rest + rounding;
    survey->total[ZERO_SUM_ROWS] += magnitude(sum) <= rounding;
    if (own > 0 && rest > 0) {
        survey->total[COUPLED_ROWS]++;
        survey->total[OPPOSING_WEIGHT] += opposing / rest;
    }
}

static void survey_row(cli_survey *survey, const host_rows *rows, int64_t i, uint64_t *used_cols)
{
    const weft_matrix_info *info = &rows->info;
    const int64_t row = info->first_row + i, first = rows->start[i], end = rows->start[i + 1];
    const double squares_per_index = survey->side / fmax((double)info->rows, (double)info->cols);
    double *squares =
        survey->picture + PICTURE_SIZE * (int)(((double)row + 0.5) * squares_per_index);
    weft_complex diagonal = {0, 0};
    double scale = 0;
    for (int64_t k = first; k < end; k++) {
        const int64_t column = rows->column[k];
        const weft_complex value = host_rows_value(rows, k);
        const double size = magnitude(value);
        scale = size > scale ? size : scale;
        diagonal = column == row ? value : diagonal;
        survey->total[STORED_ZEROS] += size == 0;
        used_cols[column / WORD_BITS] |= (uint64_t)(size > 0) << column % WORD_BITS;
        squares[(int)(((double)column + 0.5) * squares_per_index)]++;
    }
    note(survey, ROW_LENGTH, (double)(end - first));
    note(survey, DIAGONAL, magnitude(diagonal));
    survey->total[ZERO_DIAGONAL] += magnitude(diagonal) == 0;
    survey->total[NEGATIVE_DIAGONAL] += diagonal.re < 0;
    if (end > first) {
        note(survey, OFFSET, (double)(rows->column[first] - row));
        note(survey, OFFSET, (double)(rows->column[end - 1] - row));
    }
    if (scale > 0) {
        note(survey, ROW_SCALE, scale);
        weigh_row(survey, rows, i, diagonal, scale);
    } else {
        note(survey, FIRST_ZERO_ROW, (double)row);
        survey->total[ZERO_ROWS]++;
    }
}

/* Whether the rows of each node have the same columns, and those make up whole nodes. */
static bool has_nodes_of(const host_rows *rows, int size)
{
    for (int64_t i = 0; i < rows->info.local_rows; i++) {
        const int64_t *column = rows->column + rows->start[i];
        const int64_t length = rows->start[i + 1] - rows->start[i];
        if (length % size != 0)
            return false;
        for (int64_t k = 0; k < length; k += size)
            if (column[k] % size != 0 || column[k + size - 1] != column[k] + size - 1)
                return false;
        if (i > 0 && (rows->info.first_row + i) % size != 0 &&
            (rows->start[i] - rows->start[i - 1] != length ||
             memcmp(column, column - length, (size_t)length * sizeof *column) != 0))
            return false;
    }
    return true;
}

static int find_node_size(const host_rows *rows)
{
    int size = rows->info.entries > 0 ? LARGEST_NODE : 1;
    while (size > 1 && (rows->info.rows % size != 0 || ranks_any(!has_nodes_of(rows, size))))
        size--;
    return size;
}

static void join_ranks(cli_survey *survey, uint64_t *used_cols, int words)
{
    ranks_reduce(RANKS_SUM, survey->total, TOTAL_COUNT);
    ranks_reduce(RANKS_SUM, survey->picture, PICTURE_SIZE * PICTURE_SIZE);
    for (int range = 0; range < RANGE_COUNT; range++) {
        const double least = -ranks_max(-survey->least[range]),
                     most = ranks_max(survey->most[range]);
        survey->least[range] = least <= most ? least : NAN;
        survey->most[range] = least <= most ? most : NAN;
    }
    ranks_merge_bits(used_cols, words);
    for (int64_t column = 0; column < survey->info.cols; column++)
        if (!(used_cols[column / WORD_BITS] >> column % WORD_BITS & 1) && survey->zero_cols++ == 0)
            survey->first_zero_col = column;
}

static cli_survey *survey_rows(const host_rows *rows)
{
    const weft_matrix_info *info = &rows->info;
    const int words = (int)(info->cols / WORD_BITS + 1);
    cli_survey *survey = calloc(1, sizeof *survey);
    uint64_t *used_cols = calloc((size_t)words, sizeof *used_cols);
    if (!has_memory(survey && used_cols)) {
        free(used_cols);
        free(survey);
        return NULL;
    }
    survey->info = *info;
    survey->side = (int)fmin(PICTURE_SIZE, fmax((double)info->rows, (double)info->cols));
    for (int range = 0; range < RANGE_COUNT; range++) {
        survey->least[range] = INFINITY;
        survey->most[range] = -INFINITY;
    }
    for (int64_t i = 0; i < info->local_rows; i++)
        survey_row(survey, rows, i, used_cols);
    survey->node_size = find_node_size(rows);
    join_ranks(survey, used_cols, words);
    free(used_cols);
    return survey;
}

cli_survey *survey_matrix(weft_matrix *matrix, const char *name, bool is_needed)
{
    host_rows rows;
    cli_survey *survey =
        host_rows_fetch(matrix, name, is_needed, &rows) ? survey_rows(&rows) : NULL;
    host_rows_free(&rows);
    return survey;
}
