/* Weft's allocations on a model of AMD's memory pool. As in ROCm 5 and 6, it reuses a freed block
 * only for a request within an eighth of its size, and gives none up unless it is trimmed. */
#include "gpu_state.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h> /* after the headers that it needs */

enum { DEVICE_BYTES = 1000, MOST_BLOCKS = 8 };

typedef struct {
    size_t bytes;
    enum { ABSENT, IN_USE, FREED_IN_STREAM, FREED } state;
} block;

static struct {
    block blocks[MOST_BLOCKS];
    hipError_t when_full; /* what the pool returns beside NULL */
    int trims;
    wf_failure failure;
    wf_gpu gpu;
} model;

static void advance_blocks(unsigned from, unsigned to)
{
    for (block *each = model.blocks; each < model.blocks + MOST_BLOCKS; each++)
        if (each->state == from)
            each->state = to;
}

static size_t bytes_left(void)
{
    size_t left = DEVICE_BYTES;
    for (const block *each = model.blocks; each < model.blocks + MOST_BLOCKS; each++)
        left -= each->state == ABSENT ? 0 : each->bytes;
    return left;
}

hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
    *free = bytes_left();
    *total = DEVICE_BYTES;
    return hipSuccess;
}

hipError_t hipMalloc(void **ptr, size_t size)
{
    *ptr = NULL;
    if (size > bytes_left())
        return hipErrorOutOfMemory;
    block *made = model.blocks;
    while (made->state != ABSENT)
        made++;
    *made = (block){size, IN_USE};
    *ptr = made;
    return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void **dev_ptr, size_t size, hipMemPool_t mem_pool,
                                  hipStream_t stream)
{
    (void)mem_pool, (void)stream;
    for (block *kept = model.blocks; kept < model.blocks + MOST_BLOCKS; kept++)
        if (kept->state >= FREED_IN_STREAM && size <= kept->bytes && 8 * kept->bytes <= 9 * size) {
            kept->state = IN_USE;
            *dev_ptr = kept;
            return hipSuccess;
        }
    return hipMalloc(dev_ptr, size) == hipSuccess ? hipSuccess : model.when_full;
}

hipError_t hipFreeAsync(void *dev_ptr, hipStream_t stream)
{
    (void)stream;
    ((block *)dev_ptr)->state = FREED_IN_STREAM;
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    (void)stream;
    advance_blocks(FREED_IN_STREAM, FREED);
    return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t mem_pool, size_t min_bytes_to_hold)
{
    (void)mem_pool, (void)min_bytes_to_hold;
    advance_blocks(FREED, ABSENT);
    model.trims++;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId)
{
    return deviceId == 0 ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipGetLastError(void)
{
    return hipSuccess;
}

const char *hipGetErrorString(hipError_t hipError)
{
    (void)hipError;
    return "an error";
}

/* A GPU whose pool holds one freed block of 600 bytes. */
static wf_gpu *used_gpu(hipError_t when_full)
{
    memset(&model, 0, sizeof model);
    model.when_full = when_full;
    model.gpu = (wf_gpu){.failure = &model.failure, .properties.totalGlobalMem = DEVICE_BYTES};
    wf_gpu_free(&model.gpu, wf_gpu_allocate(&model.gpu, 600));
    return &model.gpu;
}

static void freed_memory_serves_any_request(void **state)
{
    (void)state;
    assert_non_null(wf_gpu_allocate(used_gpu(hipErrorOutOfMemory), 500));
    assert_int_equal(model.failure.status, WEFT_OK);
    assert_non_null(wf_gpu_allocate(used_gpu(hipSuccess), 900));
    assert_int_equal(model.failure.status, WEFT_OK);
    assert_non_null(wf_gpu_allocate_exportable(used_gpu(hipErrorOutOfMemory), 600));
    assert_int_equal(model.failure.status, WEFT_OK);
}

static void the_pool_is_kept_while_there_is_room(void **state)
{
    (void)state;
    wf_gpu *gpu = used_gpu(hipErrorOutOfMemory);
    wf_gpu_foresee(gpu, 400);
    assert_int_equal(bytes_left(), 400);
    assert_non_null(wf_gpu_allocate(gpu, 300));
    assert_non_null(wf_gpu_allocate(gpu, 600));
    assert_int_equal(model.trims, 0);
}

static void foreseeing_counts_freed_memory_and_takes_none(void **state)
{
    (void)state;
    wf_gpu *gpu = used_gpu(hipErrorOutOfMemory);
    wf_gpu_foresee(gpu, DEVICE_BYTES);
    assert_int_equal(model.failure.status, WEFT_OK);
    assert_int_equal(bytes_left(), DEVICE_BYTES);
    wf_gpu_foresee(gpu, DEVICE_BYTES + 1);
    assert_int_equal(model.failure.status, WEFT_OUT_OF_MEMORY);
}

static void null_is_a_failure_whatever_the_runtime_says(void **state)
{
    (void)state;
    wf_gpu *gpu = used_gpu(hipSuccess);
    assert_non_null(wf_gpu_allocate(gpu, 300));
    assert_null(wf_gpu_allocate(gpu, 800));
    assert_int_equal(model.failure.status, WEFT_OUT_OF_MEMORY);
    assert_non_null(strstr(model.failure.message, "800 more bytes were needed, and 700 of 1000"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(freed_memory_serves_any_request),
        cmocka_unit_test(the_pool_is_kept_while_there_is_room),
        cmocka_unit_test(foreseeing_counts_freed_memory_and_takes_none),
        cmocka_unit_test(null_is_a_failure_whatever_the_runtime_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
