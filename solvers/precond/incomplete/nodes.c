#include "nodes.h"

static void merge_blocks(wf_nodes *pattern, const weft_matrix *matrix, const wf_extent *ghosts)
{
    weft_context *context = pattern->context;
    const int block = pattern->block;
    wf_node_rows *own = &pattern->own;
    const wf_extent starts = wf_plus(context, &own->rows, 1);
    own->start = wf_array_create(context, &starts, sizeof(int64_t));
    own->column = wf_array_create(context, &own->entries, sizeof(int32_t));
    pattern->ghost = wf_array_create(context, ghosts, sizeof(int64_t));
    WF_RECORD(context->now, start_nodes, WF_INDEX, &starts, .block = block,
              .row_start = matrix->start, .start = own->start);
    WF_RECORD(context->now, link_nodes, WF_INDEX, &own->entries, WF_ENTRIES_OF(own), .block = block,
              .row_column = matrix->column, .column = own->column);
    WF_RECORD(context->now, name_ghost_nodes, WF_INDEX, ghosts, .block = block,
              .row_ghost = matrix->ghost, .ghost = pattern->ghost);
}

static void couple(wf_nodes *pattern, const wf_extent *ghosts)
{
    weft_context *context = pattern->context;
    pattern->halo = wf_halo_plan(context, &pattern->layout, ghosts, pattern->ghost);
    if (!pattern->halo.index)
        return;
    const wf_ghost_rows fetched =
        wf_ghost_rows_fetch(&pattern->halo, &pattern->own, &pattern->layout, pattern->ghost);
    pattern->entry_halo = fetched.halo;
    pattern->of_ghosts =
        (wf_node_rows){*ghosts, fetched.entries, fetched.start,
                       wf_array_create(context, &fetched.entries, sizeof(int32_t))};
    WF_RECORD(context->now, look_up_columns, WF_INDEX, &fetched.entries, .global = fetched.column,
              WF_COLUMNS(&pattern->layout, pattern->ghost), .ghosts = ghosts,
              .column = pattern->of_ghosts.column);
    wf_array_destroy(fetched.column);
}

wf_nodes wf_nodes_create(const weft_matrix *matrix, int block, bool couples)
{
    weft_context *context = matrix->context;
    const wf_extent nodes = wf_blocks(context, &matrix->rows.count, block);
    const wf_extent ghosts = wf_blocks(context, &matrix->ghosts, block);
    wf_nodes pattern = {.context = context,
                        .block = block,
                        .layout = wf_layout_of(context, &nodes),
                        .own = {nodes, wf_blocks(context, &matrix->entries, (int64_t)block * block),
                                matrix->start, matrix->column},
                        .ghost = matrix->ghost};
    if (block > 1)
        merge_blocks(&pattern, matrix, &ghosts);
    if (couples)
        couple(&pattern, &ghosts);
    return pattern;
}

void wf_nodes_destroy(wf_nodes *pattern)
{
    if (pattern->block > 1)
        WF_DESTROY(pattern->own.start, pattern->own.column, pattern->ghost);
    WF_DESTROY(pattern->of_ghosts.start, pattern->of_ghosts.column);
    wf_halo_destroy(&pattern->halo);
    wf_halo_destroy(&pattern->entry_halo);
}
