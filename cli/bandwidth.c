#include "bandwidth.h"

#include "host_values.h"
#include "ranks.h"
#include "status.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>

enum {
    STREAMED_ROWS = 3 << 23,           /* two vectors of 192 MiB outgrow the caches */
    STREAMED_ROWS_OF_WORKER = 3 << 20, /* and two of 24 MiB one core's share of them */
    EXCHANGED_ROWS = 1 << 21
};

/* Row i has one entry, in column i + shift. The values vary, or they would not be stored. */
static bool create_operands(timed_operands *operands, int32_t rows, int32_t shift)
{
    int32_t *start = allocate(rows + 1, sizeof *start);
    int32_t *column = allocate(rows, sizeof *column);
    double *value = allocate(rows, sizeof *value);
    for (int32_t i = 0; i < rows; i++) {
        start[i + 1] = i + 1;
        column[i] = (i + shift) % rows;
        value[i] = 1 + i % 7;
    }
    const weft_arrays csr = {.rows = rows,
                             .cols = rows,
                             .entries = rows,
                             .row = start,
                             .column = column,
                             .value = value};
    weft_context *context = operands->context;
    const char *name = operands->name;
    const bool ok =
        succeeded(weft_matrix_create_csr(context, &csr, &operands->matrix), name) &&
        succeeded(weft_vector_create(context, WEFT_DOUBLE, rows, &operands->in), name) &&
        succeeded(weft_vector_create(context, WEFT_DOUBLE, rows, &operands->out), name) &&
        succeeded(weft_vector_fill(operands->in, 1), name);
    free(value);
    free(column);
    free(start);
    return ok;
}

static void destroy_operands(timed_operands *operands)
{
    weft_vector_destroy(operands->out);
    weft_vector_destroy(operands->in);
    weft_matrix_destroy(operands->matrix);
}

static int64_t streamed_rows(const weft_context *context)
{
    weft_context_info info;
    if (weft_context_get_info(context, &info) != WEFT_OK)
        return 0;
    if (info.on_gpu)
        return (int64_t)info.lanes * STREAMED_ROWS;
    return info.lanes < STREAMED_ROWS / STREAMED_ROWS_OF_WORKER
               ? info.lanes * STREAMED_ROWS_OF_WORKER
               : STREAMED_ROWS;
}

bool measure_memory_bandwidth(weft_context *context, double *bandwidth)
{
    const int64_t rows = streamed_rows(context);
    timed_operands sum = {.context = context, .name = "memory bandwidth"};
    double seconds = NAN, all_rows = (double)rows;
    weft_status status = weft_vector_create(context, WEFT_DOUBLE, rows, &sum.in);
    if (status == WEFT_OK)
        status = weft_vector_create(context, WEFT_DOUBLE, rows, &sum.out);
    const bool ok =
        status == WEFT_OUT_OF_MEMORY ||
        (succeeded(status, sum.name) && succeeded(weft_vector_fill(sum.in, 1), sum.name) &&
         time_vector_sum(&sum, &seconds));
    destroy_operands(&sum);
    ranks_reduce(RANKS_SUM, &all_rows, 1);
    /* y += x reads two vectors and writes one. */
    *bandwidth = 3 * all_rows * sizeof(double) / seconds;
    return ok;
}

static bool time_shifted_product(weft_context *context, int32_t shift, double *seconds)
{
    timed_operands product = {.context = context, .name = "exchange bandwidth"};
    const bool ok =
        create_operands(&product, EXCHANGED_ROWS, shift) && time_product(&product, seconds);
    destroy_operands(&product);
    return ok;
}

bool measure_exchange_bandwidth(weft_context *context, double *bandwidth)
{
    const int32_t per_lane = EXCHANGED_ROWS / 2;
    double own = NAN, crossed = NAN;
    const bool ok =
        time_shifted_product(context, 0, &own) && time_shifted_product(context, per_lane, &crossed);
    *bandwidth = crossed > own ? (double)per_lane * sizeof(double) / (crossed - own) : NAN;
    return ok;
}
