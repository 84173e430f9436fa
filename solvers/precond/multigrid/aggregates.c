/* Groups a level's nodes into aggregates, which may span lanes. */
#include "level.h"

#include "findings.h"
#include "ordering.h"

#include <math.h>

/* An election takes about a dozen rounds, and asking whether it is over costs more than a late one.
 */
enum { FIRST_ROUNDS = 10, LATER_ROUNDS = 3 };

/* The part of a node's strongest connection that makes one strong. Coarse rows have many weak
 * entries, and deep levels would hardly shrink without them. */
static double threshold_at(int depth)
{
    return depth == 0 ? 0.2 : ldexp(0.3, -depth);
}

static void elect_roots(const wf_level *level, const wf_strong_graph *graph, wf_array *key,
                        wf_array *best)
{
    weft_context *context = level->context;
    wf_graph *direct = context->direct;
    wf_halo_buffers keys = wf_halo_buffers_create(wf_level_halo(level), sizeof(uint32_t));
    wf_array *findings = wf_findings_create(context);
    int rounds = FIRST_ROUNDS;
    do {
        while (rounds-- > 0) {
            wf_halo_fetch(direct, &keys, key);
            WF_RECORD(direct, spread_keys, WF_INDEX, &graph->nodes, WF_STRONG_GRAPH(level, graph),
                      .key = key, .ghost_key = keys.ghost, .best = best);
            wf_halo_fetch(direct, &keys, best);
            WF_RECORD(direct, elect_roots, WF_INDEX, &graph->nodes, WF_STRONG_GRAPH(level, graph),
                      .best = best, .ghost_best = keys.ghost, .key = key,
                      .findings = rounds == 0 ? findings : NULL);
        }
        rounds = LATER_ROUNDS;
    } while (wf_findings_take(context, findings).has_changed && !wf_failed(context));
    wf_array_destroy(findings);
    wf_halo_buffers_destroy(&keys);
}

static wf_layout number_roots(const wf_level *level, const wf_extent *nodes, const wf_array *key)
{
    weft_context *context = level->context;
    wf_array *before = wf_counts_create(context, nodes);
    WF_RECORD(context->direct, mark_roots, WF_INDEX, nodes, .block = level->block, .key = key,
              .mark = before);
    const wf_extent count = wf_scan(context, before, nodes);
    const wf_layout roots = wf_layout_of(context, &count);
    WF_RECORD(context->direct, number_roots, WF_INDEX, nodes, .block = level->block,
              .roots_before = before, .first_root = &roots.first, .aggregate = level->aggregate);
    wf_array_destroy(before);
    return roots;
}

static void join(const wf_level *level, const wf_strong_graph *graph, const wf_array *known,
                 wf_array *aggregate)
{
    wf_graph *direct = level->context->direct;
    wf_halo_fetch(direct, &level->ghost_aggregate, known);
    WF_RECORD(direct, join_aggregates, WF_INDEX, &graph->nodes, WF_STRONG_GRAPH(level, graph),
              .known = known, .ghost_known = level->ghost_aggregate.ghost, .aggregate = aggregate);
}

/* On coarse levels, stiff nodes are elected first. Their weak neighbours lean on them unseen, and
 * as roots would stay alone. */
wf_layout wf_aggregate(wf_level *level, bool keeps_nodes, wf_strong_graph *graph)
{
    weft_context *context = level->context;
    const wf_extent *rows = &level->a->rows.count;
    const int64_t longest = level->a->longest_row;
    const int most =
        keeps_nodes ? 0 : (int)(longest < WF_MOST_NEIGHBOURS ? longest : WF_MOST_NEIGHBOURS);
    graph->nodes = wf_blocks(context, rows, level->block);
    const wf_extent room = wf_scaled(context, &graph->nodes, most);
    graph->degree = wf_array_create(context, &graph->nodes, sizeof(uint8_t));
    graph->neighbour = wf_array_create(context, &room, sizeof(int32_t));
    wf_array *key = wf_array_create(context, rows, sizeof(uint32_t));
    wf_array *best = wf_array_create(context, rows, sizeof(uint32_t));
    WF_RECORD(context->direct, find_neighbours, wf_variant_of(level->type), &graph->nodes,
              WF_STRONG_GRAPH(level, graph), WF_VALUES_OF(level->a),
              WF_COLUMNS(&level->a->cols, level->a->ghost), .modes = level->modes,
              .mode = level->mode, .ghost_mode = level->ghost_mode.ghost,
              .threshold = threshold_at(level->depth), .favours_stiff = level->depth > 0,
              .most = most, .key = key, .best = best);
    elect_roots(level, graph, key, best);

    level->aggregate = wf_array_create(context, rows, sizeof(int32_t));
    level->ghost_aggregate = wf_halo_buffers_create(wf_level_halo(level), sizeof(int32_t));
    const wf_layout roots = number_roots(level, &graph->nodes, key);
    wf_array *first_ring = wf_array_create(context, rows, sizeof(int32_t));
    join(level, graph, level->aggregate, first_ring);
    join(level, graph, first_ring, level->aggregate);
    wf_halo_fetch(context->direct, &level->ghost_aggregate, level->aggregate);
    WF_DESTROY(key, best, first_ring);
    return roots;
}
