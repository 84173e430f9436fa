#include "applications.h"

#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "scratch_files.h"
#include "shares.h"

#include <weft/weft_async.h>
#include <weft/weft_dense.h>
#include <weft/weft_graph.h>
#include <weft/weft_inspect.h>
#include <weft/weft_multigrid.h>
#include <weft/weft_structure.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* ---- Objects ---- */

enum { MOST_OBJECTS = 12 };

typedef struct {
    weft_context *context;
    weft_source *source;
    weft_matrix *matrix[MOST_OBJECTS];
    weft_vector *b, *x;
    weft_dense *dense[MOST_OBJECTS];
    weft_triangular *triangular;
    weft_indices *indices;
    weft_graph *graph;
    weft_solver *solver;
    int64_t rows; /* of this rank */
} objects;

static void destroy_objects(void *argument)
{
    objects *all = argument;
    weft_solver_destroy(all->solver);
    weft_graph_destroy(all->graph);
    weft_indices_destroy(all->indices);
    weft_triangular_destroy(all->triangular);
    weft_vector_destroy(all->x);
    weft_vector_destroy(all->b);
    for (int k = 0; k < MOST_OBJECTS; k++) {
        weft_dense_destroy(all->dense[k]);
        weft_matrix_destroy(all->matrix[k]);
    }
    weft_source_close(all->source);
    weft_context_destroy(all->context);
}

static objects *no_objects(void)
{
    objects *all = scratch(1, sizeof *all);
    defer(destroy_objects, all);
    return all;
}

static void add_vectors(const team *group, objects *all, int64_t rows)
{
    all->rows = rows;
    together(weft_vector_create(group->context, WEFT_DOUBLE, rows, &all->b));
    together(weft_vector_create(group->context, WEFT_DOUBLE, rows, &all->x));
}

static objects *make_system(const team *group, const reference *a, bool is_coo)
{
    const weft_arrays arrays = share_arrays(group, a, EVEN, (array_form){.is_coo = is_coo});
    objects *all = no_objects();
    if (is_coo)
        together(weft_matrix_create_coo(group->context, &arrays, all->matrix));
    else
        together(weft_matrix_create_csr(group->context, &arrays, all->matrix));
    add_vectors(group, all, arrays.rows);
    return all;
}

static reference *small_grid(bool varies, bool has_corners)
{
    return stencil_matrix(real, (stencil){4, 3, 3, HERMITIAN, varies, has_corners});
}

static reference *irregular(void)
{
    random_restart();
    return irregular_matrix(real, 40);
}

static void note_matrix(weft_matrix *matrix)
{
    note_result(matrix_info(matrix).frobenius);
}

static void note_vector(const objects *all, weft_vector *vector)
{
    note_result((double)norm(all->rows, read_vector(vector, real, all->rows)));
}

/* ---- Contexts and sources ---- */

void create_context(const team *group, const application *self)
{
    const char *options = text("%s %s", configuration_options(), self->variant);
    objects *all = no_objects();
    if (group->context)
        together(weft_context_create_mpi(group->communicator, options, &all->context));
    else
        alone(weft_context_create(options, &all->context));
    together(weft_vector_create(all->context, WEFT_DOUBLE, all->rows = 3, &all->x));
    alone(weft_vector_fill(all->x, 2));
    note_vector(all, all->x);
}

static void read_matrix(const team *group, objects *all, const char *name)
{
    together(weft_source_open(group->context, name, &all->source));
    together(weft_source_get_matrix(all->source, WEFT_DOUBLE, &all->matrix[1]));
    together(weft_source_get_matrix(all->source, WEFT_COMPLEX_FLOAT, &all->matrix[2]));
    weft_matrix_info info;
    together(weft_matrix_get_info(all->matrix[1], &info));
    note_result(info.frobenius);
    note_matrix(all->matrix[2]);
}

void generate_matrix(const team *group, const application *self)
{
    read_matrix(group, no_objects(), self->variant);
}

void write_and_read(const team *group, const application *self)
{
    const char *path = common_path(group, scratch_path(self->variant));
    objects *all = make_system(group, irregular(), true);
    together(weft_matrix_write(all->matrix[0], path));
    read_matrix(group, all, path);
    weft_source_close(all->source);
    all->source = NULL;
    alone(weft_vector_fill(all->b, 3));
    together(weft_vector_write(all->b, path));
    together(weft_source_open(group->context, path, &all->source));
    together(weft_source_get_vector(all->source, all->x));
    note_vector(all, all->x);
}

/* ---- Solves ---- */

static void set_load_for_ones(const team *group, const objects *all, const reference *a)
{
    const share own = own_share(group, EVEN, a->rows);
    const number *load = reference_multiply(a, constant_numbers(a->rows, 1));
    const void *values = pack(real, own.count, load + own.first);
    alone(weft_vector_set(all->b, values, WEFT_HOST));
    alone(weft_vector_fill(all->x, 0));
}

static void expect_ones(const objects *all, weft_result result)
{
    expect_true(result.converged);
    const number *x = read_vector(all->x, real, all->rows);
    for (int64_t i = 0; i < all->rows; i++)
        expect_true(cabsl(x[i] - 1) < 0.01);
}

static weft_status solve_truthfully(const objects *all, weft_result *result)
{
    const weft_status status = weft_solver_solve(all->solver, all->b, all->x, result);
    expect_true(status == WEFT_OK || !result->converged);
    return status;
}

static void solve_for_ones(const team *group, const objects *all, const reference *a)
{
    weft_result result;
    set_load_for_ones(group, all, a);
    together(solve_truthfully(all, &result));
    expect_ones(all, result);
}

typedef struct {
    const reference *first, *second; /* with one pattern */
    double rtol;
    bool is_coo;
    const double *position;
} two_steps;

static void take_steps(const team *group, const application *self, two_steps steps)
{
    const char *options = text("rtol=%g %s", steps.rtol, self->variant);
    const reference *second = steps.second ? steps.second : reference_scaled(steps.first, 3);
    const void *values =
        share_arrays(group, second, EVEN, (array_form){.is_coo = steps.is_coo}).value;
    objects *all = make_system(group, steps.first, steps.is_coo);
    if (steps.position)
        together(weft_matrix_set_coordinates(
            all->matrix[0], 2, steps.position + own_share(group, EVEN, second->rows).first,
            WEFT_HOST));
    together(weft_solver_create(all->matrix[0], options, &all->solver));
    solve_for_ones(group, all, steps.first);
    together(weft_matrix_set_values(all->matrix[0], values, WEFT_HOST));
    together(weft_solver_refresh(all->solver));
    together(weft_solver_precondition(all->solver, all->b, all->x));
    solve_for_ones(group, all, second);
}

/* The second values break the constant diagonals of the first. */
void solve_on_seven_points(const team *group, const application *self)
{
    take_steps(group, self,
               (two_steps){small_grid(false, false), small_grid(true, false), .rtol = 1e-3});
}

void solve_on_27_points(const team *group, const application *self)
{
    take_steps(group, self,
               (two_steps){small_grid(false, true), small_grid(true, true), 1e-3, .is_coo = true});
}

void solve_on_large_grid(const team *group, const application *self)
{
    take_steps(group, self, (two_steps){transport_matrix(real, 18, 1), .rtol = 1e-4});
}

void solve_irregular(const team *group, const application *self)
{
    take_steps(group, self, (two_steps){irregular(), .rtol = 1e-5});
}

void solve_with_zero_pivots(const team *group, const application *self)
{
    take_steps(group, self, (two_steps){tridiagonal_matrix(real, 12, 1, 0, 1), .rtol = 1e-5});
}

void solve_truss(const team *group, const application *self)
{
    double *position;
    const reference *truss = truss_matrix(real, 18, 8, &position);
    take_steps(group, self, (two_steps){truss, .rtol = 1e-4, .position = position});
}

/* Only a solve meets faults, which are then few enough to try them all. */
void solve_with_ready_solver(const team *group, const application *self)
{
    const reference *a = small_grid(true, false);
    const share own = own_share(group, EVEN, a->rows);
    const number *load = reference_multiply(a, constant_numbers(a->rows, 1));
    const objects all = {.solver = make_solver(share_matrix(group, a, EVEN), self->variant),
                         .b = share_vector(group, real, own, load),
                         .x = share_vector(group, real, own, NULL),
                         .rows = own.count};
    weft_result result;
    together(solve_truthfully(&all, &result));
    expect_ok(weft_vector_fill(all.x, 0));
    expect_ok(solve_truthfully(&all, &result));
    expect_ones(&all, result);
}

static void ignore_progress(void *data, const weft_progress *progress)
{
    (void)data;
    (void)progress;
}

static weft_verdict test_progress(void *data, const weft_progress *progress)
{
    (void)data;
    return progress->residual_norm <= 1e-3 * progress->b_norm ? WEFT_ACCEPT : WEFT_GO_ON;
}

static weft_status apply_matrix(void *matrix, weft_vector *x, weft_vector *y)
{
    return weft_matrix_multiply(matrix, 1, x, 0, y);
}

void solve_with_hooks(const team *group, const application *self)
{
    const reference *a = small_grid(true, false);
    objects *all = make_system(group, a, false);
    const weft_operator product = {
        .callback = apply_matrix, .data = all->matrix[0], .input = all->b};
    together(weft_solver_create_operator(&product, all->matrix[0], self->variant, &all->solver));
    together(weft_solver_set_monitor(all->solver, ignore_progress, NULL));
    together(weft_solver_set_convergence_test(all->solver, test_progress, NULL));
    solve_for_ones(group, all, a);
    together(weft_solver_preview(all->matrix[0], "pc=auto", &(weft_preview){0}));
    together(weft_solver_set_options(all->solver, "ksp=gmres"));
    together(weft_solver_set_null_space(all->solver, true, 1, &all->b));
    together(weft_solver_set_null_space(all->solver, false, 0, NULL));
    solve_for_ones(group, all, a);
}

void solve_in_callers_memory(const team *group, const application *self)
{
    const reference *a = small_grid(true, false);
    const weft_arrays bsr = share_arrays(group, a, EVEN, (array_form){0});
    const number *load = reference_multiply(a, constant_numbers(a->rows, 1));
    double *b = pack(real, bsr.rows, load + own_share(group, EVEN, a->rows).first);
    double *x = scratch(bsr.rows, sizeof *x);
    weft_result result;
    objects *all = no_objects();
    together(weft_matrix_create_bsr(group->context, &bsr, 1, false, all->matrix));
    together(weft_solver_create(all->matrix[0], self->variant, &all->solver));
    together(weft_solver_precondition_arrays(all->solver, b, x, WEFT_HOST));
    together(weft_solver_solve_arrays(all->solver, 1, b, x, 0, WEFT_HOST, &result));
    add_vectors(group, all, bsr.rows);
    together(
        weft_solver_profile(all->solver, all->b, all->x, &(weft_result){0}, &(weft_profile){0}));
    weft_vector_destroy(all->x);
    together(weft_vector_borrow(group->context, WEFT_DOUBLE, all->rows, x, WEFT_HOST, &all->x));
    expect_ones(all, result);
}

static weft_status completed(weft_status accepted, weft_request **request)
{
    return accepted == WEFT_OK ? weft_request_wait(request) : accepted;
}

void solve_without_waiting(const team *group, const application *self)
{
    const reference *a = small_grid(true, false);
    const weft_arrays csr = share_arrays(group, a, EVEN, (array_form){0});
    weft_context *context = group->context;
    weft_request *request = NULL;
    weft_result result;
    objects *all = no_objects();
    add_vectors(group, all, csr.rows);
    set_load_for_ones(group, all, a);
    together(
        completed(weft_matrix_create_csr_async(context, &csr, all->matrix, &request), &request));
    together(completed(
        weft_solver_create_async(context, all->matrix, self->variant, &all->solver, &request),
        &request));
    together(
        completed(weft_solver_solve_async(context, &all->solver, all->b, all->x, &result, &request),
                  &request));
    expect_ones(all, result);
}

/* ---- The algebra ---- */

static void recompute_all(const objects *all)
{
    for (int k = 1; k < MOST_OBJECTS && all->matrix[k]; k++) {
        together(weft_matrix_recompute(all->matrix[k]));
        note_matrix(all->matrix[k]);
    }
}

static weft_status record_product(weft_context *context, objects *all, weft_matrix *a)
{
    weft_graph_destroy(all->graph);
    weft_status status = weft_graph_begin(context, &all->graph);
    if (status == WEFT_OK)
        status = weft_matrix_multiply(a, 1, all->b, 0, all->x);
    return status == WEFT_OK ? weft_graph_end(all->graph) : status;
}

void multiply_matrices(const team *group, const application *self)
{
    (void)self;
    objects *all = make_system(group, irregular(), false);
    weft_matrix **m = all->matrix;
    together(weft_matrix_part(m[0], WEFT_LOWER, &m[1]));
    together(weft_matrix_sum(2, m[0], -1, m[1], &m[2]));
    together(weft_matrix_sum(2, m[0], 3, m[0], &m[3]));
    together(weft_matrix_product(1, m[0], m[2], 2, m[1], &m[4]));
    together(weft_matrix_product(1, m[1], m[1], 0, NULL, &m[5]));
    recompute_all(all);
    alone(weft_vector_fill(all->b, 1));
    together(record_product(group->context, all, m[4]));
    together(weft_graph_replay(all->graph));
    note_vector(all, all->x);
}

static void export_matrix(const objects *all, const reference *a, weft_format format)
{
    const int64_t room = a->rows * a->cols;
    double *value = scratch(room, sizeof *value);
    const weft_export to = {.format = format,
                            .room = room,
                            .row = scratch(room, sizeof(int32_t)),
                            .column = scratch(room, sizeof(int32_t)),
                            .value = value,
                            .block_size = 1};
    together(weft_matrix_export(all->matrix[0], &to, NULL));
    note_result((double)norm(room, unpack(real, room, value)));
}

void rearrange_matrices(const team *group, const application *self)
{
    (void)self;
    const reference *a = irregular();
    const share own = own_share(group, EVEN, a->rows);
    int32_t *reversed = scratch(own.count, sizeof *reversed);
    for (int64_t i = 0; i < own.count; i++)
        reversed[i] = (int32_t)(a->rows - 1 - own.first - i);
    const weft_permutation reversal = {.row = reversed, .column = reversed};
    objects *all = make_system(group, a, false);
    weft_matrix **m = all->matrix;
    together(weft_matrix_get_diagonal(m[0], all->b));
    together(weft_vector_invert(all->b, all->x));
    together(weft_matrix_scale(all->x, m[0], all->b, &m[1]));
    together(weft_matrix_keep_largest(m[1], 3, &m[2]));
    together(weft_matrix_transpose(m[2], WEFT_TRANSPOSE, &m[3]));
    together(weft_matrix_permute(m[0], &reversal, &m[4]));
    together(weft_matrix_prune(m[0], WEFT_RELATIVE_TO_DIAGONAL, 0.05, &m[5]));
    together(weft_matrix_identity(m[0], &m[6]));
    together(weft_matrix_from_diagonal(all->x, &m[7]));
    together(weft_matrix_set_diagonal(m[0], all->x));
    recompute_all(all);
    for (weft_format format = WEFT_CSR; format <= WEFT_DENSE_BY_ROWS; format++)
        export_matrix(all, a, format);
}

void use_dense_operands(const team *group, const application *self)
{
    (void)self;
    enum { COLS = 3 };
    weft_context *context = group->context;
    const weft_scalar one = weft_real(1), zero = weft_real(0);
    const int64_t rows = own_share(group, EVEN, irregular()->rows).count;
    double *values = pack(real, rows * COLS, constant_numbers(rows * COLS, 1));
    const weft_dense_array array = {.rows = rows, .cols = COLS, .values = values};
    const weft_index_array picks = {.size = rows, .count = 2, .index = (const int32_t[]){1, 0}};
    objects *all = make_system(group, irregular(), false);
    weft_dense **d = all->dense;
    alone(weft_dense_borrow(context, &array, &d[0]));
    alone(weft_dense_create(context, WEFT_DOUBLE, rows, COLS, WEFT_ROW_MAJOR, &d[1]));
    alone(weft_dense_create(context, WEFT_DOUBLE, COLS, COLS, WEFT_COLUMN_MAJOR, &d[2]));
    alone(weft_dense_view(d[2], 0, 0, 2, COLS, &d[3]));
    alone(weft_indices_create(context, &picks, &all->indices));
    together(weft_triangular_create(all->matrix[0], WEFT_LOWER, false, &all->triangular));
    together(weft_matrix_multiply_dense(one, WEFT_TRANSPOSE, all->matrix[0], d[0], zero, d[1]));
    together(weft_dense_multiply(one, WEFT_TRANSPOSE, d[1], WEFT_AS_IS, d[1], zero, d[2]));
    alone(weft_scatter(all->indices, d[3], d[1]));
    together(weft_triangular_solve(one, WEFT_AS_IS, all->triangular, d[1], d[0]));
    alone(weft_context_wait(context));
    note_result((double)norm(rows * COLS, unpack(real, rows * COLS, values)));
}
