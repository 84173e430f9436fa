/* weft-bench-wide FILE [TYPES]: times the public operations on a real square matrix, in the first
 * TYPES of the four scalar types. Each time is the least of two, in milliseconds. */
#include "operations.h"
#include "support.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TYPES = 4, ROUNDS = 2, MOST_OPERATIONS = 64 };

/* NaN if Weft refuses the operation, as it may a preconditioner. */
static double time_operation(const operands *all, const operation *op)
{
    void *state = NULL;
    weft_status status = op->prepare ? op->prepare(all, op->options, &state) : WEFT_OK;
    double least = INFINITY;
    for (int round = 0; round < ROUNDS && status == WEFT_OK; round++) {
        require(weft_context_wait(all->context));
        const double start = seconds_now();
        status = op->run(all, op->options, state);
        require(weft_context_wait(all->context));
        least = fmin(least, seconds_now() - start);
    }
    if (op->release)
        op->release(state);
    if (status != WEFT_BAD_ARGUMENT)
        require(status);
    return status == WEFT_OK ? 1e3 * least : NAN;
}

int main(int argc, char **argv)
{
    static const char *const type_names[TYPES] = {"double", "float", "complex", "complex float"};
    const long types = argc == 3 ? strtol(argv[2], NULL, 10) : TYPES;
    if (argc < 2 || argc > 3 || types < 1 || types > TYPES)
        fail("expected FILE [TYPES], with TYPES from 1 to 4");
    weft_context *context;
    weft_source *source;
    require(weft_context_create(NULL, &context));
    require(weft_source_open(context, argv[1], &source));
    host_matrix a = host_matrix_from_source(source);
    weft_source_close(source);

    double ms[MOST_OPERATIONS][TYPES] = {{0}};
    (void)printf("%-24s", "");
    for (int type = 0; type < types; type++) {
        operands all = operands_create(context, &a, (weft_type)type);
        for (int k = 0; operations[k].name; k++)
            ms[k][type] = time_operation(&all, &operations[k]);
        operands_destroy(&all);
        (void)printf("%14s", type_names[type]);
    }
    for (int k = 0; operations[k].name; k++) {
        (void)printf("\n%-24s", operations[k].name);
        for (int type = 0; type < types; type++)
            (void)printf("%14.3f", ms[k][type]);
    }
    (void)printf("\n");
    host_matrix_free(&a);
    weft_context_destroy(context);
    return EXIT_SUCCESS;
}
