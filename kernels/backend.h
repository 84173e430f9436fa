/* What each kind of processor provides to launch.c. */
#pragma once

#include "launch.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WF_VARIANT_NAMES(X)                                                                        \
    X(DOUBLE)                                                                                      \
    X(FLOAT) X(COMPLEX_DOUBLE) X(COMPLEX_FLOAT) X(DOUBLE_TO_FLOAT) X(COMPLEX_DOUBLE_TO_FLOAT)

#define WF_DECLARE_VARIANT(name)                                                                   \
    wf_launcher wf_cpu_launcher_##name(wf_kernel kernel);                                          \
    wf_launcher wf_gpu_launcher_##name(wf_kernel kernel);
WF_VARIANT_NAMES(WF_DECLARE_VARIANT)

/* scan: each value becomes the sum of those before it.
 * sort: orders (key, tag) pairs by the low `bits` of the key, and keeps the order of equal ones. */
#define ROW(...)
#define PRIMITIVE(name, ...)                                                                       \
    int wf_cpu_##name(const wf_launch *launch, const void *operands);                              \
    int wf_gpu_##name(const wf_launch *launch, const void *operands);
#include "kernel_table.def"

size_t wf_gpu_scratch_bytes(wf_kernel primitive, int64_t items);

#ifdef __cplusplus
}
#endif
