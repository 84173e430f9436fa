/* Large copies from the host to a GPU. */
#pragma once

#include "gpu.h"

enum { WF_LEAST_UPLOAD = 4 << 20 }; /* bytes, from which it beats a plain copy */

/* As wf_gpu_copy_beside. */
void wf_gpu_upload(wf_gpu *gpu, void *to, const void *from, size_t bytes);
