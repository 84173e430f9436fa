/* A sparse vector that is being summed: dense values, and a list of the places in use. */
#pragma once

#include "failure.h"

#include <complex.h>
#include <stdlib.h>

typedef struct {
    int64_t count, *index;
    bool *is_listed;
    double complex *value;
} wf_accumulator;

static inline wf_accumulator wf_accumulator_create(int64_t size, wf_failure *failure)
{
    return (wf_accumulator){.index = wf_allocate(failure, size, sizeof(int64_t)),
                            .is_listed = wf_allocate(failure, size, sizeof(bool)),
                            .value = wf_allocate(failure, size, sizeof(double complex))};
}

static inline void wf_accumulator_destroy(wf_accumulator *sum)
{
    free(sum->index);
    free(sum->is_listed);
    free(sum->value);
}

static inline void wf_accumulate(wf_accumulator *sum, int64_t index, double complex term)
{
    if (!sum->is_listed[index]) {
        sum->is_listed[index] = true;
        sum->index[sum->count++] = index;
    }
    sum->value[index] += term;
}

static inline void wf_accumulator_clear(wf_accumulator *sum)
{
    while (sum->count > 0) {
        const int64_t index = sum->index[--sum->count];
        sum->is_listed[index] = false;
        sum->value[index] = 0;
    }
}
