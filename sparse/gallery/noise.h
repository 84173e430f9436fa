/* Reproducible random numbers and fields. */
#pragma once

#include "failure.h"

/* Independent sequences. Their numbers are part of the matrices' definitions. */
typedef enum { WF_FIELD_STREAM = 1, WF_X_STREAM, WF_Y_STREAM, WF_Z_STREAM } wf_stream;

/* A value in [0, 1) that depends only on the stream and the index. */
double wf_uniform(wf_stream stream, int64_t index);

/* Fills an n^3 grid with noise of unit variance, correlated over about four cells. */
bool wf_smooth_noise(int64_t n, double *field, wf_failure *failure);
