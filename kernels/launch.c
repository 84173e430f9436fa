#include "backend.h"

typedef wf_launcher (*finder)(wf_kernel);

#define CPU_FINDER(name) [WF_##name] = wf_cpu_launcher_##name,
#define GPU_FINDER(name) [WF_##name] = wf_gpu_launcher_##name,

wf_launcher wf_find_launcher(bool on_gpu, wf_kernel kernel, wf_variant variant)
{
    static const finder finders[2][WF_VARIANT_COUNT] = {
        {WF_VARIANT_NAMES(CPU_FINDER)},
#ifdef WF_GPU
        {WF_VARIANT_NAMES(GPU_FINDER)},
#endif
    };
    const finder find = finders[on_gpu][variant];
    return find ? find(kernel) : NULL;
}

size_t wf_scratch_bytes(bool on_gpu, wf_kernel primitive, int64_t items)
{
#ifdef WF_GPU
    if (on_gpu)
        return wf_gpu_scratch_bytes(primitive, items);
#else
    (void)on_gpu, (void)primitive, (void)items;
#endif
    return 0;
}
