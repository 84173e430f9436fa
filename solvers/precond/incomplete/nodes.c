#include "nodes.h"

#include "findings.h"
#include "ordering.h"

static wf_layout number_entries(weft_context *context, const wf_extent *entries)
{
    wf_layout layout = wf_layout_of(context, entries);
    FOR_LANES (lane, context)
        if (entries->of[lane] > WF_MOST_PER_LANE)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "a lane with over %d entries cannot couple its factors to others: use more "
                    "lanes, or coupling=none",
                    WF_MOST_PER_LANE);
    return layout;
}

wf_ghost_rows wf_ghost_rows_fetch(const wf_halo *halo, const wf_node_rows *own,
                                  const wf_layout *cols, const wf_array *ghost)
{
    weft_context *context = halo->context;
    wf_graph *now = context->now;
    wf_ghost_rows rows = {.halo = {.context = context}};
    if (!halo->index)
        return rows;
    const wf_layout entries = number_entries(context, &own->entries);
    wf_halo_buffers extents = wf_halo_buffers_create(halo, sizeof(wf_row_extent));
    WF_RECORD(now, describe_rows, WF_INDEX, &halo->sent, .index = halo->index, .start = own->start,
              .first_entry = &entries.first, .sent = extents.sent);
    wf_halo_fetch(now, &extents, NULL);
    rows.start = wf_counts_create(context, &halo->ghosts);
    WF_RECORD(now, measure_ghost_rows, WF_INDEX, &halo->ghosts, .row = extents.ghost,
              .length = rows.start);
    rows.entries = wf_scan(context, rows.start, &halo->ghosts);

    rows.column = wf_array_create(context, &rows.entries, sizeof(int64_t));
    WF_RECORD(now, list_ghost_entries, WF_INDEX, &rows.entries, .rows = &halo->ghosts,
              .start = rows.start, .row = extents.ghost, .wanted = rows.column);
    wf_halo_buffers_destroy(&extents);
    rows.halo = wf_halo_plan(context, &entries, &rows.entries, rows.column);
    wf_array_destroy(rows.column);

    wf_halo_buffers columns = wf_halo_buffers_create(&rows.halo, sizeof(int64_t));
    WF_RECORD(now, pack_columns, WF_INDEX, &rows.halo.sent, .index = rows.halo.index,
              .column = own->column, WF_COLUMNS(cols, ghost), .sent = columns.sent);
    wf_halo_fetch(now, &columns, NULL);
    rows.column = columns.ghost;
    columns.ghost = NULL;
    wf_halo_buffers_destroy(&columns);
    return rows;
}

void wf_ghost_rows_destroy(wf_ghost_rows *rows)
{
    WF_DESTROY(rows->start, rows->column);
    wf_halo_destroy(&rows->halo);
}

bool wf_has_blocks(const weft_matrix *matrix, int block)
{
    weft_context *context = matrix->context;
    if (block == 1)
        return true;
    bool misfits = matrix->longest_row % block != 0;
    FOR_LANES (lane, context)
        misfits |= matrix->rows.count.of[lane] % block != 0 ||
                   matrix->entries.of[lane] % ((int64_t)block * block) != 0;
    if (wf_ranks_max(context, misfits))
        return false;
    wf_array *findings = wf_findings_create(context);
    WF_RECORD(context->now, check_blocks, WF_INDEX, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, WF_COLUMNS(&matrix->cols, matrix->ghost), .block = block,
              .row_start = matrix->start, .findings = findings);
    misfits = wf_findings_take(context, findings).has_conflict;
    wf_array_destroy(findings);
    return !misfits;
}

int wf_find_block_size(const weft_matrix *matrix)
{
    int block = WF_LARGEST_BLOCK;
    while (!wf_has_blocks(matrix, block))
        block--;
    return block;
}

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
    WF_RECORD(context->now, localize_columns, WF_INDEX, &fetched.entries, .global = fetched.column,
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
