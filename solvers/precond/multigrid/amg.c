/* Algebraic multigrid by smoothed aggregation, as a preconditioner. Its levels are in the
 * preconditioner's type. The methods keep A's own, since with so few iterations their restarts from
 * the true residual would cost more than float saves. */
#include "level.h"

#include "../block_size.h"
#include "formats/storage.h"
#include "symmetry.h"

#include <stdlib.h>

enum { MOST_LEVELS = 30, KERNELS_OF_LEVEL = 6 };

typedef struct {
    wf_level *finest;
    wf_options of_smoothers;
} amg;

const wf_halo *wf_level_halo(const wf_level *level)
{
    return &level->product.matrix->storage->halo;
}

/* An unsymmetric system of equations may couple a row to other unknowns far more than to its own,
 * as a wall's vorticity is. Weighed by its 1-norm, such a row would hardly be smoothed. */
static const char *smoother_for(const wf_preconditioner *pc, const wf_level *finest)
{
    if (!wf_chose(pc->options->smoother, "auto"))
        return pc->options->smoother;
    if (finest->is_hermitian || finest->block == 1)
        return "jacobi";
    return finest->context->on_gpu ? "ainv" : "sgs";
}

static void take_values(const wf_preconditioner *pc, wf_level *finest)
{
    const weft_matrix *matrix = pc->matrix;
    WF_RECORD(matrix->context->direct, convert, wf_mixed_variant(matrix->type, pc->type),
              &matrix->entries, .factor = pc->factor, .x = matrix->value, .y = finest->a->value);
    if (!wf_chose(smoother_for(pc, finest), "jacobi"))
        wf_matrix_values_changed(finest->a);
}

static void take_modes(const weft_matrix *matrix, wf_level *finest)
{
    weft_context *context = matrix->context;
    const wf_extent values = wf_scaled(context, &matrix->rows.count, matrix->modes);
    finest->modes = matrix->modes;
    finest->mode =
        wf_array_create(context, &matrix->rows.count, wf_size_of(finest->type) * matrix->modes);
    WF_RECORD(context->direct, convert, wf_mixed_variant(matrix->type, finest->type), &values,
              .factor = 1, .x = matrix->mode, .y = finest->mode);
}

/* Blocks that a lane cuts are taken as scalars. */
static int find_block_size(const wf_preconditioner *pc)
{
    const int given =
        pc->options->block_size ? (int)pc->options->block_size : pc->matrix->block_size;
    if (!given)
        return wf_find_block_size(pc->matrix);
    return wf_cuts_blocks(pc->matrix, given) ? 1 : given;
}

/* A caller who names a method for Hermitian systems needs such a cycle, whatever A is. */
static bool is_taken_as_hermitian(const wf_preconditioner *pc)
{
    const wf_method *method = wf_method_named(pc->options->ksp);
    return (method && method->needs_hermitian) ||
           wf_matrix_seems_hermitian(pc->matrix, pc->options);
}

static wf_level *make_finest(wf_preconditioner *pc)
{
    weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    wf_level *finest = wf_allocate(&context->failure, 1, sizeof *finest);
    if (!finest)
        return NULL;
    *finest = (wf_level){.context = context, .type = pc->type};
    finest->is_hermitian = is_taken_as_hermitian(pc);
    pc->is_unsymmetric = !finest->is_hermitian;
    finest->block = pc->block_size = find_block_size(pc);
    finest->product = wf_scaled_operator_create(matrix, pc->type, pc->factor);
    finest->a = wf_matrix_create_sharing_as(matrix, pc->type);
    finest->floor = wf_array_create(context, &matrix->rows.count, wf_size_of(pc->type));
    if (finest->a)
        take_values(pc, finest);
    if (matrix->modes)
        take_modes(matrix, finest);
    return finest;
}

static void make_vectors(wf_level *level)
{
    wf_array **const vectors[] = {&level->b, &level->x, &level->residual};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] =
            wf_array_create(level->context, &level->a->rows.count, wf_size_of(level->type));
}

static bool build(void *argument)
{
    wf_preconditioner *pc = argument;
    amg *self = pc->self;
    self->of_smoothers = *pc->options;
    self->of_smoothers.block_size = self->of_smoothers.degree = 0;
    self->finest = make_finest(pc);
    if (self->finest)
        self->of_smoothers.smoother = smoother_for(pc, self->finest);
    pc->vector_type = pc->matrix->type;
    pc->uses_storage = true;
    for (wf_level *level = self->finest; !wf_failed(pc->matrix->context); level = level->coarser) {
        if (!wf_prepare_smoothing(level, &self->of_smoothers, &pc->bad_row))
            return false;
        make_vectors(level);
        pc->levels++;
        pc->is_unsymmetric |= level->smoother && level->smoother->is_unsymmetric;
        if (level->dense[0] || pc->levels == MOST_LEVELS || !wf_coarsen(level))
            return true;
    }
    return false;
}

static int64_t sum_storage_versions(const wf_level *level)
{
    int64_t sum = 0;
    for (; level->coarser; level = level->coarser)
        sum += level->p->storage_version + level->r->storage_version +
               level->coarser->a->storage_version;
    return sum;
}

/* A hierarchy for Hermitian values diverges under transport, so it must then be built anew. */
static bool recompute(void *argument)
{
    wf_preconditioner *pc = argument;
    amg *self = pc->self;
    if ((self->finest->is_hermitian && !is_taken_as_hermitian(pc)) ||
        !wf_scaled_operator_refresh(&self->finest->product))
        return false;
    take_values(pc, self->finest);
    for (wf_level *level = self->finest; level; level = level->coarser) {
        if (!wf_prepare_smoothing(level, &self->of_smoothers, &pc->bad_row))
            return false;
        if (level->coarser)
            wf_coarsen_again(level);
    }
    pc->layout_version = sum_storage_versions(self->finest);
    return !wf_failed(pc->matrix->context);
}

static bool create(wf_preconditioner *pc)
{
    return wf_without_tasks(pc->matrix->context, build, pc);
}

static bool refresh(wf_preconditioner *pc)
{
    return wf_without_tasks(pc->matrix->context, recompute, pc);
}

/* Coarse levels go first, as their matrices are made from those before. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_LEVELS deep */
static void destroy_levels(wf_level *level)
{
    if (!level)
        return;
    destroy_levels(level->coarser);
    wf_preconditioner_destroy(level->smoother);
    wf_scaled_operator_destroy(&level->product);
    weft_matrix *const matrices[] = {level->ap,       level->p,         level->r,
                                     level->smoothed, level->tentative, level->a};
    for (size_t k = 0; k < sizeof matrices / sizeof(weft_matrix *); k++)
        weft_matrix_destroy(matrices[k]);
    wf_halo_buffers_destroy(&level->ghost_aggregate);
    wf_halo_buffers_destroy(&level->ghost_mode);
    WF_DESTROY(level->mode, level->floor, level->aggregate, level->weight, level->bad_row,
               level->dense[0], level->dense[1], level->b, level->x, level->residual,
               level->correction);
    free(level);
}

static void destroy(wf_preconditioner *pc)
{
    destroy_levels(((amg *)pc->self)->finest);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const int sweeps = pc->options->degree ? (int)pc->options->degree : 1;
    wf_cycle(((const amg *)pc->self)->finest, graph, sweeps, pc->vector_type, factor, r, z);
    wf_graph_count_work(graph, KERNELS_OF_LEVEL * pc->levels);
}

static bool make(wf_preconditioner *pc)
{
    static const wf_preconditioner_kind kind = {.size = sizeof(amg),
                                                .create = create,
                                                .refresh = refresh,
                                                .destroy = destroy,
                                                .apply = apply};
    pc->need = "a diagonal without zeros";
    return wf_try_kind(pc, &kind);
}

const wf_named_preconditioner wf_multigrid_family[] = {{"amg", make}, {NULL, NULL}};
