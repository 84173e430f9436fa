/* The public operations that weft-bench-wide times, on one matrix in one type. */
#ifndef BENCH_WIDE_OPERATIONS_H
#define BENCH_WIDE_OPERATIONS_H

#include "host_matrix.h"

#include <weft/weft_dense.h>

enum { SEVERAL_VECTORS = 16 };

typedef struct {
    weft_context *context;
    weft_arrays csr, coo; /* in host memory; the COO entries are in reverse order */
    int32_t *reversal;    /* of the rows */
    weft_matrix *a;
    weft_vector *b, *x;
    weft_dense *one[2], *several[2];
    char *host_b, *host_x;
} operands;

operands operands_create(weft_context *context, const host_matrix *a, weft_type type);
void operands_destroy(operands *all);

/* `prepare`, which may be NULL, is not timed, and its result is `run`'s. Either may fail. */
typedef struct {
    const char *name, *options;
    weft_status (*prepare)(const operands *all, const char *options, void **state);
    weft_status (*run)(const operands *all, const char *options, void *state);
    void (*release)(void *state);
} operation;

/* The last has no name. */
extern const operation operations[];

#endif
