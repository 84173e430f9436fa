/* ILU(0) in red-black order. With the red rows first, A = [R, R E; F, D] has no fill off the
 * diagonal, and its factors leave the red rows no error. So the methods iterate on the black rows
 * alone, on S = D - F E with the preconditioner diag(S): the same Krylov space for one pass over
 * the matrix, and vectors of half the length. E and F are matrices, and so get the fast formats. */
#include "incomplete.h"

#include "../block_size.h"
#include "assembly.h"
#include "findings.h"
#include "formats/storage.h"
#include "two_colours.h"

typedef struct {
    wf_layout reds, blacks;
    wf_array *place; /* see the kernel place_colours */
    weft_matrix *e, *f;
    wf_array *red_inverse, *diagonal, *inverse; /* R^-1, D and diag(S)^-1 */
    wf_array *red, *image, *black;              /* R^-1 r; E x; a black vector */

    wf_array *exact_inverse, *findings; /* of the numeric phase */
    wf_ghost_rows of_ghosts;            /* the rows of E that F's ghosts stand for */
    wf_halo_buffers ghost_values;
} red_black;

#define COLOURS_OF(pc, self, red_start_, black_start_)                                             \
    WF_ROWS_OF((pc)->matrix), WF_COLUMNS_OF((pc)->matrix),                                         \
        .place = (self)->place, .red_start = (red_start_), .black_start = (black_start_)

/* Makes the starts and the columns of E and F. */
static void split_pattern(const wf_preconditioner *pc, const wf_array *black_before, wf_given *e,
                          wf_given *f)
{
    red_black *self = pc->self;
    const weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    wf_array *number = wf_array_create(context, &matrix->rows.count, sizeof(int64_t));
    self->place = wf_array_create(context, &matrix->rows.count, sizeof(int32_t));
    e->row = wf_counts_create(context, &e->rows);
    f->row = wf_counts_create(context, &f->rows);
    WF_RECORD(context->now, place_colours, WF_INDEX, &matrix->rows.count,
              .black_before = black_before, .start = matrix->start, .column = matrix->column,
              .first_red = &self->reds.first, .first_black = &self->blacks.first,
              .place = self->place, .number = number, .red_length = e->row, .black_length = f->row);
    wf_halo_buffers numbers = wf_halo_buffers_create(&matrix->storage->halo, sizeof(int64_t));
    wf_halo_fetch(context->now, &numbers, number);
    for (wf_given *part = e; part; part = part == e ? f : NULL) {
        part->entries = wf_scan(context, part->row, &part->rows);
        part->column = wf_array_create(context, &part->entries, sizeof(int64_t));
        part->value = wf_array_create(context, &part->entries, wf_size_of(pc->type));
    }
    WF_RECORD(context->now, split_columns, WF_INDEX, &matrix->entries,
              COLOURS_OF(pc, self, e->row, f->row), .number = number, .ghost_number = numbers.ghost,
              .red_column = e->column, .black_column = f->column);
    wf_halo_buffers_destroy(&numbers);
    wf_array_destroy(number);
}

/* Finds R^-1, D and the values of E and F; returns whether all are finite. */
static bool split_values(const wf_preconditioner *pc, const wf_array *e_start, wf_array *e_value,
                         const wf_array *f_start, wf_array *f_value)
{
    const red_black *self = pc->self;
    const weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    const wf_variant mixing = wf_mixed_variant(matrix->type, pc->type);
    WF_RECORD(context->now, invert_red, mixing, &matrix->rows.count, .start = matrix->start,
              WF_COLUMNS_OF(matrix), .value = matrix->value, .place = self->place,
              .factor = pc->factor, .inverse = self->exact_inverse,
              .red_inverse = self->red_inverse, .black_diagonal = self->diagonal,
              .findings = self->findings);
    WF_RECORD(context->now, split_values, mixing, &matrix->entries,
              COLOURS_OF(pc, self, e_start, f_start), .value = matrix->value,
              .inverse = self->exact_inverse, .factor = pc->factor, .red_value = e_value,
              .black_value = f_value, .findings = self->findings);
    return !wf_findings_take(context, self->findings).has_conflict && !wf_failed(context);
}

static bool invert_black(const wf_preconditioner *pc)
{
    const red_black *self = pc->self;
    weft_context *context = pc->matrix->context;
    const weft_matrix *e = self->e, *f = self->f;
    wf_halo_fetch(context->now, &self->ghost_values, e->value);
    WF_RECORD(context->now, invert_black, wf_variant_of(pc->type), &self->blacks.count,
              .start = f->start, .column = f->column, .value = f->value, .reds = &self->reds.count,
              .red_start = e->start, .red_column = e->column, .red_value = e->value,
              WF_COLUMNS(&self->blacks, e->ghost), .ghost_start = self->of_ghosts.start,
              .ghost_column = self->of_ghosts.column, .ghost_value = self->ghost_values.ghost,
              .how = wf_elimination_of(pc), .diagonal = self->diagonal, .inverse = self->inverse,
              .findings = self->findings);
    return !wf_findings_take(context, self->findings).has_conflict;
}

/* Takes `given` over. NULL on failure. */
static weft_matrix *assemble(const wf_preconditioner *pc, const wf_layout *rows,
                             const wf_layout *cols, wf_given *given)
{
    weft_matrix *part = wf_matrix_create_split(pc->matrix->context, pc->type, rows, cols);
    if (!part) {
        wf_given_destroy(given);
        return NULL;
    }
    wf_assemble_rows(part, given);
    wf_exact_operator(part);
    return part;
}

static void make_vectors(const wf_preconditioner *pc)
{
    red_black *self = pc->self;
    weft_context *context = pc->matrix->context;
    const int64_t size = wf_size_of(pc->type);
    self->red_inverse = wf_array_create(context, &self->reds.count, size);
    self->red = wf_array_create(context, &self->reds.count, size);
    self->image = wf_array_create(context, &self->reds.count, size);
    self->diagonal = wf_array_create(context, &self->blacks.count, size);
    self->inverse = wf_array_create(context, &self->blacks.count, size);
    self->black = wf_array_create(context, &self->blacks.count, size);
    self->exact_inverse =
        wf_array_create(context, &pc->matrix->rows.count, wf_size_of(pc->matrix->type));
    self->findings = wf_findings_create(context);
}

static bool split(const wf_preconditioner *pc)
{
    red_black *self = pc->self;
    weft_context *context = pc->matrix->context;
    wf_given e = {.form = {true, 0}, .rows = pc->matrix->rows.count}, f = {.form = {true, 0}};
    wf_array *black_before = wf_find_two_colours(pc->matrix, &f.rows);
    if (!black_before)
        return false;
    FOR_LANES (lane, context)
        e.rows.of[lane] -= f.rows.of[lane];
    self->reds = wf_layout_of(context, &e.rows);
    self->blacks = wf_layout_of(context, &f.rows);
    split_pattern(pc, black_before, &e, &f);
    wf_array_destroy(black_before);
    make_vectors(pc);
    if (!split_values(pc, e.row, e.value, f.row, f.value) || self->blacks.size == 0) {
        wf_given_destroy(&e);
        wf_given_destroy(&f);
        return false;
    }
    self->e = assemble(pc, &self->reds, &self->blacks, &e);
    self->f = assemble(pc, &self->blacks, &self->reds, &f);
    return !wf_failed(context);
}

static bool create(wf_preconditioner *pc)
{
    red_black *self = pc->self;
    if (!wf_exact_operator(pc->matrix) || !split(pc))
        return false;
    const weft_matrix *e = self->e;
    self->of_ghosts = wf_ghost_rows_fetch(
        &self->f->storage->halo, &(wf_node_rows){e->rows.count, e->entries, e->start, e->column},
        &e->cols, e->ghost);
    self->ghost_values = wf_halo_buffers_create(&self->of_ghosts.halo, wf_size_of(pc->type));
    pc->rows = &self->blacks;
    pc->diagonal = self->inverse;
    pc->ordering = "red-black";
    return invert_black(pc);
}

static bool refresh(wf_preconditioner *pc)
{
    const red_black *self = pc->self;
    weft_matrix *e = self->e, *f = self->f;
    if (!split_values(pc, e->start, e->value, f->start, f->value))
        return false;
    wf_matrix_values_changed(e);
    wf_matrix_values_changed(f);
    pc->layout_version = e->storage_version + f->storage_version;
    return invert_black(pc);
}

static void destroy(wf_preconditioner *pc)
{
    red_black *self = pc->self;
    wf_halo_buffers_destroy(&self->ghost_values);
    wf_ghost_rows_destroy(&self->of_ghosts);
    weft_matrix_destroy(self->e);
    weft_matrix_destroy(self->f);
    WF_DESTROY(self->place, self->red_inverse, self->diagonal, self->inverse, self->red,
               self->image, self->black, self->exact_inverse, self->findings);
}

/* y = S x */
static void multiply(const wf_preconditioner *pc, wf_graph *graph, wf_product product)
{
    const red_black *self = pc->self;
    wf_record_product(graph, wf_exact_operator(self->e),
                      (wf_product){.alpha = {1, 0}, .x = product.x, .y = self->image});
    product.alpha.re = -1;
    product.beta.re = 1;
    product.d = self->diagonal;
    product.v = product.x;
    product.x = self->image;
    wf_record_product(graph, wf_exact_operator(self->f), product);
}

static void subtract_product(wf_graph *graph, weft_matrix *part, const wf_array *x, wf_array *y)
{
    wf_record_product(graph, wf_exact_operator(part),
                      (wf_product){.alpha = {-1, 0}, .x = x, .beta = {1, 0}, .y = y});
}

static void reduce(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                   wf_array *reduced)
{
    const red_black *self = pc->self;
    WF_RECORD(graph, split_colours, wf_variant_of(pc->type), &pc->matrix->rows.count,
              .place = self->place, .red_inverse = self->red_inverse, .factor = factor, .x = r,
              .red = self->red, .black = reduced);
    subtract_product(graph, self->f, self->red, reduced);
}

static void expand(const wf_preconditioner *pc, wf_graph *graph, const wf_array *reduced,
                   wf_array *u)
{
    const red_black *self = pc->self;
    subtract_product(graph, self->e, reduced, self->red);
    WF_RECORD(graph, join_colours, wf_variant_of(pc->type), &pc->matrix->rows.count,
              .place = self->place, .red = self->red, .black = reduced, .y = u);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const red_black *self = pc->self;
    reduce(pc, graph, factor, r, self->black);
    wf_record_combination(graph, pc->type, &self->blacks.count, self->inverse,
                          (wf_product){.alpha = {1, 0}, .x = self->black, .y = self->black});
    expand(pc, graph, self->black, z);
}

const wf_preconditioner_kind wf_red_black = {sizeof(red_black), create, refresh, destroy, apply,
                                             multiply,          reduce, expand};
