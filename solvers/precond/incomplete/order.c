#include "order.h"

#include "findings.h"
#include "ordering.h"

#include <stdlib.h>

enum {
    MOST_SEPARATIONS = 11, /* what still couples two lanes in a phase after these is left out */
    LEVELS_UNDER_WAY = 6,
    LEAST_WINDOW = 2048
};

/* The given values of a lane's own nodes are followed by those of its ghosts. */
static void append_ghosts(const wf_nodes *pattern, const wf_halo_buffers *buffers, wf_array *values)
{
    if (!buffers->exchange)
        return;
    wf_halo_fetch(pattern->context->now, buffers, values);
    wf_array *tail = wf_array_view(values, &pattern->own.rows);
    WF_RECORD(pattern->context->now, copy_indices, WF_INDEX, &pattern->of_ghosts.rows,
              .x = buffers->ghost, .y = tail);
    wf_array_destroy(tail);
}

static int64_t phase_by_lane(const wf_nodes *pattern, const wf_halo_buffers *buffers,
                             wf_array *phase)
{
    weft_context *context = pattern->context;
    wf_extent lane_number = wf_each(context, wf_ranks_sum_before(context, context->lanes));
    FOR_LANES (lane, context)
        lane_number.of[lane] += lane;
    WF_RECORD(context->now, number_phases, WF_INDEX, &pattern->own.rows, .lane = &lane_number,
              .phase = phase);
    append_ghosts(pattern, buffers, phase);
    return wf_all_lanes(context);
}

/* Slabs and boxes need a phase for each lane that meets at a corner. Returns how many. */
static int64_t separate_lanes(const wf_nodes *pattern, const wf_halo_buffers *buffers,
                              wf_array *phase, wf_array *findings)
{
    weft_context *context = pattern->context;
    int64_t moves = 0;
    for (bool yields_to_earlier = false; moves < MOST_SEPARATIONS;) {
        append_ghosts(pattern, buffers, phase);
        WF_RECORD(context->now, separate_phases, WF_INDEX, &pattern->own.rows,
                  .start = pattern->own.start, .column = pattern->own.column,
                  WF_COLUMNS(&pattern->layout, pattern->ghost), .ghost_phase = buffers->ghost,
                  .yields_to_earlier = yields_to_earlier, .phase = phase, .findings = findings);
        const wf_found found = wf_findings_take(context, findings);
        if (!found.has_changed && (!found.has_conflict || yields_to_earlier))
            return moves + 1;
        yields_to_earlier = !found.has_changed;
        moves += found.has_changed;
    }
    append_ghosts(pattern, buffers, phase);
    return moves + 1;
}

static bool is_by_colour(wf_ordering ordering)
{
    return ordering == WF_MULTICOLOUR || ordering == WF_DENSE_FIRST;
}

/* Returns the number of stages on each lane. */
static wf_extent find_stages(const wf_nodes *pattern, wf_ordering ordering,
                             const wf_node_rows *more, wf_array *stage, wf_array *findings)
{
    weft_context *context = pattern->context;
    const bool by_colour = is_by_colour(ordering);
    const wf_extent group = wf_each(context, by_colour ? WF_COLOURING_GROUP : 1);
    const wf_extent groups = wf_blocks(context, &pattern->own.rows, group.of[0]);
    const wf_extent turns = wf_times(context, &groups, &group);
    WF_RECORD(context->now, find_stages, WF_INDEX, &turns, .window = &turns, .width = 1,
              .by_colour = by_colour, .dense_first = ordering == WF_DENSE_FIRST,
              .own = &pattern->own.rows, .start = pattern->own.start, .column = pattern->own.column,
              .other_start = more->start, .other_column = more->column, .stage = stage,
              .findings = findings);
    return wf_findings_take(context, findings).count;
}

/* For each node, the earlier ones in whose rows it stands. */
static wf_node_rows transpose_upper(const wf_nodes *pattern)
{
    weft_context *context = pattern->context;
    const wf_node_rows *own = &pattern->own;
    wf_node_rows above = {.rows = own->rows, .start = wf_counts_create(context, &own->rows)};
    WF_RECORD(context->now, count_above, WF_INDEX, &own->entries, WF_ENTRIES_OF(own),
              .column = own->column, .own = &own->rows, .count = above.start);
    above.entries = wf_scan(context, above.start, &own->rows);
    above.column = wf_array_create(context, &above.entries, sizeof(int32_t));
    wf_array *listed = wf_counts_create(context, &own->rows);
    WF_RECORD(context->now, list_above, WF_INDEX, &own->entries, WF_ENTRIES_OF(own),
              .column = own->column, .own = &own->rows, .above_start = above.start,
              .listed = listed, .above = above.column);
    wf_array_destroy(listed);
    return above;
}

/* Levels must keep the given order of every two neighbours. Colours need not even differ. */
static wf_extent find_levels(const wf_nodes *pattern, wf_array *stage, wf_array *findings)
{
    weft_context *context = pattern->context;
    const wf_node_rows *own = &pattern->own;
    wf_extent levels = find_stages(pattern, WF_NATURAL, &(wf_node_rows){0}, stage, findings);
    WF_RECORD(context->now, check_levels, WF_INDEX, &own->entries, WF_ENTRIES_OF(own),
              .column = own->column, .own = &own->rows, .stage = stage, .findings = findings);
    if (wf_findings_take(context, findings).has_conflict) {
        const wf_node_rows above = transpose_upper(pattern);
        wf_array_clear(context, stage);
        levels = find_stages(pattern, WF_NATURAL, &above, stage, findings);
        WF_DESTROY(above.start, above.column);
    }
    return levels;
}

static void find_phases(wf_order *order, weft_context *context, const wf_pairs *sorted,
                        int stage_bits)
{
    const int64_t runs = 2 * order->phase_count + 1;
    const wf_extent each = wf_each(context, runs);
    wf_array *on_lanes = wf_array_create(context, &each, sizeof(int64_t));
    WF_RECORD(context->now, find_runs, WF_INDEX, &each, .count = &order->count,
              .stage_bits = stage_bits, .key = sorted->key, .run_start = on_lanes);
    int64_t *start = wf_allocate(&context->failure, runs * context->lanes, sizeof *start);
    order->phases = wf_allocate(&context->failure, order->phase_count, sizeof *order->phases);
    if (wf_array_read_all(context, on_lanes, &each, start))
        for (int64_t phase = 0; phase < order->phase_count; phase++)
            FOR_LANES (lane, context) {
                order->phases[phase].first.of[lane] = start[lane * runs + 2 * phase + 1];
                order->phases[phase].end.of[lane] = start[lane * runs + 2 * phase + 2];
            }
    free(start);
    wf_array_destroy(on_lanes);
}

static void sort_nodes(wf_order *order, const wf_nodes *pattern, const wf_array *stage)
{
    weft_context *context = pattern->context;
    const int stage_bits = wf_bits_for(order->stages);
    wf_pairs pairs = wf_pairs_create(context, &order->count);
    WF_RECORD(context->now, key_nodes, WF_INDEX, &order->count, .own = &pattern->own.rows,
              .stage_bits = stage_bits, .phase = order->phase_of, .stage = stage, .key = pairs.key,
              .tag = pairs.tag);
    wf_pairs_order(context, &pairs, stage_bits + wf_bits_for(2 * order->phase_count));
    order->node = wf_array_create(context, &order->count, sizeof(int32_t));
    order->position = wf_array_create(context, &order->count, sizeof(int32_t));
    WF_RECORD(context->now, place_nodes, WF_INDEX, &order->count, .tag = pairs.tag,
              .node = order->node, .position = order->position);
    find_phases(order, context, &pairs, stage_bits);
    wf_pairs_destroy(&pairs);
}

wf_order wf_order_create(const wf_nodes *pattern, wf_ordering ordering)
{
    weft_context *context = pattern->context;
    wf_order order = {.count = wf_sum(context, &pattern->own.rows, &pattern->of_ghosts.rows),
                      .phase_count = 1,
                      .is_deep = !is_by_colour(ordering),
                      .window = wf_each(context, INT32_MAX)};
    wf_array *findings = wf_findings_create(context);
    wf_halo_buffers buffers = wf_halo_buffers_create(&pattern->halo, sizeof(int32_t));
    if (pattern->halo.index) {
        order.phase_of = wf_array_zeros(context, &order.count, sizeof(int32_t));
        order.phase_count = ordering == WF_NATURAL
                                ? phase_by_lane(pattern, &buffers, order.phase_of)
                                : separate_lanes(pattern, &buffers, order.phase_of, findings);
    }

    /* A core takes one node at a time, and so needs no levels. */
    wf_array *stage = NULL;
    int64_t most_stages = 1;
    if (!order.is_deep || context->on_gpu) {
        stage = wf_array_zeros(context, &order.count, sizeof(int32_t));
        const wf_extent stages =
            is_by_colour(ordering)
                ? find_stages(pattern, ordering, &(wf_node_rows){0}, stage, findings)
                : find_levels(pattern, stage, findings);
        append_ghosts(pattern, &buffers, stage);
        FOR_LANES (lane, context) {
            most_stages = stages.of[lane] > most_stages ? stages.of[lane] : most_stages;
            if (order.is_deep && stages.of[lane] > 0)
                order.window.of[lane] =
                    LEAST_WINDOW + LEVELS_UNDER_WAY * order.count.of[lane] / stages.of[lane];
        }
    }
    order.stages = wf_ranks_max(context, most_stages);
    sort_nodes(&order, pattern, stage);
    wf_halo_buffers_destroy(&buffers);
    WF_DESTROY(stage, findings);
    return order;
}

void wf_order_destroy(wf_order *order)
{
    WF_DESTROY(order->node, order->position, order->phase_of);
    free(order->phases);
}
