/* The kernels of all areas, by number. */
#pragma once

#include "ops/algebra/records.h"
#include "ops/dense/records.h"
#include "ops/factors/records.h"
#include "ops/inverses/records.h"
#include "ops/matrices/records.h"
#include "ops/methods/records.h"
#include "ops/multigrid/records.h"
#include "ops/polynomials/records.h"
#include "ops/products/records.h"
#include "ops/vectors/records.h"

typedef enum {
#define ROW(name, ...) WF_KERNEL_##name,
#define PRIMITIVE ROW
#include "kernel_table.def"
    WF_KERNEL_COUNT
} wf_kernel;

/* NULL where the kernel's family lacks the variant. */
wf_launcher wf_find_launcher(bool on_gpu, wf_kernel kernel, wf_variant variant);

/* The bytes of `scratch` that a primitive needs. */
size_t wf_scratch_bytes(bool on_gpu, wf_kernel primitive, int64_t items);
