/* The kernel of custom_kernel.c, for both compilers. */
#pragma once

#include <weft/weft_graph.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

typedef struct {
    double rate;
    int64_t period;
} reaction;

/* Every `period`-th unknown decays. */
static inline ANYWHERE double rate_at(reaction of, int64_t index)
{
    return index % of.period == 0 ? of.rate : 0;
}

#ifdef __cplusplus
extern "C" {
#endif

int react_on_gpu(const weft_piece *piece);

#ifdef __cplusplus
}
#endif
