#include "findings.h"

wf_array *wf_findings_create(weft_context *context)
{
    return wf_array_record(context, sizeof(wf_findings));
}

wf_found wf_findings_take(weft_context *context, wf_array *findings)
{
    wf_findings of_lane[WF_MAX_LANES] = {{0}};
    wf_found found = {0};
    wf_array_read_each(context, findings, NULL, of_lane);
    FOR_LANES (lane, context) {
        found.has_changed |= of_lane[lane].has_changed != 0;
        found.has_conflict |= of_lane[lane].has_conflict != 0;
        found.count.of[lane] = (int64_t)of_lane[lane].count;
    }
    found.has_changed = wf_ranks_max(context, found.has_changed) && !wf_failed(context);
    found.has_conflict = wf_ranks_max(context, found.has_conflict);
    wf_array_clear(context, findings);
    return found;
}

int64_t wf_first_row(const weft_context *context, const wf_first *noted, const wf_layout *rows)
{
    FOR_LANES (lane, context)
        if (noted[lane])
            return rows->first.of[lane] + wf_first_position(noted[lane]);
    return -1;
}

int64_t wf_read_first_row(weft_context *context, const wf_array *noted, const wf_layout *rows)
{
    wf_first of_lane[WF_MAX_LANES] = {0};
    wf_array_read_each(context, noted, NULL, of_lane);
    return wf_first_row(context, of_lane, rows);
}
