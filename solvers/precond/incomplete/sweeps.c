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

static void sweep_phase(wf_graph *graph, const wf_factors *f, const wf_phase *phase,
                        wf_sweep_operands operands)
{
    const int block = f->pattern.block;
    const wf_kernel kernel = block == 1                        ? WF_KERNEL_sweep
                             : block <= WF_LARGEST_SMALL_BLOCK ? WF_KERNEL_sweep_small_blocks
                                                               : WF_KERNEL_sweep_large_blocks;
    const wf_extent size = wf_phase_size(f->matrix->context, phase);
    operands.window = &f->order.window;
    operands.width = wf_factors_team(f, entries_of_thread(f));
    operands.block = block;
    operands.first = &phase->first;
    operands.end = &phase->end;
    operands.start = f->start;
    operands.column = f->column;
    operands.node = f->order.node;
    operands.value = f->value;
    wf_graph_call(graph,
                  (wf_call){.kernel = kernel, .variant = wf_variant_of(f->type), .items = &size},
                  &operands);
}

void wf_factors_forward(wf_graph *graph, const wf_factors *f, double factor, const wf_array *r)
{
    const wf_sweep_operands forward = {
        .pivot = f->pivot, .factor = factor, .r = r, .unknown = f->forward, .other = f->backward};
    for (int64_t phase = 0; phase < f->order.phase_count; phase++) {
        if (phase > 0)
            share_unknowns(graph, f, f->forward);
        sweep_phase(graph, f, &f->order.phases[phase], forward);
    }
}

void wf_factors_backward(wf_graph *graph, const wf_factors *f, wf_array *z)
{
    const wf_sweep_operands backward = {
        .first_row = &f->order.count, .unknown = f->backward, .other = f->forward, .z = z};
    const int64_t last = f->order.phase_count - 1;
    for (int64_t phase = last; phase >= 0; phase--) {
        if (phase < last)
            share_unknowns(graph, f, f->backward);
        sweep_phase(graph, f, &f->order.phases[phase], backward);
    }
}

void wf_factors_solve(wf_graph *graph, const wf_factors *f, double factor, const wf_array *r,
                      wf_array *z)
{
    wf_factors_forward(graph, f, factor, r);
    wf_factors_backward(graph, f, z);
}
