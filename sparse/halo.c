#include "halo.h"

#include <stdlib.h>

/* A lane's ghosts are sorted, so those of one owner are adjacent and travel together. */
static void list_transfers(wf_halo *halo, const weft_matrix *matrix, const int64_t *ghost)
{
    const wf_layout *cols = &matrix->cols;
    FOR_LANES (to, matrix->context) {
        int64_t next = 0;
        FOR_LANES (from, matrix->context) {
            const int64_t first = next, end = cols->first.of[from] + cols->count.of[from];
            while (next < matrix->ghosts.of[to] && ghost[next] < end)
                next++;
            if (next > first)
                halo->transfers[halo->transfer_count++] =
                    (wf_transfer){from, to, halo->sent.of[from], first, next - first};
            halo->sent.of[from] += next - first;
        }
        ghost += matrix->ghosts.of[to];
    }
}

/* The transfers list the ghosts in their order, which is here turned into the senders'. */
static void list_indices(const wf_halo *halo, const weft_matrix *matrix, const int64_t *ghost,
                         int32_t *index)
{
    wf_extent before = {{0}};
    for (int lane = 1; lane < matrix->context->lanes; lane++)
        before.of[lane] = before.of[lane - 1] + halo->sent.of[lane - 1];
    for (int64_t t = 0; t < halo->transfer_count; t++) {
        const wf_transfer transfer = halo->transfers[t];
        for (int64_t i = 0; i < transfer.count; i++)
            index[before.of[transfer.from_lane] + transfer.from + i] =
                (int32_t)(*ghost++ - matrix->cols.first.of[transfer.from_lane]);
    }
}

void wf_halo_plan(wf_halo *halo, const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const int64_t ghosts = wf_total(context, &matrix->ghosts);
    if (ghosts == 0)
        return;
    int64_t *ghost = wf_allocate(&context->failure, ghosts, sizeof *ghost);
    int32_t *index = wf_allocate(&context->failure, ghosts, sizeof *index);
    halo->transfers = wf_allocate(&context->failure, (int64_t)context->lanes * context->lanes,
                                  sizeof(wf_transfer));
    if (wf_array_read_all(context, matrix->ghost, &matrix->ghosts, ghost)) {
        list_transfers(halo, matrix, ghost);
        list_indices(halo, matrix, ghost, index);
        halo->index = wf_array_of(context, &halo->sent, sizeof *index, index);
    }
    free(ghost);
    free(index);
}

void wf_halo_destroy(wf_halo *halo)
{
    wf_array_destroy(halo->index);
    free(halo->transfers);
}
