#include "backend.h"
#include "kernel_list.h"

#define COUNT(...) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */
enum { AREA_COUNT = WF_AREAS(COUNT, ) };

#define FINDER(area, backend, variant) wf_##backend##_##area##_##variant,
#define CPU_FINDERS(variant) [WF_##variant] = {WF_AREAS(FINDER, cpu, variant)},
#ifdef WF_JOIN_AREAS /* into one, which CMakeLists.txt writes */
#define GPU_FINDERS(variant) [WF_##variant] = {FINDER(joined, gpu, variant)},
#else
#define GPU_FINDERS(variant) [WF_##variant] = {WF_AREAS(FINDER, gpu, variant)},
#endif

wf_launcher wf_find_launcher(bool on_gpu, wf_kernel kernel, wf_variant variant)
{
    static wf_finder *const finders[2][WF_VARIANT_COUNT][AREA_COUNT] = {
        {WF_VARIANT_NAMES(CPU_FINDERS)},
#ifdef WF_GPU
        {WF_VARIANT_NAMES(GPU_FINDERS)},
#endif
    };
    wf_finder *const *of_area = finders[on_gpu][variant];
    wf_launcher found = NULL;
    for (int area = 0, row = (int)kernel; !found && area < AREA_COUNT && of_area[area]; area++)
        found = of_area[area](&row);
    return found;
}

size_t wf_scratch_bytes(bool on_gpu, wf_kernel primitive, int64_t items)
{
#ifdef WF_GPU
    if (on_gpu)
        return wf_gpu_scratch_bytes(wf_find_launcher(true, primitive, WF_INDEX), items);
#else
    (void)on_gpu, (void)primitive, (void)items;
#endif
    return 0;
}
