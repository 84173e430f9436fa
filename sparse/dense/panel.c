#include "panel.h"

#include "scalar_type.h"

#include <stdlib.h>

const wf_factor wf_one = {.value = {1, 0}}, wf_zero = {.value = {0, 0}};

typedef struct wf_column {
    struct wf_column *older;
    wf_array *view;
    bool is_in_loop;
} wf_column;

static void drop_column(wf_column **link)
{
    wf_column *gone = *link;
    *link = gone->older;
    wf_array_destroy(gone->view);
    free(gone);
}

void wf_panel_work_destroy(wf_panel_work *work)
{
    while (work->columns)
        drop_column(&work->columns);
    wf_exchange_destroy(work->between_ranks);
    for (int slot = 0; slot < WF_SCRATCH_SLOTS; slot++)
        wf_scratch_release(work->scratch[slot]);
    wf_workspace_release(work->workspace);
}

wf_array *wf_panel_array(wf_panel_work *work, const wf_panel *panel)
{
    weft_context *context = work->context;
    if (wf_total(context, &panel->offset) == 0)
        return panel->values;
    wf_column *made = wf_allocate(&context->failure, 1, sizeof *made);
    if (!made)
        return NULL;
    wf_column *latest = work->columns;
    if (latest && latest->older && !latest->older->is_in_loop)
        drop_column(&latest->older);
    *made = (wf_column){latest, wf_array_view(panel->values, &panel->offset),
                        work->graph != context->now && work->graph != context->direct};
    work->columns = made;
    return made->view;
}

wf_panel wf_panel_columns(const weft_context *context, const wf_panel *whole, int64_t first,
                          int64_t cols)
{
    wf_panel part = *whole;
    part.cols = cols;
    FOR_LANES (lane, context)
        if (part.split.count.of[lane] > 0)
            part.offset.of[lane] += first * part.strides.column;
    return part;
}

wf_panel wf_panel_scratch(wf_panel_work *work, const wf_split *split, int64_t rows, int64_t cols)
{
    const int slot = work->scratch_in_use++;
    const wf_extent count = wf_scaled(work->context, &split->count, cols);
    if (!work->scratch[slot])
        work->scratch[slot] = wf_scratch_take(work->workspace, work->type, slot, &count);
    return (wf_panel){.values = work->scratch[slot] ? work->scratch[slot]->values : NULL,
                      .strides = {cols > 0 ? cols : 1, 1},
                      .rows = rows,
                      .cols = cols,
                      .split = *split};
}

void wf_panel_add(const wf_panel_work *work, const wf_panel *x, const wf_panel *y, wf_addition how)
{
    const wf_factor *alpha = how.alpha ? how.alpha : &wf_one,
                    *beta = how.beta ? how.beta : &wf_zero;
    const wf_split *listed = how.scatters ? &x->split : &y->split;
    const wf_split *picked = how.scatters ? &y->split : &x->split;
    const wf_extent items = wf_scaled(work->context, &listed->count, y->cols);
    WF_RECORD(work->graph, add_panel, wf_variant_of(work->type), &items, .rows = &listed->count,
              .cols = y->cols, .index = how.index, .first = &picked->first, .own = &picked->count,
              .scatters = how.scatters, .conjugates = how.conjugates, .sets = how.sets,
              WF_FACTOR(alpha, alpha), WF_PANEL(x, x), WF_FACTOR(beta, beta), WF_PANEL(y, y));
}

wf_panel wf_panel_pack(wf_panel_work *work, const wf_panel *x, bool conjugates)
{
    const wf_panel packed = wf_panel_scratch(work, &x->split, x->rows, x->cols);
    wf_panel_add(work, x, &packed, (wf_addition){.conjugates = conjugates});
    return packed;
}

/* Between two panels of scratch. */
static void move_rows(const wf_panel_work *work, const wf_panel *from, const wf_panel *to)
{
    weft_context *context = work->context;
    const int64_t cols = from->cols, pairs = (int64_t)context->lanes * context->lanes;
    wf_transfer *transfers = wf_allocate(&context->failure, pairs, sizeof *transfers);
    int64_t count = 0;
    for (int taker = 0; transfers && cols > 0 && taker < context->lanes; taker++) {
        const int64_t first = to->split.first.of[taker];
        const wf_split part =
            wf_split_within(context, &from->split, first, to->split.count.of[taker]);
        FOR_LANES (giver, context)
            if (part.count.of[giver] > 0)
                transfers[count++] = (wf_transfer){
                    giver,
                    taker,
                    (first + part.first.of[giver] - from->split.first.of[giver]) * cols,
                    part.first.of[giver] * cols,
                    part.count.of[giver] * cols,
                    0};
    }
    if (count > 0)
        wf_graph_exchange(work->graph, from->values, to->values, transfers, count);
    free(transfers);
}

wf_panel wf_panel_fetch(wf_panel_work *work, const wf_panel *x, const wf_split *split)
{
    if (wf_split_equal(work->context, &x->split, split))
        return *x;
    const wf_panel packed = wf_panel_pack(work, x, false);
    const wf_panel fetched = wf_panel_scratch(work, split, x->rows, x->cols);
    move_rows(work, &packed, &fetched);
    return fetched;
}

void wf_panel_deliver(wf_panel_work *work, const wf_factor *alpha, const wf_panel *x,
                      const wf_factor *beta, const wf_panel *y)
{
    const wf_panel fetched = wf_panel_fetch(work, x, &y->split);
    wf_panel_add(work, &fetched, y, (wf_addition){.alpha = alpha, .beta = beta});
}

/* Room on the first lane for so many terms, end to end. */
static wf_panel stack_of(wf_panel_work *work, const wf_panel *term, int terms)
{
    const wf_split split = wf_on_first_lane(terms * term->rows);
    return wf_panel_scratch(work, &split, terms * term->rows, term->cols);
}

static wf_panel sum_stack(wf_panel_work *work, const wf_panel *stack, const wf_panel *term,
                          int terms)
{
    const wf_panel sum = stack_of(work, term, 1);
    wf_panel_add(work, stack, &sum, (wf_addition){.sets = terms});
    return sum;
}

wf_panel wf_panel_sum_lanes(wf_panel_work *work, const wf_panel *term)
{
    const weft_context *context = work->context;
    if (context->lanes == 1)
        return *term;
    const wf_panel stack = stack_of(work, term, context->lanes);
    wf_panel terms = *term;
    terms.split.first = wf_end_to_end(context, &term->split.count);
    move_rows(work, &terms, &stack);
    return sum_stack(work, &stack, term, context->lanes);
}

static wf_exchange *plan_rank_exchange(weft_context *context, const wf_panel *term,
                                       const wf_panel *stack)
{
    const int64_t size = term->rows * term->cols;
    wf_transfer *transfers =
        wf_allocate(&context->failure, 2 * (int64_t)context->ranks, sizeof *transfers);
    int64_t count = 0;
    for (int peer = 0; transfers && peer < context->ranks; peer++)
        if (peer != context->rank) {
            transfers[count++] = (wf_transfer){WF_REMOTE, 0, 0, peer * size, size, peer};
            transfers[count++] = (wf_transfer){0, WF_REMOTE, 0, 0, size, peer};
        }
    wf_exchange *exchange =
        wf_exchange_create(context, term->values, stack->values, transfers, count);
    free(transfers);
    return exchange;
}

wf_panel wf_panel_sum_ranks(wf_panel_work *work, const wf_panel *term)
{
    weft_context *context = work->context;
    if (context->ranks == 1)
        return *term;
    const wf_panel stack = stack_of(work, term, context->ranks);
    if (!work->between_ranks)
        work->between_ranks = plan_rank_exchange(context, term, &stack);
    wf_panel own_place = *term;
    own_place.values = stack.values;
    own_place.offset.of[0] = context->rank * term->rows * term->cols;
    wf_panel_add(work, term, &own_place, (wf_addition){0});
    wf_graph_begin_exchange(work->graph, work->between_ranks);
    wf_graph_end_exchange(work->graph, work->between_ranks);
    return sum_stack(work, &stack, term, context->ranks);
}
