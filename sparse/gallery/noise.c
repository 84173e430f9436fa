#include "noise.h"

#include <math.h>
#include <stdlib.h>

enum { SEED = 1000003, SMOOTHING_PASSES = 9 };

/* A counter scrambled by SplitMix64's finaliser. */
double wf_uniform(wf_stream stream, int64_t index)
{
    uint64_t z =
        (SEED + (uint64_t)stream) * 0x9e3779b97f4a7c15U + (uint64_t)index * 0xd1342543de82ef95U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

/* Adds to each cell its two neighbours along one axis; beyond a face, the cell itself. */
static void smooth(int64_t n, int64_t stride, const double *from, double *to)
{
    for (int64_t slab = 0; slab < n * n * n; slab += n * stride)
        for (int64_t at = 0; at < n; at++) {
            const int64_t first = slab + at * stride;
            const int64_t back = at > 0 ? stride : 0, forth = at < n - 1 ? stride : 0;
            for (int64_t i = first; i < first + stride; i++)
                to[i] = from[i] + from[i - back] + from[i + forth];
        }
}

bool wf_smooth_noise(int64_t n, double *field, wf_failure *failure)
{
    const int64_t cells = n * n * n, stride[3] = {1, n, n * n};
    double *scratch = wf_allocate(failure, cells, sizeof *scratch);
    if (!scratch)
        return false;
    double *const grid[2] = {field, scratch};
    for (int64_t i = 0; i < cells; i++)
        field[i] = wf_uniform(WF_FIELD_STREAM, i) - 0.5;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        smooth(n, stride[pass % 3], grid[pass % 2], grid[1 - pass % 2]);

    const double *smoothed = grid[SMOOTHING_PASSES % 2];
    double squares = 0;
    for (int64_t i = 0; i < cells; i++)
        squares += smoothed[i] * smoothed[i];
    const double deviation = sqrt(squares / (double)cells);
    for (int64_t i = 0; i < cells; i++)
        field[i] = smoothed[i] / deviation;
    free(scratch);
    return true;
}
