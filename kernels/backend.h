/* What each kind of processor provides to launch.c. */
#pragma once

#include "launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
/* In the order of kernel_table.def. */
#define WF_AREAS(X, ...) \
    X(algebra, __VA_ARGS__) \
    X(dense, __VA_ARGS__) \
    X(factors, __VA_ARGS__) \
    X(inverses, __VA_ARGS__) \
    X(matrices, __VA_ARGS__) \
    X(methods, __VA_ARGS__) \
    X(multigrid, __VA_ARGS__) \
    X(polynomials, __VA_ARGS__) \
    X(products, __VA_ARGS__) \
    X(vectors, __VA_ARGS__)
#define WF_VARIANT_NAMES(X) \
    X(DOUBLE) X(FLOAT) X(COMPLEX_DOUBLE) X(COMPLEX_FLOAT) X(DOUBLE_TO_FLOAT) X(COMPLEX_DOUBLE_TO_FLOAT)
/* clang-format on */

/* Gives the launcher of a row of the area. If it has none, it takes its own rows off `row`. */
typedef wf_launcher wf_finder(int *row);
#define WF_DECLARE_AREA(area, variant)                                                             \
    wf_finder wf_cpu_##area##_##variant, wf_gpu_##area##_##variant;
#define WF_DECLARE_VARIANT(variant)                                                                \
    WF_AREAS(WF_DECLARE_AREA, variant) WF_DECLARE_AREA(joined, variant)
WF_VARIANT_NAMES(WF_DECLARE_VARIANT)

/* scan: each value becomes the sum of those before it.
 * sort: orders (key, tag) pairs by the low `bits` of the key, and keeps the order of equal ones. */
#define ROW(...)
#define PRIMITIVE(name, ...)                                                                       \
    int wf_cpu_##name(const wf_launch *launch, const void *operands);                              \
    int wf_gpu_##name(const wf_launch *launch, const void *operands);
#include "kernel_table.def"

size_t wf_gpu_scratch_bytes(wf_launcher primitive, int64_t items);

#ifdef __cplusplus
}
#endif
