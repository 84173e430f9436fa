/* The near-null vectors that a caller gives with a matrix. */
#include "matrix.h"

#include <weft/weft_multigrid.h>

#include <math.h>
#include <stdlib.h>

static wf_array *create_modes(const weft_matrix *matrix, int count)
{
    return wf_array_create(matrix->context, &matrix->rows.count, count * wf_size_of(matrix->type));
}

static weft_status replace_modes(weft_matrix *matrix, int block_size, int count, wf_array *mode)
{
    weft_context *context = matrix->context;
    if (!wf_ranks_same(context, block_size) || !wf_ranks_same(context, count))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on the near-null vectors");
    wf_wait(context);
    if (wf_agree(context)) {
        wf_array_destroy(matrix->mode);
        matrix->mode = mode;
        matrix->modes = count;
        matrix->block_size = block_size;
    } else {
        wf_array_destroy(mode);
    }
    return wf_finish_together(context);
}

static void check_block_size(const weft_matrix *matrix, int size, const char *name)
{
    if (size > 0 && matrix->rows.local % size != 0)
        wf_fail(&matrix->context->failure, WEFT_BAD_ARGUMENT,
                "%s is %d, which does not divide this rank's %lld rows", name, size,
                (long long)matrix->rows.local);
}

/* Each is brought to a length near that of a vector of ones, so that float can hold it. */
static void take_vector(const weft_matrix *matrix, weft_vector *vector, int which, int count,
                        wf_array *mode)
{
    weft_context *context = matrix->context;
    const wf_extent *rows = &matrix->rows.count;
    const wf_array *x = wf_vector_adopt(vector, "vectors", context, matrix->type, &matrix->rows);
    wf_array *record = wf_array_record(context, sizeof(wf_measure));
    const double norm = wf_measure_of(context, matrix->type, rows, x, NULL, 0, record).norm;
    if (!(isfinite(norm) && norm > 0))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "vectors[%d] is zero or not finite", which);
    WF_RECORD(context->now, interleave_mode, wf_variant_of(matrix->type), rows, .modes = count,
              .which = which, .factor = sqrt((double)matrix->rows.size) / norm, .x = x,
              .mode = mode);
    wf_array_destroy(record);
}

weft_status weft_matrix_set_near_null_space(weft_matrix *matrix, int block_size, int count,
                                            weft_vector *const *vectors)
{
    if (!matrix)
        return wf_refuse("%s: matrix is NULL", __func__);
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    wf_enter(context);
    if (block_size < 0 || block_size > WF_LARGEST_BLOCK)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "block_size must be from 0 to %d", WF_LARGEST_BLOCK);
    if (count < 0 || count > WEFT_MOST_NEAR_NULL_VECTORS)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "count must be from 0 to %d",
                WEFT_MOST_NEAR_NULL_VECTORS);
    if (count > 0 && !vectors)
        wf_fail(failure, WEFT_BAD_ARGUMENT, "vectors is NULL");
    check_block_size(matrix, block_size, "block_size");
    if (!wf_ranks_same(context, count))
        wf_fail(failure, WEFT_BAD_ARGUMENT, "the ranks differ on count");
    wf_array *mode = count > 0 ? create_modes(matrix, count) : NULL;
    for (int k = 0; k < count && vectors && wf_agree(context); k++)
        take_vector(matrix, vectors[k], k, count, mode);
    return replace_modes(matrix, block_size, count, mode);
}

/* Collective. The least of the coordinates along an axis, or with a `sign` of -1, the largest. */
static double find_extreme(weft_context *context, const double *position, int64_t count,
                           int dimensions, double sign)
{
    double mine = INFINITY, least = INFINITY;
    for (int64_t i = 0; i < count; i += dimensions)
        mine = fmin(mine, sign * position[i]);
    double *all = wf_allocate(&context->failure, context->ranks, sizeof *all);
    if (wf_ranks_gather(context, &mine, sizeof mine, all))
        for (int rank = 0; rank < context->ranks; rank++)
            least = fmin(least, all[rank]);
    free(all);
    return sign * least;
}

/* Brings the body into the unit cube, where a rotation differs most from a translation. */
static void centre(weft_context *context, double *position, int64_t count, int dimensions)
{
    double middle[3] = {0}, width = 0;
    for (int axis = 0; axis < dimensions; axis++) {
        const double low = find_extreme(context, position + axis, count, dimensions, 1);
        const double high = find_extreme(context, position + axis, count, dimensions, -1);
        middle[axis] = low / 2 + high / 2;
        width = fmax(width, high / 2 - low / 2);
    }
    for (int64_t i = 0; i < count; i++)
        position[i] = width > 0 ? (position[i] - middle[i % dimensions]) / width : 0;
}

/* For each row, what the translations and then the rotations do to it. */
static void list_motions(const double *position, int64_t rows, int dimensions, int count,
                         weft_complex *motion)
{
    for (int64_t row = 0; row < rows; row++, motion += count) {
        const int axis = (int)(row % dimensions);
        const double *node = position + (row - axis);
        motion[axis].re = 1;
        for (int from = 0; from < count - dimensions; from++) {
            const int to = (from + 1) % dimensions;
            motion[dimensions + from].re = axis == from ? -node[to] : axis == to ? node[from] : 0;
        }
    }
}

static wf_array *make_rigid_motions(const weft_matrix *matrix, double *position, int dimensions,
                                    int count)
{
    weft_context *context = matrix->context;
    const int64_t rows = matrix->rows.local;
    for (int64_t i = 0; position && i < rows && !wf_failed(context); i++)
        if (!isfinite(position[i]))
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "position[%lld] is not finite",
                    (long long)i);
    weft_complex *motion = wf_allocate(&context->failure, rows * count, sizeof *motion);
    if (wf_agree(context) && position) {
        centre(context, position, rows, dimensions);
        list_motions(position, rows, dimensions, count, motion);
    }
    const wf_extent values = wf_scaled(context, &matrix->rows.count, count);
    wf_array *given = wf_array_of(context, &values, sizeof *motion, motion);
    wf_array *mode = create_modes(matrix, count);
    WF_RECORD(context->now, take_numbers, wf_variant_of(matrix->type), &values, .number = given,
              .y = mode);
    wf_array_destroy(given);
    free(motion);
    return mode;
}

weft_status weft_matrix_set_coordinates(weft_matrix *matrix, int dimensions, const double *position,
                                        weft_memory memory)
{
    if (!matrix)
        return wf_refuse("%s: matrix is NULL", __func__);
    weft_context *context = matrix->context;
    const int64_t rows = matrix->rows.local;
    wf_enter(context);
    if (dimensions != 2 && dimensions != 3)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "dimensions must be 2 or 3");
    if (!position && rows > 0)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "position is NULL");
    check_block_size(matrix, dimensions, "dimensions");
    if (!wf_ranks_same(context, dimensions))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on dimensions");
    if (wf_failed(context) || !wf_accept_memory(context, memory))
        return wf_finish_together(context);

    const int count = dimensions == 2 ? 3 : 6;
    double *copy = wf_allocate(&context->failure, rows, sizeof *copy);
    if (copy && rows > 0)
        wf_fetch(context, copy, position, rows * (int64_t)sizeof *copy, memory);
    wf_array *mode = make_rigid_motions(matrix, copy, dimensions, count);
    free(copy);
    return replace_modes(matrix, dimensions, count, mode);
}
