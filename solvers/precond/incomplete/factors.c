/* The symbolic phase: the pattern of the two triangles, and the room for all later work. */
#include "factors.h"

#include "findings.h"
#include "ordering.h"
#include "row_teams.h"

static const wf_extent nothing;

/* The lane's own rows come first among the nodes, and its ghosts' rows after them. */
static const wf_extent *first_node_of(const wf_factors *f, const wf_node_rows *rows)
{
    return rows == &f->pattern.own ? &nothing : &f->pattern.own.rows;
}

static void count_rows(const wf_factors *f, const wf_node_rows *rows, wf_array *findings)
{
    const int shift = wf_shift_for_longest_row(f->matrix);
    const wf_extent threads = wf_scaled(f->matrix->context, &rows->rows, 1 << shift);
    WF_RECORD(f->matrix->context->now, count_triangles, WF_INDEX, &threads, .shift = shift,
              .first = first_node_of(f, rows), .start = rows->start, .column = rows->column,
              .own = &f->pattern.own.rows, .phase = f->order.phase_of,
              .position = f->order.position, .count = &f->order.count, .length = f->start,
              .findings = findings);
}

static void fill_rows(const wf_factors *f, const wf_node_rows *rows, wf_array *key,
                      wf_array *findings)
{
    WF_RECORD(f->matrix->context->now, fill_triangles, WF_INDEX, &rows->entries,
              WF_ENTRIES_OF(rows), .first = first_node_of(f, rows), .column = rows->column,
              .own = &f->pattern.own.rows, .phase = f->order.phase_of,
              .position = f->order.position, .count = &f->order.count, .factor_start = f->start,
              .factor_column = f->column, .key = key, .findings = findings);
}

static void make_triangles(wf_factors *f)
{
    weft_context *context = f->matrix->context;
    const wf_extent rows = wf_scaled(context, &f->order.count, 2);
    wf_array *findings = wf_findings_create(context);
    f->start = wf_counts_create(context, &rows);
    count_rows(f, &f->pattern.own, findings);
    count_rows(f, &f->pattern.of_ghosts, findings);
    f->entries = wf_scan(context, f->start, &rows);
    const wf_extent in_long_rows = wf_findings_take(context, findings).count;

    f->column = wf_array_create(context, &f->entries, sizeof(int32_t));
    wf_pairs pairs = {.count = in_long_rows,
                      .key = wf_array_create(context, &in_long_rows, sizeof(uint64_t))};
    fill_rows(f, &f->pattern.own, pairs.key, findings);
    fill_rows(f, &f->pattern.of_ghosts, pairs.key, findings);
    if (wf_total(context, &in_long_rows) > 0) {
        pairs.tag = wf_array_zeros(context, &in_long_rows, sizeof(int64_t));
        wf_pairs_order(context, &pairs, 31 + wf_bits_for(wf_total(context, &rows)));
        WF_RECORD(context->now, fill_long_rows, WF_INDEX, &in_long_rows, .key = pairs.key,
                  .factor_start = f->start, .factor_column = f->column);
    }
    wf_pairs_destroy(&pairs);
    wf_array_destroy(findings);
}

static wf_array *make_unknowns(const wf_factors *f)
{
    weft_context *context = f->matrix->context;
    const wf_extent count = wf_scaled(context, &f->order.count, f->pattern.block);
    wf_array *unknowns = wf_array_create(context, &count, wf_size_of(f->type));
    WF_RECORD(context->now, mark_pending, wf_variant_of(f->type), &count, .x = unknowns);
    return unknowns;
}

void wf_factors_create(wf_factors *f, const weft_matrix *matrix, weft_type type, int block,
                       wf_ordering ordering, bool couples)
{
    weft_context *context = matrix->context;
    const int64_t node_size = block * wf_size_of(type), block_size = block * node_size;
    *f = (wf_factors){.matrix = matrix, .type = type};
    f->pattern = wf_nodes_create(matrix, block, couples);
    f->order = wf_order_create(&f->pattern, ordering);
    make_triangles(f);
    f->value = wf_array_create(context, &f->entries, block_size);
    f->pivot = wf_array_create(context, &f->order.count, block_size);
    f->mark = wf_array_create(context, &f->order.count, sizeof(int));
    f->bad = wf_array_record(context, sizeof(wf_first));
    f->upper_blocks = wf_halo_buffers_create(&f->pattern.entry_halo, block_size);
    f->forward = make_unknowns(f);
    f->backward = make_unknowns(f);
    f->unknowns = wf_halo_buffers_create(&f->pattern.halo, node_size);
}

void wf_factors_destroy(wf_factors *f)
{
    wf_halo_buffers_destroy(&f->upper_blocks);
    wf_halo_buffers_destroy(&f->unknowns);
    WF_DESTROY(f->start, f->column, f->value, f->pivot, f->mark, f->bad, f->forward, f->backward);
    wf_order_destroy(&f->order);
    wf_nodes_destroy(&f->pattern);
}

int wf_factors_team(const wf_factors *f, double steps)
{
    const weft_context *context = f->matrix->context;
    const double rows = 2.0 * (double)wf_total(context, &f->order.count);
    /* Wider teams slow each level, by more than they save on two entries of a long row. */
    const bool longest_binds = f->matrix->longest_row > 2 * f->order.stages;
    int width = longest_binds ? 1 << wf_shift_for_longest_row(f->matrix) : 1;
    while (width < WF_SLICE_ROWS && width * steps * rows < (double)wf_total(context, &f->entries))
        width *= 2;
    return width;
}

wf_extent wf_phase_size(const weft_context *context, const wf_phase *phase)
{
    wf_extent size = phase->end;
    FOR_LANES (lane, context)
        size.of[lane] -= phase->first.of[lane];
    return size;
}
