/* M^-1 = p(D^-1 A) D^-1, where 1 - t p(t) is the Chebyshev polynomial that is least on an interval
 * up to a bound on the eigenvalues (Saad, Iterative Methods, 12.3). The stored D^-1 is divided by
 * that bound, so the interval ends at 1, and new values change no recorded coefficient. */
#include "../preconditioner.h"

#include "blocks.h"
#include "scaled_operator.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_DEGREE = 4 };

typedef struct {
    int degree;
    wf_block_inverses diagonal;
    wf_scaled_operator a; /* the method's products use it too */
    wf_array *bounds, *residual, *spare;
} chebyshev;

static double bound_eigenvalues(const wf_preconditioner *pc)
{
    const chebyshev *self = pc->self;
    const weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    const wf_halo_buffers *halo = &wf_scaled_operator_values(&self->a)->halo;
    wf_halo_fetch(context->now, halo, self->diagonal.inverse);
    wf_array_clear(context, self->bounds);
    WF_RECORD(context->now, bound_eigenvalues, wf_mixed_variant(matrix->type, pc->type),
              &matrix->rows.count, .start = matrix->start, .column = matrix->column,
              .value = matrix->value, .own = &matrix->cols.count, .factor = pc->factor,
              .d = self->diagonal.inverse, .ghost_d = halo->ghost, .bounds = self->bounds);
    wf_eigenvalue_bounds of_lane[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, self->bounds, NULL, of_lane);

    uint64_t plain = 0, balanced = 0;
    FOR_LANES (lane, context) {
        plain = of_lane[lane].plain > plain ? of_lane[lane].plain : plain;
        balanced = of_lane[lane].balanced > balanced ? of_lane[lane].balanced : balanced;
    }
    const int64_t bits[2] = {wf_ranks_max(context, (int64_t)plain),
                             wf_ranks_max(context, (int64_t)balanced)};
    double bound[2];
    memcpy(bound, bits, sizeof bound);
    return fmin(bound[0], bound[1]);
}

static bool invert_diagonal(wf_preconditioner *pc)
{
    const chebyshev *self = pc->self;
    pc->bad_row = wf_invert_blocks(&self->diagonal, pc->factor);
    if (pc->bad_row < 0 && !wf_failed(pc->matrix->context))
        pc->bad_row = wf_invert_blocks(&self->diagonal, pc->factor * bound_eigenvalues(pc));
    return pc->bad_row < 0;
}

static bool create(wf_preconditioner *pc)
{
    chebyshev *self = pc->self;
    weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    self->a = wf_scaled_operator_create(matrix, pc->type, pc->factor);
    if (wf_failed(context))
        return false;
    self->degree = pc->options->degree ? (int)pc->options->degree : DEFAULT_DEGREE;
    self->diagonal = wf_block_inverses_create(matrix, pc->type, 1);
    pc->uses_storage = true;
    self->bounds = wf_array_record(context, sizeof(wf_eigenvalue_bounds));
    self->residual = wf_array_create(context, &matrix->rows.count, wf_size_of(pc->type));
    self->spare = wf_array_create(context, &matrix->rows.count, wf_size_of(pc->type));
    return invert_diagonal(pc);
}

static bool refresh(wf_preconditioner *pc)
{
    chebyshev *self = pc->self;
    return wf_scaled_operator_refresh(&self->a) && invert_diagonal(pc);
}

static void destroy(wf_preconditioner *pc)
{
    chebyshev *self = pc->self;
    wf_block_inverses_destroy(&self->diagonal);
    wf_scaled_operator_destroy(&self->a);
    WF_DESTROY(self->bounds, self->residual, self->spare);
}

/* x' = x + momentum (x - previous) + weight D^-1 (r - A x). Each iterate overwrites the one before
 * the last, and they start so that the final one is z. The interval's lower end holds t p(t) within
 * about a quarter of 1 at any degree: one nearer 0 would let it vanish inside the spectrum. */
static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const chebyshev *self = pc->self;
    const double lower = pow(self->degree + 1, -2);
    const double centre = (1 + lower) / 2, radius = (1 - lower) / 2;
    wf_array *const iterate[2] = {z, self->spare};
    wf_apply_blocks(graph, &self->diagonal, factor / centre, r, iterate[self->degree % 2]);
    double rho = radius / centre;
    for (int left = self->degree; left > 0; left--) {
        const wf_array *x = iterate[left % 2];
        wf_array *next = iterate[(left - 1) % 2];
        const bool is_first = left == self->degree; /* so that the previous iterate is 0 */
        const double next_rho = 1 / (2 * centre / radius - rho), momentum = rho * next_rho;
        wf_scaled_operator_multiply(
            &self->a, graph,
            (wf_product){
                .alpha = {-1, 0}, .x = x, .beta = {factor, 0}, .v = r, .y = self->residual});
        WF_RECORD(graph, chebyshev_step, wf_variant_of(pc->type), &pc->rows->count,
                  .of_x = 1 + momentum, .x = x, .of_previous = is_first ? 0 : -momentum,
                  .previous = is_first ? x : next, .of_residual = 2 * next_rho / radius,
                  .d = self->diagonal.inverse, .residual = self->residual, .y = next);
        rho = next_rho;
    }
}

static void multiply(const wf_preconditioner *pc, wf_graph *graph, wf_product product)
{
    product.alpha.re = 1;
    wf_scaled_operator_multiply(&((const chebyshev *)pc->self)->a, graph, product);
}

static bool make(wf_preconditioner *pc)
{
    static const wf_preconditioner_kind kind = {.size = sizeof(chebyshev),
                                                .create = create,
                                                .refresh = refresh,
                                                .destroy = destroy,
                                                .apply = apply,
                                                .multiply = multiply};
    pc->need = "a diagonal without zeros";
    return wf_try_kind(pc, &kind);
}

const wf_named_preconditioner wf_chebyshev_family[] = {{"chebyshev", make}, {NULL, NULL}};
