/* The stores behind dense operands: making them, and where their elements are. */
#include "view.h"

#include <stdlib.h>

static int64_t span_of(wf_strides strides, int64_t rows, int64_t cols)
{
    return rows > 0 && cols > 0 ? (rows - 1) * strides.row + (cols - 1) * strides.column + 1 : 0;
}

wf_split wf_split_of(const weft_context *context, const wf_layout *layout)
{
    return (wf_split){wf_plus(context, &layout->first, -layout->first.of[0]), layout->count};
}

/* The layout of this rank's rows alone. */
static wf_layout layout_of(int64_t rows, const wf_split *split)
{
    return (wf_layout){rows, rows, split->first, split->count};
}

static wf_strides tight_strides(const weft_context *context, const wf_store *store)
{
    int64_t longest = 1;
    if (store->order == WEFT_ROW_MAJOR)
        return (wf_strides){store->cols > longest ? store->cols : longest, 1};
    FOR_LANES (lane, context)
        if (store->own.layout.count.of[lane] > longest)
            longest = store->own.layout.count.of[lane];
    return (wf_strides){1, longest};
}

/* Gives a store that has its layout an array to match. */
static void place_values(wf_store *store)
{
    weft_context *context = store->own.context;
    const wf_layout *layout = &store->own.layout;
    const int64_t size = wf_size_of(store->own.type);
    if (!store->lent)
        store->strides = tight_strides(context, store);
    wf_extent span = {{0}};
    const void *piece[WF_MAX_LANES] = {0};
    FOR_LANES (lane, context) {
        span.of[lane] = span_of(store->strides, layout->count.of[lane], store->cols);
        if (store->lent && span.of[lane] > 0)
            piece[lane] = store->lent + layout->first.of[lane] * store->strides.row * size;
    }
    store->own.values = store->lent && !store->is_mirrored
                            ? wf_array_borrow(context, &span, size, piece, store->memory)
                            : wf_array_create(context, &span, size);
}

wf_panel wf_panel_of(const weft_context *context, const weft_dense *view, wf_array *values,
                     const wf_layout *layout)
{
    const wf_strides strides = view->store->strides;
    const wf_split whole = wf_split_of(context, layout);
    wf_panel panel = {.values = values,
                      .strides = strides,
                      .rows = view->rows,
                      .cols = view->cols,
                      .split = wf_split_within(context, &whole, view->first_row, view->rows)};
    FOR_LANES (lane, context) {
        const int64_t row = view->first_row + panel.split.first.of[lane] - whole.first.of[lane];
        if (panel.split.count.of[lane] > 0 && view->cols > 0)
            panel.offset.of[lane] = row * strides.row + view->first_col * strides.column;
    }
    return panel;
}

static wf_panel whole_panel(wf_store *store)
{
    const weft_dense whole = {store, .rows = store->own.layout.local, .cols = store->cols};
    return wf_panel_of(store->own.context, &whole, store->own.values, &store->own.layout);
}

/* It happens once, so its scratch is not kept. */
static void copy_store(wf_store *from, wf_store *to)
{
    weft_context *context = from->own.context;
    const wf_panel x = whole_panel(from), y = whole_panel(to);
    wf_panel_work work = {context, from->own.type, context->now,
                          .workspace = wf_workspace_create(context)};
    if (work.workspace)
        wf_panel_deliver(&work, &wf_one, &x, &wf_zero, &y);
    wf_panel_work_destroy(&work);
}

void wf_store_resplit(wf_store *store, const wf_split *split)
{
    weft_vector *vector = store->vector;
    weft_context *context = vector->context;
    const wf_extent first = wf_end_to_end(context, &split->count);
    const wf_layout layout = wf_layout_resplit(context, &vector->layout, &first);
    if (store->is_mirrored || wf_layout_equal(context, &vector->layout, &layout))
        return;
    if (wf_views_vector(store)) {
        wf_vector_adopt(vector, "", context, vector->type, &layout);
    } else if (store->graphs == 0) {
        wf_store moved = *store;
        moved.own.layout = layout;
        place_values(&moved);
        if (!store->lent)
            copy_store(store, &moved);
        wf_array_destroy(wf_failed(context) ? moved.own.values : store->own.values);
        if (!wf_failed(context))
            *store = moved;
    }
}

static int64_t offset_of(const weft_dense *view)
{
    const wf_strides strides = view->store->strides;
    return view->first_row * strides.row + view->first_col * strides.column;
}

void wf_mirror_copy(const weft_dense *view, bool back)
{
    const wf_store *store = view->store;
    const wf_extent span = {{span_of(store->strides, view->rows, view->cols)}};
    if (span.of[0] == 0)
        return;
    char *lent = store->lent + offset_of(view) * wf_size_of(store->own.type);
    wf_array *mirror = wf_array_view(store->own.values, &(wf_extent){{offset_of(view)}});
    if (back)
        wf_array_read_all(store->own.context, mirror, &span, lent);
    else
        wf_array_write_all(store->own.context, mirror, &span, lent);
    wf_array_destroy(mirror);
}

/* ---- Overlap ---- */

/* Whether b, once moved by so many rows and columns from a's first element, meets a. */
static bool blocks_meet(const weft_dense *a, const weft_dense *b, int64_t rows, int64_t cols)
{
    return -b->rows < rows && rows < a->rows && -b->cols < cols && cols < a->cols;
}

/* For equal strides, and first elements that are `distance` apart. */
static bool lattices_meet(const weft_dense *a, const weft_dense *b, int64_t distance)
{
    const bool by_rows = a->store->order == WEFT_ROW_MAJOR;
    const wf_strides strides = a->store->strides;
    const int64_t leading = by_rows ? strides.row : strides.column;
    const int64_t stride = by_rows ? strides.column : strides.row;
    for (int64_t lines = distance / leading - 1; lines <= distance / leading + 1; lines++) {
        const int64_t rest = distance - lines * leading, steps = rest / stride;
        if (rest % stride == 0 &&
            blocks_meet(a, b, by_rows ? lines : steps, by_rows ? steps : lines))
            return true;
    }
    return false;
}

bool wf_dense_overlap(const weft_dense *a, const weft_dense *b)
{
    const wf_store *of_a = a->store, *of_b = b->store;
    const int64_t span_a = span_of(of_a->strides, a->rows, a->cols);
    const int64_t span_b = span_of(of_b->strides, b->rows, b->cols);
    if (span_a == 0 || span_b == 0)
        return false;
    if (of_a->vector == of_b->vector)
        return blocks_meet(a, b, b->first_row - a->first_row, b->first_col - a->first_col);
    if (!of_a->lent || !of_b->lent)
        return false;
    const int64_t size = wf_size_of(of_a->own.type);
    const int64_t bytes =
        (intptr_t)of_b->lent - (intptr_t)of_a->lent + (offset_of(b) - offset_of(a)) * size;
    if (bytes >= span_a * size || -bytes >= span_b * size)
        return false;
    const bool are_alike = of_a->order == of_b->order && of_a->strides.row == of_b->strides.row &&
                           of_a->strides.column == of_b->strides.column;
    return !are_alike || bytes % size != 0 || lattices_meet(a, b, bytes / size);
}

/* ---- Making and destroying ---- */

static bool check_shape(weft_context *context, const weft_dense_array *array)
{
    wf_failure *failure = &context->failure;
    if (!wf_is_type(array->type))
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "type is not a weft_type");
    if ((unsigned)array->order > WEFT_ROW_MAJOR)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "order is not a weft_order");
    if ((uint64_t)array->rows > INT32_MAX || (uint64_t)array->cols > INT32_MAX)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "rows and cols are %lld and %lld, but must be from 0 to %d",
                       (long long)array->rows, (long long)array->cols, INT32_MAX);
    return true;
}

/* Fills in the defaults too. */
static bool check_memory(weft_context *context, weft_dense_array *array)
{
    wf_failure *failure = &context->failure;
    const bool by_rows = array->order == WEFT_ROW_MAJOR;
    const int64_t line = by_rows ? array->cols : array->rows;
    const int64_t lines = by_rows ? array->rows : array->cols, size = wf_size_of(array->type);
    if (array->stride < 0 || array->leading < 0 || array->offset < 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "%s is negative",
                       array->stride < 0    ? "stride"
                       : array->leading < 0 ? "leading"
                                            : "offset");
    array->stride = array->stride ? array->stride : 1;
    const double length = (double)line * (double)array->stride;
    if ((double)array->offset + ((double)lines + 1) * (length + (double)array->leading) > 0x1p58)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "offset, stride and leading pass any memory");
    array->leading = array->leading ? array->leading : line * array->stride;
    if (array->leading <= (line - 1) * array->stride)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "leading is %lld, so the %s overlap",
                       (long long)array->leading, by_rows ? "rows" : "columns");
    if (!array->values && line > 0 && lines > 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "values is NULL");
    if (array->memory == WEFT_DEVICE && (intptr_t)array->values % size != 0)
        return wf_fail(failure, WEFT_BAD_ARGUMENT, "values is not aligned to its type");
    return wf_accept_memory(context, array->memory);
}

static wf_store *make_store(weft_context *context, const weft_dense_array *array)
{
    wf_store *store = wf_allocate(&context->failure, 1, sizeof *store);
    if (!store)
        return NULL;
    *store = (wf_store){
        .references = 1, .vector = &store->own, .cols = array->cols, .order = array->order};
    if (array->values && array->rows > 0 && array->cols > 0) {
        store->lent = (char *)array->values + array->offset * wf_size_of(array->type);
        store->memory = array->memory;
        store->is_mirrored = !wf_can_reach(context, array->memory);
        store->strides = array->order == WEFT_ROW_MAJOR
                             ? (wf_strides){array->leading, array->stride}
                             : (wf_strides){array->stride, array->leading};
    }
    const wf_split split =
        store->is_mirrored ? wf_on_first_lane(array->rows) : wf_split_evenly(context, array->rows);
    store->own = (weft_vector){.context = wf_context_retain(context),
                               .type = array->type,
                               .layout = layout_of(array->rows, &split)};
    place_values(store);
    if (!store->lent)
        wf_array_clear(context, store->own.values);
    return store;
}

void wf_store_release(wf_store *store)
{
    if (!store || --store->references > 0)
        return;
    wf_workspace_release(store->workspace);
    if (wf_views_vector(store)) {
        weft_vector_destroy(store->vector);
    } else {
        wf_enter(store->own.context);
        if (store->lent)
            wf_wait(store->own.context);
        wf_array_destroy(store->own.values);
        wf_leave(store->own.context);
        weft_context_destroy(store->own.context);
    }
    free(store);
}

/* Ends a public call. The view's reference to its store, which is NULL after a failure, goes to
 * the caller. */
static weft_status hand_over(weft_dense view, weft_status status, weft_dense **dense)
{
    wf_failure failure = {0};
    if (wf_pass_on(status, &failure))
        *dense = wf_allocate(&failure, 1, sizeof **dense);
    if (*dense)
        **dense = view;
    else
        wf_store_release(view.store);
    return wf_report(&failure);
}

weft_status weft_dense_create(weft_context *context, weft_type type, int64_t rows, int64_t cols,
                              weft_order order, weft_dense **dense)
{
    if (dense)
        *dense = NULL;
    if (!context || !dense)
        return wf_refuse("weft_dense_create: %s is NULL", context ? "dense" : "context");
    const weft_dense_array shape = {.rows = rows, .cols = cols, .type = type, .order = order};
    wf_enter(context);
    wf_store *store = check_shape(context, &shape) ? make_store(context, &shape) : NULL;
    return hand_over((weft_dense){store, 0, 0, rows, cols}, wf_finish(context), dense);
}

weft_status weft_dense_borrow(weft_context *context, const weft_dense_array *array,
                              weft_dense **dense)
{
    if (dense)
        *dense = NULL;
    if (!context || !array || !dense)
        return wf_refuse("weft_dense_borrow: %s is NULL", !context ? "context"
                                                          : array  ? "dense"
                                                                   : "array");
    weft_dense_array full = *array;
    wf_enter(context);
    wf_store *store = check_shape(context, &full) && check_memory(context, &full)
                          ? make_store(context, &full)
                          : NULL;
    return hand_over((weft_dense){store, 0, 0, full.rows, full.cols}, wf_finish(context), dense);
}

weft_status weft_dense_of_vector(weft_vector *vector, weft_dense **view)
{
    if (view)
        *view = NULL;
    if (!vector || !view)
        return wf_refuse("weft_dense_of_vector: %s is NULL", vector ? "view" : "vector");
    wf_enter(vector->context);
    const int64_t rows = vector->layout.local;
    wf_store *store = check_shape(vector->context, &(weft_dense_array){.rows = rows})
                          ? wf_allocate(&vector->context->failure, 1, sizeof *store)
                          : NULL;
    if (store)
        *store = (wf_store){
            .references = 1, .vector = wf_vector_retain(vector), .cols = 1, .strides = {1, 1}};
    return hand_over((weft_dense){store, 0, 0, rows, 1}, wf_finish(vector->context), view);
}

static bool lies_within(int64_t first, int64_t count, int64_t size)
{
    return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

weft_status weft_dense_view(weft_dense *whole, int64_t first_row, int64_t first_col, int64_t rows,
                            int64_t cols, weft_dense **view)
{
    if (view)
        *view = NULL;
    if (!whole || !view)
        return wf_refuse("weft_dense_view: %s is NULL", whole ? "view" : "whole");
    if (!lies_within(first_row, rows, whole->rows))
        return wf_refuse("weft_dense_view: first_row and rows leave the %lld rows of whole",
                         (long long)whole->rows);
    if (!lies_within(first_col, cols, whole->cols))
        return wf_refuse("weft_dense_view: first_col and cols leave the %lld columns of whole",
                         (long long)whole->cols);
    whole->store->references++;
    return hand_over((weft_dense){whole->store, whole->first_row + first_row,
                                  whole->first_col + first_col, rows, cols},
                     WEFT_OK, view);
}

void weft_dense_destroy(weft_dense *dense)
{
    if (dense)
        wf_store_release(dense->store);
    free(dense);
}
