#include "ghost_rows.h"

#include "ordering.h"

static wf_layout number_entries(weft_context *context, const wf_extent *entries)
{
    wf_layout layout = wf_layout_of(context, entries);
    FOR_LANES (lane, context)
        if (entries->of[lane] > WF_MOST_PER_LANE)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "a lane with over %d entries cannot share its rows with others: use more "
                    "lanes, or for a factorisation coupling=none",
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
