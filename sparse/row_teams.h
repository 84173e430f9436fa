/* How many of a GPU's threads share each row, in kernels that walk along rows. */
#pragma once

#include "matrix.h"

enum { WF_MOST_ROW_SHIFT = 5 };

/* 2^shift threads, so that the longest row takes no longer than all the others together. */
static inline int wf_shift_for_longest_row(const weft_matrix *matrix)
{
    enum { FEW_STEPS = 256, THREADS_IN_A_STEP = 10000 }; /* that start while one takes a step */
    int shift = 0;
    while (matrix->context->on_gpu && shift < WF_MOST_ROW_SHIFT &&
           matrix->longest_row >> shift >
               FEW_STEPS + (matrix->rows.local << shift) / THREADS_IN_A_STEP)
        shift++;
    return shift;
}
