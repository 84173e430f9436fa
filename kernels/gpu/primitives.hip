/* The primitives on a GPU, from CUB or rocPRIM. With no scratch, a call only reports its need. */
#include "gpu_runtime.h"

#ifdef WF_GPU_NVIDIA
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#else
#include <cstring>
#include <rocprim/rocprim.hpp>
#endif

#include "backend.h"
#include "operands.h"

static hipError_t scan(const scan_operands *operands, size_t *bytes, size_t count,
                       hipStream_t stream)
{
    int64_t *values = operands->values;
#ifdef WF_GPU_NVIDIA
    if (CUB_VERSION < 200800 && count > INT32_MAX) /* which would be cut to an int */
        return cudaErrorInvalidValue;
    return cub::DeviceScan::ExclusiveSum(operands->scratch, *bytes, values, values, count, stream);
#else
    return rocprim::exclusive_scan(operands->scratch, *bytes, values, values, (int64_t)0, count,
                                   rocprim::plus<int64_t>(), stream);
#endif
}

static hipError_t sort(const sort_operands *operands, bool has_tags, size_t *bytes, size_t count,
                       hipStream_t stream)
{
#ifdef WF_GPU_NVIDIA
    cub::DoubleBuffer<uint64_t> key(operands->key, operands->spare_key);
    cub::DoubleBuffer<int64_t> tag(operands->tag, operands->spare_tag);
    hipError_t error = has_tags
                           ? cub::DeviceRadixSort::SortPairs(operands->scratch, *bytes, key, tag,
                                                             count, 0, operands->bits, stream)
                           : cub::DeviceRadixSort::SortKeys(operands->scratch, *bytes, key, count,
                                                            0, operands->bits, stream);
    const void *sorted_key = key.Current(), *sorted_tag = tag.Current();
#else
    if (count > UINT32_MAX) /* rocPRIM 5 counts in 32 bits */
        return hipErrorInvalidValue;
    rocprim::double_buffer<uint64_t> key(operands->key, operands->spare_key);
    rocprim::double_buffer<int64_t> tag(operands->tag, operands->spare_tag);
    hipError_t error = has_tags ? rocprim::radix_sort_pairs(operands->scratch, *bytes, key, tag,
                                                            count, 0, operands->bits, stream)
                                : rocprim::radix_sort_keys(operands->scratch, *bytes, key, count, 0,
                                                           operands->bits, stream);
    const void *sorted_key = key.current(), *sorted_tag = tag.current();
#endif
    if (error == hipSuccess && sorted_key != operands->key)
        error = hipMemcpyAsync(operands->key, sorted_key, count * sizeof(uint64_t),
                               hipMemcpyDeviceToDevice, stream);
    if (error == hipSuccess && sorted_tag != operands->tag)
        error = hipMemcpyAsync(operands->tag, sorted_tag, count * sizeof(int64_t),
                               hipMemcpyDeviceToDevice, stream);
    return error;
}

size_t wf_gpu_scratch_bytes(wf_launcher primitive, int64_t items)
{
    const scan_operands no_scan = {};
    uint64_t unread = 0; /* given no keys, rocPRIM would ask for room for a second copy */
    sort_operands no_sort = {64};
    no_sort.key = no_sort.spare_key = &unread;
    size_t bytes = 0, for_keys_alone = 0;
    /* A query that fails leaves 0; the launch then fails too, and reports why. */
    if (primitive == wf_gpu_scan) {
        (void)scan(&no_scan, &bytes, items, NULL);
    } else {
        (void)sort(&no_sort, true, &bytes, items, NULL);
        (void)sort(&no_sort, false, &for_keys_alone, items, NULL);
    }
    return bytes > for_keys_alone ? bytes : for_keys_alone;
}

int wf_gpu_scan(const wf_launch *launch, const void *operands)
{
    size_t bytes = wf_gpu_scratch_bytes(wf_gpu_scan, launch->items);
    return scan((const scan_operands *)operands, &bytes, launch->items,
                (hipStream_t)launch->stream);
}

int wf_gpu_sort(const wf_launch *launch, const void *operands)
{
    size_t bytes = wf_gpu_scratch_bytes(wf_gpu_sort, launch->items);
    if (launch->items == 0)
        return hipSuccess;
    const sort_operands *given = (const sort_operands *)operands;
    return sort(given, given->tag != NULL, &bytes, launch->items, (hipStream_t)launch->stream);
}
