/* The elements that a lane takes from others are the ghosts of a halo. One kernel then picks from
 * those and from the lane's own piece. */
#include "shuffle.h"

#include "halo.h"
#include "scalar_type.h"

#include <stdlib.h>
#include <string.h>

struct wf_shuffle {
    weft_type type;
    wf_extent count;
    wf_array *index; /* as the kernel `pick` reads it */
    wf_halo halo;
    wf_halo_buffers buffers;
};

typedef struct {
    const wf_layout *from;
    int64_t owners, *first; /* the lanes of all ranks */
    int64_t *next;          /* ghost of each owner */
} planner;

static bool is_ghost(const wf_layout *from, int lane, int64_t source)
{
    const int64_t first = from->first.of[lane];
    return source >= 0 && (source < first || source >= first + from->count.of[lane]);
}

static wf_extent count_ghosts(weft_context *context, const wf_layout *from, const wf_extent *count,
                              const int64_t *source)
{
    wf_extent ghosts = {{0}};
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        for (int64_t i = 0; i < count->of[lane]; i++)
            ghosts.of[lane] += is_ghost(from, lane, *source++);
        if (from->count.of[lane] > WF_MOST_PER_LANE || ghosts.of[lane] > WF_MOST_PER_LANE)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "lane %d would move over %d values: give the context more workers", lane,
                    WF_MOST_PER_LANE);
    }
    return ghosts;
}

/* A counting sort puts the ghosts of each owner together. */
static void plan_lane(const planner *plan, int lane, int64_t count, const int64_t *source,
                      int32_t *index, int64_t *ghost)
{
    int64_t *next = plan->next;
    memset(next, 0, (size_t)(plan->owners + 1) * sizeof *next);
    for (int64_t i = 0; i < count; i++)
        if (is_ghost(plan->from, lane, source[i])) {
            index[i] = (int32_t)wf_owner_of(plan->first, plan->owners, source[i]);
            next[index[i] + 1]++;
        }
    for (int64_t owner = 1; owner < plan->owners; owner++)
        next[owner] += next[owner - 1];

    for (int64_t i = 0; i < count; i++)
        if (is_ghost(plan->from, lane, source[i])) {
            const int64_t place = next[index[i]]++;
            ghost[place] = source[i];
            index[i] = (int32_t)(WF_PICK_FIRST_GHOST - place);
        } else {
            index[i] =
                source[i] < 0 ? WF_PICK_ZERO : (int32_t)(source[i] - plan->from->first.of[lane]);
        }
}

/* Fills in the shuffle's index, and returns the global numbers of its ghosts. */
static wf_array *plan_lanes(weft_context *context, const wf_layout *from, const int64_t *source,
                            const wf_extent *ghosts, wf_shuffle *shuffle)
{
    wf_failure *failure = &context->failure;
    int per_rank = 0;
    planner plan = {.from = from, .first = wf_layout_gather(context, from, &per_rank)};
    plan.owners = (int64_t)context->ranks * per_rank;
    plan.next = wf_allocate(failure, plan.owners + 1, sizeof *plan.next);
    int32_t *index = wf_allocate(failure, wf_total(context, &shuffle->count), sizeof *index);
    int64_t *ghost = wf_allocate(failure, wf_total(context, ghosts), sizeof *ghost);

    int64_t done = 0, ghosts_done = 0;
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++) {
        if (shuffle->count.of[lane] > 0)
            plan_lane(&plan, lane, shuffle->count.of[lane], source + done, index + done,
                      ghost + ghosts_done);
        done += shuffle->count.of[lane];
        ghosts_done += ghosts->of[lane];
    }
    shuffle->index = wf_array_of(context, &shuffle->count, sizeof *index, index);
    wf_array *on_lanes = wf_array_of(context, ghosts, sizeof *ghost, ghost);
    free(ghost);
    free(index);
    free(plan.next);
    free(plan.first);
    return on_lanes;
}

wf_shuffle *wf_shuffle_create(weft_context *context, const wf_layout *from, const wf_extent *count,
                              const int64_t *source, weft_type type)
{
    wf_shuffle *shuffle = wf_allocate(&context->failure, 1, sizeof *shuffle);
    if (!shuffle)
        return NULL;
    shuffle->type = type;
    shuffle->count = *count;
    const wf_extent ghosts = count_ghosts(context, from, count, source);
    wf_array *ghost = plan_lanes(context, from, source, &ghosts, shuffle);
    shuffle->halo = wf_halo_plan(context, from, &ghosts, ghost);
    wf_array_destroy(ghost);
    shuffle->buffers = wf_halo_buffers_create(&shuffle->halo, wf_size_of(type));
    if (!wf_failed(context))
        return shuffle;
    wf_shuffle_destroy(shuffle);
    return NULL;
}

void wf_shuffle_destroy(wf_shuffle *shuffle)
{
    if (!shuffle)
        return;
    wf_halo_buffers_destroy(&shuffle->buffers);
    wf_halo_destroy(&shuffle->halo);
    wf_array_destroy(shuffle->index);
    free(shuffle);
}

void wf_record_shuffle(wf_graph *graph, const wf_shuffle *shuffle, const wf_array *from,
                       wf_array *to)
{
    if (!shuffle || !from)
        return;
    wf_halo_fetch(graph, &shuffle->buffers, from);
    WF_RECORD(graph, pick, wf_variant_of(shuffle->type), &shuffle->count, .index = shuffle->index,
              .x = from, .ghost = shuffle->buffers.ghost, .y = to);
}
