#include "bandwidth.h"

#include "host_values.h"
#include "status.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>

enum {
    STREAMED_ROWS = 1 << 24,           /* three vectors of 128 MiB outgrow the caches */
    STREAMED_ROWS_OF_WORKER = 1 << 21, /* and three of 16 MiB one core's share of them */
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
    weft_solver_destroy(operands->solver);
    weft_matrix_destroy(operands->matrix);
}

static int32_t streamed_rows(const weft_context *context)
{
    weft_context_info info;
    if (weft_context_get_info(context, &info) != WEFT_OK || info.on_gpu ||
        info.lanes >= STREAMED_ROWS / STREAMED_ROWS_OF_WORKER)
        return STREAMED_ROWS;
    return info.lanes * STREAMED_ROWS_OF_WORKER;
}

bool measure_memory_bandwidth(weft_context *context, double *bandwidth)
{
    const int32_t rows = streamed_rows(context);
    timed_operands jacobi = {.context = context, .name = "memory bandwidth"};
    double seconds = NAN;
    const bool ok = create_operands(&jacobi, rows, 0) &&
                    succeeded(weft_solver_create(jacobi.matrix, "ksp=cg pc=jacobi precision=double",
                                                 &jacobi.solver),
                              jacobi.name) &&
                    time_preconditioner(&jacobi, &seconds);
    destroy_operands(&jacobi);
    /* z = d r reads two vectors and writes one. */
    *bandwidth = 3.0 * rows * sizeof(double) / seconds;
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
