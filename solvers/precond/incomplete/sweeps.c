/* The two triangular solves: a launch for each phase, and an exchange between phases. */
#include "factors.h"

static void share_unknowns(wf_graph *graph, const wf_factors *f, wf_array *unknown)
{
    const wf_nodes *pattern = &f->pattern;
    const wf_variant variant = wf_variant_of(f->type);
    WF_RECORD(graph, pack_unknowns, variant, &pattern->halo.sent, .block = pattern->block,
              .index = pattern->halo.index, .position = f->order.position, .unknown = unknown,
              .sent = f->unknowns.sent);
    wf_halo_fetch(graph, &f->unknowns, NULL);
    WF_RECORD(graph, unpack_unknowns, variant, &pattern->halo.ghosts, .block = pattern->block,
              .own = &pattern->own.rows, .position = f->order.position, .ghost = f->unknowns.ghost,
              .unknown = unknown);
}

/* On average; as measured on an H100. A thread loads one block at a time, or four entries. */
static double entries_of_thread(const wf_factors *f)
{
    if (f->pattern.block > 1)
        return 1.7;
    return f->order.is_deep ? 3 : 5;
}

static wf_kernel kernel_for(int block, int vectors)
{
    if (block == 1)
        return vectors > 1 ? WF_KERNEL_sweep_vectors : WF_KERNEL_sweep;
    return block <= WF_LARGEST_SMALL_BLOCK ? WF_KERNEL_sweep_small_blocks
                                           : WF_KERNEL_sweep_large_blocks;
}

static void sweep_phase(wf_graph *graph, const wf_factors *f, const wf_phase *phase,
                        const wf_sweep *s)
{
    const weft_context *context = f->matrix->context;
    const wf_extent rows = wf_phase_size(context, phase);
    const wf_extent items = wf_scaled(context, &rows, s->vectors);
    const wf_extent window = wf_scaled(context, &f->order.window, s->vectors);
    wf_graph_call(graph,
                  (wf_call){.kernel = kernel_for(f->pattern.block, s->vectors),
                            .variant = wf_variant_of(f->type),
                            .items = &items},
                  WF_OPERANDS(sweep, .window = &window,
                              .width = wf_factors_team(f, entries_of_thread(f)),
                              .is_forward = s->is_forward, .block = f->pattern.block * s->vectors,
                              .first = &phase->first, .end = &phase->end,
                              .first_row = s->is_forward ? NULL : &f->order.count,
                              .start = f->start, .column = f->column, .node = f->order.node,
                              .value = f->value, .pivot = f->pivot, .factor = s->factor, .r = s->r,
                              .unknown = s->unknown, .other = s->other, .z = s->z));
}

void wf_factors_sweep(wf_graph *graph, const wf_factors *f, wf_sweep sweep)
{
    const int64_t count = f->order.phase_count;
    for (int64_t k = 0; k < count; k++) {
        if (k > 0)
            share_unknowns(graph, f, sweep.unknown);
        sweep_phase(graph, f, &f->order.phases[sweep.is_forward ? k : count - 1 - k], &sweep);
    }
}

void wf_factors_solve(wf_graph *graph, const wf_factors *f, double factor, const wf_array *r,
                      wf_array *z)
{
    wf_factors_sweep(graph, f, (wf_sweep){true, 1, factor, r, f->forward, f->backward, NULL});
    wf_factors_sweep(graph, f, (wf_sweep){false, 1, 1, NULL, f->backward, f->forward, z});
}
