/* The stores behind dense operands: their life, and where their elements are. */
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

int64_t wf_dense_span(const weft_dense *view)
{
    return span_of(view->store->strides, view->rows, view->cols);
}

int64_t wf_dense_offset(const weft_dense *view)
{
    const wf_strides strides = view->store->strides;
    return view->first_row * strides.row + view->first_col * strides.column;
}

void wf_mirror_copy(const weft_dense *view, bool back)
{
    const wf_store *store = view->store;
    const wf_extent span = {{wf_dense_span(view)}};
    if (span.of[0] == 0)
        return;
    char *lent = store->lent + wf_dense_offset(view) * wf_size_of(store->own.type);
    wf_array *mirror = wf_array_view(store->own.values, &(wf_extent){{wf_dense_offset(view)}});
    if (back)
        wf_array_read_all(store->own.context, mirror, &span, lent);
    else
        wf_array_write_all(store->own.context, mirror, &span, lent);
    wf_array_destroy(mirror);
}

wf_store *wf_store_create(weft_context *context, const weft_dense_array *array)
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
