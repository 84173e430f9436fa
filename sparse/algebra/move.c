/* A counting sort by new row. Only the positions of entries that change lanes travel; the halo that
 * takes them there later takes their values. */
#include "move.h"

#include "ordering.h"
#include "row_order.h"

#include <stdlib.h>

#define MOVE_OPERANDS(move)                                                                        \
    WF_ROWS_OF((move)->a), .first_row = &(move)->a->rows.first, .column = (move)->a->column,       \
                           .first_own = &(move)->a->cols.first, .own = &(move)->a->cols.count,     \
                           .ghost = (move)->new_ghost ? (move)->new_ghost : (move)->a->ghost,      \
                           .transposes = (move)->how != WEFT_AS_IS, .new_row = (move)->new_row,    \
                           .new_column = (move)->new_column, .first_new = &(move)->rows->first,    \
                           .new_rows = &(move)->rows->count

/* The lanes of all ranks, as each lane of this one sees them. */
typedef struct {
    int per_rank;
    wf_extent count;
    wf_array *first_row, *next;
} owners;

static owners list_owners(weft_context *context, const wf_layout *rows)
{
    owners all = {0};
    int64_t *first = wf_layout_gather(context, rows, &all.per_rank);
    all.count = wf_each(context, (int64_t)context->ranks * all.per_rank);
    all.first_row = wf_array_create(context, &all.count, sizeof *first);
    FOR_LANES (lane, context) {
        wf_extent of_lane = {{0}};
        of_lane.of[lane] = all.count.of[lane];
        wf_array_write_all(context, all.first_row, &of_lane, first);
    }
    all.next = wf_counts_create(context, &all.count);
    free(first);
    return all;
}

static void move_away(const wf_move *move, const wf_drawing *drawing, const owners *all,
                      wf_array *position)
{
    WF_RECORD(move->a->context->now, move_away, WF_INDEX, &move->a->entries, MOVE_OPERANDS(move),
              .owners = all->count.of[0], .first_of_owner = all->first_row, .next = all->next,
              .position = position, .sent = drawing->arrivals.index);
}

/* Plans the drawing's arrivals, and returns buffers with their positions. */
static wf_halo_buffers change_lanes(const wf_move *move, wf_drawing *drawing)
{
    weft_context *context = move->a->context;
    const owners all = list_owners(context, &drawing->rows);
    move_away(move, drawing, &all, NULL);
    int64_t *count = wf_allocate(&context->failure, wf_total(context, &all.count), sizeof *count);
    wf_array_read_all(context, all.next, &all.count, count);
    drawing->arrivals = wf_halo_plan_by_senders(context, count, all.per_rank);
    free(count);
    wf_can_draw(context, &drawing->arrivals.ghosts, move->name);

    const wf_halo_buffers positions =
        wf_halo_buffers_create(&drawing->arrivals, sizeof(wf_position));
    if (positions.exchange) {
        wf_scan(context, all.next, &all.count);
        move_away(move, drawing, &all, positions.sent);
        wf_halo_fetch(context->now, &positions, NULL);
    }
    WF_DESTROY(all.first_row, all.next);
    return positions;
}

/* Counts each row's entries or, once the drawing has room for them, places them. */
static void join_rows(const wf_move *move, const wf_drawing *drawing, const wf_array *arrived,
                      wf_array *next)
{
    wf_graph *now = move->a->context->now;
    WF_RECORD(now, move_within, WF_INDEX, &move->a->entries, MOVE_OPERANDS(move), .next = next,
              .global = drawing->global, .origin = drawing->origin);
    if (arrived)
        WF_RECORD(now, move_in, WF_INDEX, &drawing->arrivals.ghosts, .position = arrived,
                  .first_new = &drawing->rows.first, .next = next, .global = drawing->global,
                  .origin = drawing->origin);
}

wf_drawing wf_move_entries(const wf_move *move)
{
    const weft_matrix *a = move->a;
    weft_context *context = a->context;
    wf_drawing drawing = {.rows = *move->rows,
                          .cols = *move->cols,
                          .conjugates = move->how == WEFT_CONJUGATE_TRANSPOSE};
    wf_can_draw(context, &a->entries, move->name);
    wf_halo_buffers positions = {0};
    if (context->lanes > 1 || context->ranks > 1)
        positions = change_lanes(move, &drawing);

    /* Once a row is full, its next place is where the following row starts. */
    const wf_extent one = wf_each(context, 1), starts = wf_plus(context, &drawing.rows.count, 1);
    drawing.start = wf_counts_create(context, &starts);
    wf_array *next = wf_array_view(drawing.start, &one);
    join_rows(move, &drawing, positions.ghost, next);
    drawing.entries = wf_scan(context, next, &drawing.rows.count);
    drawing.global = wf_array_create(context, &drawing.entries, sizeof(int64_t));
    drawing.origin = wf_array_create(context, &drawing.entries, sizeof(int32_t));
    join_rows(move, &drawing, positions.ghost, next);
    wf_sort_within_rows(context, &drawing.rows.count, drawing.start, &drawing.entries,
                        &drawing.global, &drawing.origin);
    wf_array_destroy(next);
    wf_halo_buffers_destroy(&positions);
    return drawing;
}

weft_matrix *wf_matrix_move(const wf_move *move)
{
    wf_drawing drawing = wf_move_entries(move);
    return wf_matrix_draw(move->a, &drawing, move->name);
}
