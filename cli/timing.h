/* Times library calls that return before their work is done. */
#pragma once

#include <weft/weft.h>

/* Of a clock that only goes forward. A signal's handler may call it. */
double seconds_now(void);

/* What a timed call works on: out = A in, out = M^-1 in, or out += in. */
typedef struct {
    weft_context *context;
    const char *name; /* for messages */
    weft_matrix *matrix;
    weft_solver *solver;
    weft_vector *in, *out;
} timed_operands;

/* The mean wall time of a call on the slowest rank, after one call that warms up. */
bool time_product(const timed_operands *operands, double *seconds);
bool time_preconditioner(const timed_operands *operands, double *seconds);
bool time_vector_sum(const timed_operands *operands, double *seconds);
bool time_refresh(const timed_operands *operands, double *seconds);
