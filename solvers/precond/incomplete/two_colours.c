#include "two_colours.h"

#include "findings.h"
#include "formats/storage.h"
#include "ordering.h"

/* Links every row and ghost to the first row of its connected part, unless that has an odd cycle.
 */
static bool link_within_lanes(const weft_matrix *matrix, const wf_extent *nodes, wf_array *link,
                              wf_array *findings)
{
    weft_context *context = matrix->context;
    WF_RECORD(context->now, link_to_first, WF_INDEX, nodes, .own = &matrix->rows.count,
              .start = matrix->start, .column = matrix->column, .link = link);
    wf_found found;
    do {
        WF_RECORD(context->now, jump_to_root, WF_INDEX, nodes, .window = nodes, .width = 1,
                  .link = link);
        WF_RECORD(context->now, hook_roots, WF_INDEX, &matrix->rows.count, .start = matrix->start,
                  .column = matrix->column, .link = link, .findings = findings);
        found = wf_findings_take(context, findings);
    } while (found.has_changed && !found.has_conflict);
    return !found.has_conflict;
}

/* The first row's label spreads by one lane a round. In a scattered numbering it would pass through
 * each lane again and again, so the search is then given up. */
static bool agree_between_lanes(const weft_matrix *matrix, const wf_array *link, wf_array *heard,
                                wf_array *findings)
{
    weft_context *context = matrix->context;
    const wf_halo *halo = &matrix->storage->halo;
    wf_halo_buffers labels = wf_halo_buffers_create(halo, sizeof(int64_t));
    int64_t rounds_left = 2 * wf_all_lanes(context) + 8;
    wf_found found;
    do {
        WF_RECORD(context->now, tell_labels, WF_INDEX, &halo->sent, .index = halo->index,
                  .link = link, .first_own = &matrix->rows.first, .heard = heard,
                  .sent = labels.sent);
        wf_halo_fetch(context->now, &labels, NULL);
        WF_RECORD(context->now, hear_labels, WF_INDEX, &halo->ghosts, .label = labels.ghost,
                  .own = &matrix->rows.count, .link = link, .first_own = &matrix->rows.first,
                  .heard = heard, .findings = findings);
        found = wf_findings_take(context, findings);
    } while (found.has_changed && --rounds_left > 0);
    wf_halo_buffers_destroy(&labels);
    return !found.has_changed && !found.has_conflict;
}

wf_array *wf_find_two_colours(const weft_matrix *matrix, wf_extent *blacks)
{
    weft_context *context = matrix->context;
    const wf_extent *rows = &matrix->rows.count, nodes = wf_sum(context, rows, &matrix->ghosts);
    wf_array *link = wf_array_create(context, &nodes, sizeof(uint32_t));
    wf_array *findings = wf_findings_create(context), *heard = NULL, *black_before = NULL;
    bool has_colours = link_within_lanes(matrix, &nodes, link, findings);
    if (has_colours && matrix->storage->halo.index) {
        heard = wf_array_zeros(context, rows, sizeof(wf_first));
        has_colours = agree_between_lanes(matrix, link, heard, findings);
    }
    if (has_colours) {
        black_before = wf_counts_create(context, rows);
        WF_RECORD(context->now, mark_black, WF_INDEX, rows, .link = link,
                  .first_own = &matrix->rows.first, .heard = heard, .mark = black_before);
        *blacks = wf_scan(context, black_before, rows);
    }
    WF_DESTROY(link, findings, heard);
    return black_before;
}
