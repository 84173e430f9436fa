#include "timing.h"

#include "ranks.h"
#include "status.h"

#include <weft/weft_graph.h>

#include <time.h>

enum { TIMED_CALLS = 50, TIMED_REFRESHES = 5 };

typedef weft_status operation(const timed_operands *operands);

static weft_status multiply(const timed_operands *operands)
{
    return weft_matrix_multiply(operands->matrix, 1, operands->in, 0, operands->out);
}

static weft_status precondition(const timed_operands *operands)
{
    return weft_solver_precondition(operands->solver, operands->in, operands->out);
}

static weft_status add(const timed_operands *operands)
{
    return weft_vector_combine(1, operands->in, 1, operands->out);
}

static weft_status refresh(const timed_operands *operands)
{
    return weft_solver_refresh(operands->solver);
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static weft_status run_and_wait(operation *call, const timed_operands *operands, int count)
{
    weft_status status = WEFT_OK;
    for (int i = 0; i < count && status == WEFT_OK; i++)
        status = call(operands);
    return status == WEFT_OK ? weft_context_wait(operands->context) : status;
}

static bool measure(operation *call, const timed_operands *operands, int calls, double *seconds)
{
    /* Agreeing on the warm-up also starts the ranks' clocks together. */
    if (!succeeded(run_and_wait(call, operands, 1), operands->name))
        return false;
    const double start = seconds_now();
    const weft_status status = run_and_wait(call, operands, calls);
    *seconds = ranks_max(seconds_now() - start) / calls;
    return succeeded(status, operands->name);
}

bool time_product(const timed_operands *operands, double *seconds)
{
    return measure(multiply, operands, TIMED_CALLS, seconds);
}

bool time_preconditioner(const timed_operands *operands, double *seconds)
{
    return measure(precondition, operands, TIMED_CALLS, seconds);
}

bool time_vector_sum(const timed_operands *operands, double *seconds)
{
    return measure(add, operands, TIMED_CALLS, seconds);
}

bool time_refresh(const timed_operands *operands, double *seconds)
{
    return measure(refresh, operands, TIMED_REFRESHES, seconds);
}
