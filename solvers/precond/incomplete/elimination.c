/* The numeric phase. After each phase, the lanes fetch the upper rows of their ghosts. */
#include "factors.h"

#define TRIANGLES_OF(f)                                                                            \
    .block = (f)->pattern.block, .position = (f)->order.position, .count = &(f)->order.count,      \
    .factor_start = (f)->start, .factor_column = (f)->column, .value = (f)->value

static void fetch_upper_rows(const wf_factors *f)
{
    wf_graph *now = f->matrix->context->now;
    const wf_nodes *pattern = &f->pattern;
    const wf_variant variant = wf_variant_of(f->type);
    WF_RECORD(now, pack_upper_blocks, variant, &pattern->entry_halo.sent,
              .index = pattern->entry_halo.index, .own = &pattern->own.rows,
              .start = pattern->own.start, .column = pattern->own.column, TRIANGLES_OF(f),
              .sent = f->upper_blocks.sent);
    wf_halo_fetch(now, &f->upper_blocks, NULL);
    WF_RECORD(now, unpack_upper_blocks, variant, &pattern->of_ghosts.entries,
              WF_ENTRIES_OF(&pattern->of_ghosts), .own = &pattern->own.rows,
              .column = pattern->of_ghosts.column, TRIANGLES_OF(f),
              .arrived = f->upper_blocks.ghost);
}

static void eliminate_phase(const wf_factors *f, const wf_phase *phase, wf_elimination how)
{
    weft_context *context = f->matrix->context;
    const int block = f->pattern.block;
    /* Between levels only the latency of a row counts, so it gets all the threads that it can use.
     */
    const int width = wf_factors_team(f, (f->order.is_deep ? 0.7 : 2.6) / block);
    const wf_extent size = wf_phase_size(context, phase);
    const wf_kernel kernel = block == 1                        ? WF_KERNEL_eliminate
                             : block <= WF_LARGEST_SMALL_BLOCK ? WF_KERNEL_eliminate_small_blocks
                                                               : WF_KERNEL_eliminate_large_blocks;
    wf_graph_call(context->now,
                  (wf_call){.kernel = kernel, .variant = wf_variant_of(f->type), .items = &size},
                  WF_OPERANDS(eliminate, .window = &f->order.window, .width = width, .block = block,
                              .first = &phase->first, .count = &f->order.count, .start = f->start,
                              .column = f->column, .how = how, .value = f->value, .pivot = f->pivot,
                              .mark = f->mark, .bad = f->bad));
}

/* The first row, of those that the lanes met first, without a good pivot; or -1. */
static int64_t find_bad_row(const wf_factors *f)
{
    weft_context *context = f->matrix->context;
    const wf_layout *rows = &f->matrix->rows;
    const int block = f->pattern.block;
    wf_first bad[WF_MAX_LANES] = {0};
    wf_array_read_each(context, f->bad, NULL, bad);
    int lane = 0;
    while (lane < context->lanes && !bad[lane])
        lane++;
    int64_t row = -1;
    if (lane < context->lanes) {
        int32_t node[WF_MAX_LANES] = {0};
        wf_extent position = {{0}};
        position.of[lane] = wf_first_position(bad[lane]) / block;
        wf_array_read_each(context, f->order.node, &position, node);
        row = rows->first.of[lane] + (int64_t)node[lane] * block +
              wf_first_position(bad[lane]) % block;
    }
    return wf_ranks_first(context, row);
}

int64_t wf_factors_eliminate(const wf_factors *f, double factor, wf_elimination how)
{
    const weft_matrix *matrix = f->matrix;
    weft_context *context = matrix->context;
    wf_array_clear(context, f->pivot);
    wf_array_clear(context, f->mark);
    wf_array_clear(context, f->bad);
    WF_RECORD(context->now, load_triangles, wf_mixed_variant(matrix->type, f->type),
              &matrix->entries, WF_ROWS_OF(matrix), .column = matrix->column,
              .given = matrix->value, .factor = factor, TRIANGLES_OF(f), .pivot = f->pivot);
    /* Later phases would only inherit a bad pivot, and hide which row had it. */
    int64_t bad_row = -1;
    for (int64_t phase = 0; phase < f->order.phase_count && bad_row < 0 && !wf_failed(context);
         phase++) {
        if (phase > 0 && how.updates != WF_UPDATE_NONE)
            fetch_upper_rows(f);
        eliminate_phase(f, &f->order.phases[phase], how);
        bad_row = find_bad_row(f);
    }
    return bad_row;
}
