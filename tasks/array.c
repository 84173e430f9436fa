#include "array.h"

#include "budget.h"
#include "crew.h"
#include "gpu_upload.h"
#include "graph.h"
#include "trace.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LINE = 128, PAGE = 4096, HUGE_PAGE = 2 << 20 };

typedef struct {
    char *memory;
    void *allocation; /* NULL in a view or a borrowed array */
    wf_handle handle;
} piece;

struct wf_array {
    weft_context *context;
    const wf_array *whole; /* itself, unless it is a view */
    int64_t size, serial;
    bool is_written;
    piece pieces[];
};

static wf_array *describe(weft_context *context, int64_t size)
{
    if (wf_failed(context))
        return NULL;
    const size_t bytes = sizeof(wf_array) + (size_t)context->lanes * sizeof(piece);
    wf_array *array = wf_allocate(&context->failure, 1, (int64_t)bytes);
    if (array) {
        array->context = context;
        array->whole = array;
        array->size = size;
        array->serial = ++context->root->arrays_made;
    }
    return array;
}

/* Large pieces get huge pages. Each starts at another offset in its page, since vectors that a
 * loop walks together would otherwise fall in the same cache sets. */
static void allocate_on_cpu(weft_context *context, int lane, size_t bytes, piece *made)
{
    const bool is_large = bytes >= HUGE_PAGE;
    const size_t stagger =
        is_large ? (size_t)(context->large_allocations++ % 31) * (PAGE + LINE) : 0;
    if (is_large && !wf_host_can_hold(context, 0)) /* the lanes have claimed these bytes */
        return;
    if (posix_memalign(&made->allocation, is_large ? HUGE_PAGE : LINE, bytes + stagger) != 0) {
        wf_fail(&context->failure, WEFT_OUT_OF_MEMORY,
                "out of host memory: %zu more bytes were needed", bytes);
        return;
    }
    if (is_large) {
        (void)madvise(made->allocation, bytes, MADV_HUGEPAGE);
        wf_crew_wake(context);
        wf_workers_bind_memory(lane, made->allocation, bytes);
    }
    made->memory = (char *)made->allocation + stagger;
}

static void allocate_piece(wf_array *array, int lane, int64_t count)
{
    weft_context *context = array->context;
    piece *made = &array->pieces[lane];
    if (count > INT64_MAX / 2 / array->size) {
        wf_fail(&context->failure, WEFT_OUT_OF_MEMORY, "no memory holds %lld elements",
                (long long)count);
        return;
    }
    /* Whole lines, so that no two lanes share one and `clear` can work on words. */
    const int64_t bytes = (count * array->size / LINE + 1) * LINE;
    if (!wf_budget_claim(context, bytes))
        return;
    if (WF_HAS_GPU(context))
        made->memory = made->allocation = wf_gpu_allocate(context->gpu[lane], (size_t)bytes);
    else
        allocate_on_cpu(context, lane, (size_t)bytes, made);
    if (!made->memory) {
        wf_budget_release(context, bytes);
        return;
    }
    made->handle = (wf_handle){.memory = made->memory, .bytes = (size_t)bytes};
    wf_budget_note_allocation(context);
}

static bool copy(weft_context *context, const char *name, int lane, void *to, const void *from,
                 int64_t bytes)
{
    wf_crew_wait(context);
    const wf_span span = wf_trace_begin(context, WF_TRACK_TRANSFERS, lane, name);
    wf_lane_copy(context, lane, to, from, (size_t)bytes);
    wf_trace_end(context, span);
    return wf_wait(context);
}

static void upload_beside(weft_context *context, int lane, void *to, const void *from,
                          int64_t bytes)
{
    const wf_span span = wf_trace_begin(context, WF_TRACK_UPLOADS, lane, "upload");
    if (WF_HAS_GPU(context))
        wf_gpu_upload(context->gpu[lane], to, from, (size_t)bytes);
    wf_trace_end(context, span);
}

static void upload(weft_context *context, int lane, void *to, const void *from, int64_t bytes)
{
    context->root->copied_bytes += bytes;
    if (!WF_HAS_GPU(context) || bytes < WF_LEAST_UPLOAD)
        copy(context, "upload", lane, to, from, bytes);
    else if (wf_wait(context))
        upload_beside(context, lane, to, from, bytes);
}

static wf_array *unless_failed(wf_array *array)
{
    if (!array || !wf_failed(array->context))
        return array;
    wf_array_destroy(array);
    return NULL;
}

wf_array *wf_array_create(weft_context *context, const wf_extent *count, int64_t size)
{
    wf_array *array = describe(context, size);
    for (int lane = 0; array && lane < context->lanes && !wf_failed(context); lane++)
        allocate_piece(array, lane, count->of[lane]);
    return unless_failed(array);
}

void wf_array_clear(weft_context *context, wf_array *array)
{
    if (!array)
        return;
    wf_extent words = {{0}};
    FOR_LANES (lane, context)
        words.of[lane] = (int64_t)(array->pieces[lane].handle.bytes / sizeof(uint64_t));
    WF_RECORD(context->now, clear, WF_INDEX, &words, .words = array);
}

wf_array *wf_array_zeros(weft_context *context, const wf_extent *count, int64_t size)
{
    wf_array *array = wf_array_create(context, count, size);
    wf_array_clear(context, array);
    return array;
}

wf_array *wf_array_record(weft_context *context, int64_t size)
{
    const wf_extent one = wf_each(context, 1);
    return wf_array_zeros(context, &one, size);
}

wf_array *wf_array_of(weft_context *context, const wf_extent *count, int64_t size,
                      const void *elements)
{
    wf_array *array = wf_array_create(context, count, size);
    wf_array_write_all(context, array, count, elements);
    return unless_failed(array);
}

bool wf_can_reach(const weft_context *context, weft_memory memory)
{
    return WF_HAS_GPU(context) ? memory == WEFT_DEVICE && context->lanes == 1 &&
                                     wf_gpu_device(context->gpu[0]) == context->callers_device
                               : memory == WEFT_HOST;
}

void wf_array_upload(wf_array *array, int lane, int64_t first, int64_t count, const void *from)
{
    if (!array)
        return;
    array->context->root->copied_bytes += count * array->size;
    upload_beside(array->context, lane, array->pieces[lane].memory + first * array->size,
                  (const char *)from + first * array->size, count * array->size);
}

wf_array *wf_array_borrow(weft_context *context, const wf_extent *count, int64_t size,
                          const void *const *piece_of, weft_memory memory)
{
    const bool is_reachable = wf_can_reach(context, memory);
    wf_array *array = describe(context, size);
    for (int lane = 0; array && lane < context->lanes && !wf_failed(context); lane++) {
        if (is_reachable && count->of[lane] > 0) {
            char *lent = (char *)piece_of[lane];
            array->pieces[lane] =
                (piece){lent, NULL, {.memory = lent, .bytes = (size_t)(count->of[lane] * size)}};
        } else {
            allocate_piece(array, lane, count->of[lane]);
            if (count->of[lane] > 0 && !wf_failed(context))
                upload(context, lane, array->pieces[lane].memory, piece_of[lane],
                       count->of[lane] * size);
        }
    }
    return unless_failed(array);
}

wf_array *wf_array_over(weft_context *context, const wf_extent *count, int64_t size)
{
    wf_array *array = describe(context, size);
    for (int lane = 0; array && lane < context->lanes; lane++)
        if (count->of[lane] > 0)
            array->pieces[lane].handle.bytes = (size_t)(count->of[lane] * size);
        else
            allocate_piece(array, lane, 0);
    return unless_failed(array);
}

/* StarPU only orders tasks by a handle, and never follows its address, so a handle stays. */
void wf_array_point(wf_array *array, void *memory)
{
    char *next = memory;
    FOR_LANES (lane, array->context) {
        piece *lent = &array->pieces[lane];
        if (!lent->allocation) {
            lent->handle.memory = lent->memory = next;
            next += lent->handle.bytes;
        }
    }
}

void wf_array_note_write(const wf_array *array)
{
    ((wf_array *)array->whole)->is_written = true;
}

bool wf_array_take_writes(wf_array *array)
{
    const bool is_written = array->is_written;
    array->is_written = false;
    return is_written;
}

wf_array *wf_array_view(const wf_array *whole, const wf_extent *first)
{
    wf_array *view = whole ? describe(whole->context, whole->size) : NULL;
    if (!view)
        return NULL;
    view->whole = whole->whole;
    FOR_LANES (lane, whole->context)
        view->pieces[lane].memory = whole->pieces[lane].memory + first->of[lane] * whole->size;
    return view;
}

void wf_array_hand_over(wf_array *array, weft_context *sibling)
{
    array->context = sibling;
}

void wf_array_destroy(wf_array *array)
{
    if (!array)
        return;
    weft_context *context = array->context;
    wf_crew_wake(context);
    FOR_LANES (lane, context) {
        piece *gone = &array->pieces[lane];
        wf_handle_unregister(&gone->handle);
        if (!gone->allocation)
            continue;
        wf_budget_release(context, (int64_t)gone->handle.bytes);
        if (WF_HAS_GPU(context))
            wf_gpu_free(context->gpu[lane], gone->allocation);
        else
            free(gone->allocation);
    }
    free(array);
}

void wf_array_destroy_all(wf_array *const *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wf_array_destroy(arrays[i]);
}

bool wf_array_read_all(weft_context *context, const wf_array *array, const wf_extent *count,
                       void *to)
{
    int64_t done = 0;
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        const int64_t bytes = count->of[lane] * array->size;
        if (bytes > 0)
            copy(context, "download", lane, (char *)to + done, array->pieces[lane].memory, bytes);
        done += bytes;
    }
    context->root->copied_bytes += done;
    return !wf_failed(context);
}

bool wf_array_write_all(weft_context *context, wf_array *array, const wf_extent *count,
                        const void *from)
{
    int64_t done = 0;
    if (array)
        wf_array_note_write(array);
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        const int64_t bytes = count->of[lane] * array->size;
        if (bytes > 0)
            upload(context, lane, array->pieces[lane].memory, (const char *)from + done, bytes);
        done += bytes;
    }
    return !wf_failed(context);
}

bool wf_array_read_each(weft_context *context, const wf_array *array, const wf_extent *index,
                        void *to)
{
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++)
        copy(context, "download", lane, (char *)to + lane * array->size,
             array->pieces[lane].memory + (index ? index->of[lane] : 0) * array->size, array->size);
    return !wf_failed(context);
}

bool wf_array_peek(weft_context *context, const wf_array *array, int64_t bytes, void *to)
{
    return !wf_failed(context) && copy(context, "download", 0, to, array->pieces[0].memory, bytes);
}

int64_t wf_array_bytes(const wf_array *array)
{
    int64_t bytes = 0;
    for (int lane = 0; array && lane < array->context->lanes; lane++)
        bytes += (int64_t)array->pieces[lane].handle.bytes;
    return bytes;
}

int64_t wf_array_element_size(const wf_array *array)
{
    return array->size;
}

int64_t wf_array_serial(const wf_array *array)
{
    return array->whole->serial;
}

char *wf_array_memory(const wf_array *array, int lane)
{
    return array->pieces[lane].memory;
}

wf_handle *wf_array_handle(const wf_array *array, int lane)
{
    return (wf_handle *)&array->whole->pieces[lane].handle;
}
