/* The HIP runtime, on either vendor's cards. */
#pragma once

#if defined(WF_GPU_NVIDIA)
#include "hip_on_cuda.h"
#elif defined(__HIPCC__)
#include <hip/hip_runtime.h>
#else
#include <hip/hip_runtime_api.h>
#endif
