/* From a level's aggregates to the next level: P, R and R A P.
 *
 * R = P^H suits diffusion. Under transport it would turn upwind differences into central ones, on
 * which smoothers diverge. The unsmoothed R keeps them upwind (Guillard and Vanek, 1998). */
#include "level.h"

#include "algebra/derivation.h"
#include "algebra/product.h"
#include "algebra/transpose.h"
#include "assembly.h"

/* With fewer rows than these, a lane would wait for its neighbours longer than it computes.
 * Gathering earlier would cost more than that, as R must then fetch most of the finer level. */
enum { LEAST_ROWS_ON_GPU = 5000, LEAST_ROWS_ON_CPU = 1000 };

typedef struct {
    int sources;
    double damping;
} interpolation;

/* By whether R is smoothed too; for the finest level, and for the others. The finest level's
 * entries set the time and the memory, and more sources there save few iterations. */
static const interpolation interpolations[2][2] = {{{3, 4. / 3}, {WF_MOST_SOURCES, 1.6}},
                                                   {{2, 1.7}, {WF_MOST_SOURCES, 1.7}}};
static const interpolation unsmoothed = {1, 0};

/* The layout of the coarse rows: with their roots, unless a few lanes had better take them all. */
static wf_layout share_rows(weft_context *context, const wf_layout *roots, int block)
{
    const int64_t lanes = wf_all_lanes(context);
    const int64_t first_lane = wf_ranks_sum_before(context, context->lanes);
    const int64_t busy =
        1 + roots->size * block / (context->on_gpu ? LEAST_ROWS_ON_GPU : LEAST_ROWS_ON_CPU) / 2;
    wf_extent count = roots->count;
    for (int lane = 0; lane < context->lanes && busy < lanes; lane++) {
        const int64_t before = ((first_lane + lane) * busy + lanes - 1) / lanes;
        const int64_t through = ((first_lane + lane + 1) * busy + lanes - 1) / lanes;
        count.of[lane] = roots->size * through / busy - roots->size * before / busy;
    }
    count = wf_scaled(context, &count, block);
    return wf_layout_of(context, &count);
}

static void list_sources(const wf_level *level, const wf_strong_graph *graph, int most,
                         wf_array *start, wf_array *column)
{
    WF_RECORD(level->context->direct, list_sources, WF_INDEX, &level->a->rows.count,
              WF_STRONG_GRAPH(level, graph), .aggregate = level->aggregate,
              .ghost_aggregate = level->ghost_aggregate.ghost, .most = most, .modes = level->modes,
              .p_start = start, .p_column = column);
}

static void smooth(const wf_level *level, double damping, const weft_matrix *p)
{
    wf_graph *direct = level->context->direct;
    WF_RECORD(direct, smooth_interpolation, wf_variant_of(level->type), &p->rows.count,
              .block = level->block, WF_VALUES_OF(level->a), .own = &p->rows.count,
              .ghost = level->a->ghost, .aggregate = level->aggregate,
              .ghost_aggregate = level->ghost_aggregate.ghost, .modes = level->modes,
              .mode = level->mode, .ghost_mode = level->ghost_mode.ghost, .damping = damping,
              .p_start = p->start, .p_column = p->column, .p_first = &p->cols.first,
              .p_own = &p->cols.count, .p_ghost = p->ghost, .p_value = p->value);
}

static weft_matrix *interpolate(const wf_level *level, const wf_strong_graph *graph,
                                const wf_layout *coarse, interpolation how)
{
    weft_context *context = level->context;
    const wf_layout *rows = &level->a->rows;
    weft_matrix *p = wf_matrix_create_split(context, level->type, rows, coarse);
    if (!p)
        return NULL;
    wf_array *start = wf_counts_create(context, &rows->count);
    list_sources(level, graph, how.sources, start, NULL);
    const wf_extent entries = wf_scan(context, start, &rows->count);
    wf_array *column = wf_array_create(context, &entries, sizeof(int64_t));
    list_sources(level, graph, how.sources, start, column);
    wf_assemble_pattern(p, &entries, start, column);
    smooth(level, how.damping, p);
    return p;
}

static void orthonormalise(const wf_level *level)
{
    weft_matrix *r = level->r;
    const wf_extent aggregates = wf_blocks(level->context, &r->rows.count, level->modes);
    WF_RECORD(level->context->direct, orthonormalise_rows, wf_variant_of(level->type), &aggregates,
              .modes = level->modes, .start = r->start, .value = r->value,
              .mode = level->coarser->mode);
    wf_matrix_values_changed(r);
}

static void restrict_floor(const wf_level *level)
{
    wf_graph *direct = level->context->direct;
    weft_matrix *r = level->r;
    const wf_operator *product = wf_exact_operator(r);
    if (!product)
        return;
    wf_halo_fetch(direct, &product->halo, level->floor);
    WF_RECORD(direct, restrict_floor, wf_variant_of(level->type), &r->rows.count, WF_VALUES_OF(r),
              .own = &r->cols.count, .floor = level->floor, .ghost_floor = product->halo.ghost,
              .coarse_floor = level->coarser->floor);
}

static void add_level(wf_level *level, const wf_layout *rows, int block)
{
    weft_context *context = level->context;
    const int64_t size = wf_size_of(level->type);
    wf_level *coarser = level->coarser = wf_allocate(&context->failure, 1, sizeof *coarser);
    if (!coarser)
        return;
    *coarser = (wf_level){.context = context,
                          .type = level->type,
                          .depth = level->depth + 1,
                          .is_hermitian = level->is_hermitian,
                          .block = block,
                          .modes = level->modes,
                          .floor = wf_array_create(context, &rows->count, size)};
    if (level->modes)
        coarser->mode = wf_array_create(context, &rows->count, size * level->modes);
}

static void make_operators(wf_level *level)
{
    weft_context *context = level->context;
    const wf_number one = {1, 0}, zero = {0, 0};
    level->r = wf_matrix_transpose(level->tentative ? level->tentative : level->smoothed,
                                   WEFT_CONJUGATE_TRANSPOSE);
    if (!level->r)
        return;
    if (level->modes)
        orthonormalise(level);
    level->p = level->modes ? wf_matrix_transpose(level->r, WEFT_CONJUGATE_TRANSPOSE)
                            : wf_matrix_retain(level->smoothed);
    level->ap = wf_matrix_product(context, one, level->a, level->p, zero, NULL);
    weft_matrix *coarse = wf_matrix_product(context, one, level->r, level->ap, zero, NULL);
    level->coarser->a = coarse;
    if (!coarse)
        return;
    coarse->serves_briefly = level->p->serves_briefly = level->r->serves_briefly = true;
    level->coarser->product = wf_scaled_operator_create(coarse, level->type, 1);
    wf_exact_operator(level->p);
    restrict_floor(level);
}

/* A level that is small enough for a dense inverse is only moved to one lane. */
bool wf_coarsen(wf_level *level)
{
    weft_context *context = level->context;
    const int64_t size = level->a->rows.size;
    const bool only_moves = size <= WF_MOST_DENSE_ROWS;
    if (only_moves)
        level->modes = 0;
    if (level->modes)
        level->ghost_mode =
            wf_halo_buffers_create(wf_level_halo(level), wf_size_of(level->type) * level->modes);
    wf_halo_fetch(context->direct, &level->ghost_mode, level->mode);
    const bool smooths_both = level->is_hermitian || level->modes;
    const interpolation how =
        only_moves ? unsmoothed : interpolations[smooths_both][level->depth > 0];
    level->damping = how.damping;

    wf_strong_graph graph;
    const wf_layout roots = wf_aggregate(level, only_moves, &graph);
    const int block = level->modes ? level->modes : level->block;
    const bool gains = roots.size > 0 && (only_moves || 5 * roots.size * block <= 4 * size);
    if (gains) {
        const wf_layout rows = share_rows(context, &roots, block);
        add_level(level, &rows, block);
        level->smoothed = interpolate(level, &graph, &rows, how);
        if (!smooths_both)
            level->tentative = interpolate(level, &graph, &rows, unsmoothed);
    }
    WF_DESTROY(graph.degree, graph.neighbour);
    if (gains && !wf_failed(context))
        make_operators(level);
    return gains && !wf_failed(context);
}

void wf_coarsen_again(wf_level *level)
{
    wf_halo_fetch(level->context->direct, &level->ghost_mode, level->mode);
    smooth(level, level->damping, level->smoothed);
    if (!level->tentative)
        wf_recompute(level->r);
    if (level->modes) {
        orthonormalise(level);
        wf_recompute(level->p);
    } else {
        wf_matrix_values_changed(level->p);
    }
    wf_recompute(level->ap);
    wf_recompute(level->coarser->a);
    restrict_floor(level);
}
