#include "local_systems.h"

#include "findings.h"

/* Enough to fill a GPU, unless the rows are so long that the scratch would crowd its memory. */
enum { MOST_THREADS = 1 << 18, MOST_SCRATCH_BYTES = 1 << 27, NARROWEST_TEAM = 4 };

/* A GPU's team has about a thread for each entry of the mean row. A core is one team. */
static void form_teams(wf_local_systems *systems)
{
    const weft_matrix *g = systems->g;
    weft_context *context = g->context;
    const int64_t size = wf_size_of(wf_is_complex(g->type) ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE);
    int width = NARROWEST_TEAM;
    while (width < WF_SLICE_ROWS && width * g->rows.size < g->all_entries)
        width *= 2;
    systems->width = width;
    systems->room = (systems->h ? 2 : 1) * g->longest_row * (g->longest_row + 1) / 2;

    int64_t most = context->on_gpu ? MOST_THREADS / width : 1;
    while (most * systems->room * size > MOST_SCRATCH_BYTES)
        most /= 2;
    FOR_LANES (lane, context)
        systems->teams.of[lane] = g->rows.count.of[lane] < most ? g->rows.count.of[lane] : most;
    const wf_extent elements = wf_scaled(context, &systems->teams, systems->room);
    systems->scratch = wf_array_create(context, &elements, size);
}

void wf_local_systems_create(wf_local_systems *systems, const weft_matrix *matrix,
                             const wf_array *factors, weft_matrix *g, weft_matrix *h)
{
    weft_context *context = matrix->context;
    *systems = (wf_local_systems){.matrix = matrix, .factors = factors, .g = g, .h = h};
    wf_halo halo = wf_halo_plan(context, &g->cols, &g->ghosts, g->ghost);
    systems->of_ghosts = wf_ghost_rows_fetch(
        &halo, &(wf_node_rows){matrix->rows.count, matrix->entries, matrix->start, matrix->column},
        &matrix->cols, matrix->ghost);
    wf_halo_destroy(&halo);
    systems->ghost_values = wf_halo_buffers_create(&systems->of_ghosts.halo,
                                                   wf_size_of(factors ? g->type : matrix->type));
    systems->report = wf_array_record(context, sizeof(wf_inverse_report));
    form_teams(systems);
}

void wf_local_systems_destroy(wf_local_systems *systems)
{
    wf_halo_buffers_destroy(&systems->ghost_values);
    wf_ghost_rows_destroy(&systems->of_ghosts);
    WF_DESTROY(systems->scratch, systems->report);
}

static wf_local_outcome read_outcome(const wf_local_systems *systems)
{
    weft_context *context = systems->matrix->context;
    const wf_layout *rows = &systems->matrix->rows;
    wf_inverse_report report[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, systems->report, NULL, report);
    wf_first bad[WF_MAX_LANES] = {0};
    bool has_positive = false;
    FOR_LANES (lane, context) {
        has_positive |= report[lane].has_positive != 0;
        bad[lane] = report[lane].bad_row;
    }
    const int64_t bad_row = wf_ranks_first(context, wf_first_row(context, bad, rows));
    return (wf_local_outcome){bad_row, !wf_ranks_max(context, has_positive)};
}

wf_local_outcome wf_local_systems_solve(const wf_local_systems *systems, double factor)
{
    const weft_matrix *matrix = systems->matrix, *g = systems->g;
    weft_context *context = matrix->context;
    const wf_array *value = systems->factors ? systems->factors : matrix->value;
    wf_halo_fetch(context->now, &systems->ghost_values, value);
    wf_array_clear(context, systems->report);
    WF_RECORD(context->now, solve_local_systems,
              wf_mixed_variant(systems->factors ? g->type : matrix->type, g->type), &systems->teams,
              .window = &systems->teams, .width = systems->width, .teams = &systems->teams,
              .start = matrix->start, WF_COLUMNS_OF(matrix), .value = value,
              .ghost_start = systems->of_ghosts.start, .ghost_column = systems->of_ghosts.column,
              .ghost_value = systems->ghost_values.ghost, .factor = factor,
              .is_factored = systems->factors, .pattern_start = g->start,
              .pattern_column = g->column, .pattern_ghost = g->ghost, .room = systems->room,
              .scratch = systems->scratch, .g = g->value,
              .h = systems->h ? systems->h->value : NULL, .report = systems->report);
    return read_outcome(systems);
}
