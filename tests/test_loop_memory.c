/* The caller's memory: borrowed vectors, solves on arrays, its stream, and block CSR. */
#include "configurations.h"
#include "device_memory.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "solving.h"

#include <weft/weft_loop.h>

#include <math.h>
#include <sys/mman.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static int last_memory(const weft_context *context)
{
    return context_info(context).on_gpu ? WEFT_DEVICE : WEFT_HOST;
}

static void *hold(const scalar_type *type, int64_t count, const number *values, int memory)
{
    void *packed = pack(type, count, values);
    return memory == WEFT_DEVICE ? copy_to_device(packed, (size_t)count * type->size) : packed;
}

static number *read_held(const scalar_type *type, int64_t count, const void *held, int memory)
{
    return unpack(type, count,
                  memory == WEFT_DEVICE ? copy_to_host(held, (size_t)count * type->size) : held);
}

static void release_vector(void *vector)
{
    weft_vector_destroy(vector);
}

static weft_vector *borrow(weft_context *context, const scalar_type *type, int64_t size, void *held,
                           int memory)
{
    weft_vector *vector = NULL;
    expect_ok(weft_vector_borrow(context, type->type, size, held, (weft_memory)memory, &vector));
    defer(release_vector, vector);
    return vector;
}

/* The dense row makes the lanes split the matrix otherwise than a new vector. */
static void check_borrowing(weft_context *context, const scalar_type *type)
{
    const reference *a = irregular_matrix(type, 60);
    const int64_t n = a->rows;
    weft_matrix *matrix = make_matrix(context, a);
    weft_solver *solver = make_solver(matrix, text("rtol=%g", type->rtol));
    for (int memory = WEFT_HOST; memory <= last_memory(context); memory++) {
        const number *first = random_numbers(type, n), *second = random_numbers(type, n);
        void *held_x = hold(type, n, first, memory), *held_y = hold(type, n, first, memory);
        weft_vector *x = borrow(context, type, n, held_x, memory);
        weft_vector *y = borrow(context, type, n, held_y, memory);
        expect_ok(weft_matrix_multiply(matrix, 1, x, 2, y));
        expect_product(a, 1, first, 2, first, read_held(type, n, held_y, memory));

        /* What another vector writes there is seen by the next call. */
        expect_ok(weft_vector_set(borrow(context, type, n, held_y, memory), pack(type, n, second),
                                  WEFT_HOST));
        solve_outcome outcome;
        expect_ok(weft_solver_solve(solver, y, x, &outcome.result));
        outcome.x = read_held(type, n, held_x, memory);
        expect_true(outcome.result.converged);
        expect_true_verdict(a, second, type->rtol, outcome);
        expect_same(n, read_vector(x, type, n), outcome.x);
    }
}

static void borrowed_vectors_are_the_callers_between_calls(void **state)
{
    for_each_type(*state, check_borrowing);
}

static void a_graph_sees_new_values_of_a_borrowed_vector(void **state)
{
    enum { N = 24 };
    double d[N], b[N], x[N];
    for (int i = 0; i < N; i++)
        d[i] = b[i] = 1;
    weft_vector *in = make_vector(*state, real, N, NULL), *out = make_vector(*state, real, N, NULL);
    weft_vector *diagonal = borrow(*state, real, N, d, WEFT_HOST);
    weft_graph *graph = begin_graph(*state);
    expect_ok(weft_vector_multiply(diagonal, in, out));
    expect_ok(weft_graph_end(graph));
    weft_solver *solver = make_operator_solver(
        (weft_operator){.graph = graph, .input = in, .output = out}, NULL, "guess=zero");
    weft_result result;
    for (int step = 1; step <= 2; step++) {
        d[7] = 4 * step;
        expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, &result));
        expect_true(result.converged && fabs(x[7] * d[7] - 1) < 1e-7);
    }
}

/* Columns of b and of x alternate, with a value between them that must stay. */
static void several_right_hand_sides_are_solved_in_place(void **state)
{
    enum { SIDES = 3 };
    const reference *a = irregular_matrix(real, 50);
    const int64_t n = a->rows, leading = 2 * n + 1;
    weft_matrix *matrix = make_matrix(*state, a);
    for (int memory = WEFT_HOST; memory <= last_memory(*state); memory++) {
        weft_solver *solver = make_operator_solver(
            operator_of(*state, real, matrix, memory ? AS_MATRIX : AS_CALLBACK), matrix, "");
        const number *given = random_numbers(real, SIDES * leading);
        double *held = hold(real, SIDES * leading, given, memory);
        weft_result results[SIDES];
        expect_ok(weft_solver_solve_arrays(solver, SIDES, held, held + n, leading,
                                           (weft_memory)memory, results));
        const number *after = read_held(real, SIDES * leading, held, memory);
        for (int64_t k = 0, at = 0; k < SIDES; k++, at += leading) {
            expect_same(n, after + at, given + at);
            expect_same(1, after + at + 2 * n, given + at + 2 * n);
            expect_true(results[k].converged);
            expect_true_verdict(a, given + at, 1e-8, (solve_outcome){results[k], after + at + n});
        }
    }
}

static void new_pointers_allocate_nothing(void **state)
{
    const reference *a = stencil_matrix(real, (stencil){6, 5, 1, HERMITIAN, true, false});
    const int64_t n = a->rows;
    weft_solver *solver = make_solver(make_matrix(*state, a), "pc=ic guess=zero");
    for (int memory = WEFT_HOST; memory <= last_memory(*state); memory++) {
        weft_context_info before = context_info(*state);
        const bool is_in_place = !before.on_gpu || (memory == WEFT_DEVICE && before.lanes == 1);
        for (int step = 0; step < 3; step++) {
            const number *load = random_numbers(real, n);
            weft_vector *wanted = make_vector(*state, real, n, NULL);
            expect_ok(weft_solver_precondition(solver, make_vector(*state, real, n, load), wanted));
            void *b = hold(real, n, load, memory), *x = hold(real, n, load, memory);
            void *z = hold(real, n, constant_numbers(n, NAN), memory);
            weft_result result;
            before = context_info(*state);
            expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, (weft_memory)memory, &result));
            expect_ok(weft_solver_precondition_arrays(solver, b, z, (weft_memory)memory));
            const weft_context_info after = context_info(*state);
            expect_true(step == 0 || after.allocations == before.allocations);
            expect_true(after.copied_bytes - before.copied_bytes == (is_in_place ? 0 : 4 * 8 * n));
            expect_true(reference_residual(a, load, read_held(real, n, x, memory)) < 1e-8);
            expect_same(n, read_held(real, n, z, memory), read_vector(wanted, real, n));
        }
    }
}

/* b is read-only, and both lie against pages that cannot be touched. */
static void nothing_but_x_is_written_and_nothing_beyond_is_read(void **state)
{
    enum { N = 512, PAGE = 1 << 16 };
    char *pages = mmap(NULL, 5 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expect_true(pages != MAP_FAILED);
    char *first = pages + PAGE, *second = pages + 3 * (ptrdiff_t)PAGE;
    for (int turn = 0; turn < 2; turn++) {
        const reference *a = turn ? irregular_matrix(real, N)
                                  : stencil_matrix(real, (stencil){8, 8, 8, GENERAL, false, false});
        weft_solver *solver = make_solver(make_matrix(*state, a), "");
        for (size_t end = 0; end < 2; end++) {
            const size_t at = end * (PAGE - N * sizeof(double));
            double *b = (double *)(first + at), *x = (double *)(second + at);
            expect_true(mprotect(first, PAGE, PROT_READ | PROT_WRITE) == 0 &&
                        mprotect(second, PAGE, PROT_READ | PROT_WRITE) == 0);
            b[N / 2] = 1;
            expect_true(mprotect(first, PAGE, PROT_READ) == 0);
            weft_result result;
            expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, &result));
            expect_true(result.converged);
        }
    }
    expect_true(munmap(pages, 5 * (size_t)PAGE) == 0);
}

static void bad_arrays_are_refused_and_nothing_is_lost(void **state)
{
    enum { N = 10 };
    weft_solver *solver =
        make_solver(make_matrix(*state, tridiagonal_matrix(real, N, -1, 4, -1)), "");
    double b[4 * N] = {1}, x[N] = {0};
    weft_result results[2];
    expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, results));
    const struct {
        int64_t count;
        double *b, *x;
        int64_t leading;
        int memory;
        const char *word;
    } bad[] = {{-1, b, x, 0, WEFT_HOST, "count"},
               {1, NULL, x, 0, WEFT_HOST, "b is NULL"},
               {1, b, NULL, 0, WEFT_HOST, "x is NULL"},
               {2, b, x, N - 1, WEFT_HOST, "leading"},
               {1, b, b + N - 1, 0, WEFT_HOST, "overlap"},
               {2, b + N, b, 0, WEFT_HOST, "overlap"},
               {1, b, x, 0, 7, "memory"}};
    for (int k = 0; k < COUNT(bad); k++) {
        expect_status(weft_solver_solve_arrays(solver, bad[k].count, bad[k].b, bad[k].x,
                                               bad[k].leading, (weft_memory)bad[k].memory, results),
                      WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), bad[k].word);
        expect_true(bad[k].count < 0 || !results->converged);
    }
    expect_status(weft_solver_precondition_arrays(solver, b, b + 1, WEFT_HOST), WEFT_BAD_ARGUMENT);
    weft_vector *vector = NULL;
    expect_status(weft_vector_borrow(*state, WEFT_DOUBLE, N, NULL, WEFT_HOST, &vector),
                  WEFT_BAD_ARGUMENT);
    expect_ok(weft_solver_solve_arrays(solver, 0, NULL, NULL, 0, WEFT_HOST, NULL));
    expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, results));
    expect_true(results->converged && results->iterations == 0 && results->reuse == WEFT_KEPT);

    b[N] = NAN;
    expect_status(
        weft_solver_solve_arrays(solver, 2, b, b + 2 * (ptrdiff_t)N, 0, WEFT_HOST, results),
        WEFT_BAD_ARGUMENT);
    expect_true(results[0].converged && !results[1].converged);
    expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, results));
    expect_true(results->converged && results->reuse == WEFT_KEPT);
}

/* The inputs reach their places late, and only the stream fetches the output. */
static void work_is_ordered_by_the_callers_stream(void **state)
{
    enum { N = 1000, BYTES = N * sizeof(double) };
    if (!context_info(*state).on_gpu) {
        expect_status(weft_context_set_stream(*state, state), WEFT_BAD_ARGUMENT);
        return;
    }
    weft_matrix *matrix = make_matrix(*state, tridiagonal_matrix(real, N, 0, 2, 0));
    weft_solver *solver = make_solver(matrix, "pc=jacobi");
    void *stream = make_stream(), *place[4];
    const void *eights = hold(real, N, constant_numbers(N, 8), WEFT_DEVICE);
    for (int k = 0; k < COUNT(place); k++)
        place[k] = hold(real, N, constant_numbers(N, NAN), WEFT_DEVICE);
    expect_ok(weft_context_set_stream(*state, stream));
    copy_late(stream, place[0], eights, BYTES);
    expect_ok(weft_matrix_set_values(matrix, place[0], WEFT_DEVICE));
    expect_ok(weft_solver_refresh(solver));
    copy_late(stream, place[1], eights, BYTES);
    expect_ok(weft_solver_precondition_arrays(solver, place[1], place[2], WEFT_DEVICE));
    copy_and_wait(stream, place[3], place[2], BYTES);
    expect_ok(weft_context_set_stream(*state, NULL));
    expect_same(N, read_held(real, N, place[3], WEFT_DEVICE), constant_numbers(N, 1));
}

/* `blocks` has its entries row by row. They stand for the blocks, whose values are `values`. */
static reference *expand_blocks(const reference *blocks, int size, bool is_column_major,
                                const number *values)
{
    reference *a = reference_create(blocks->type, blocks->rows * size, blocks->cols * size);
    for (int64_t k = 0; k < blocks->count; k++)
        for (int i = 0; i < size; i++)
            for (int j = 0; j < size; j++)
                reference_add(
                    a, blocks->entries[k].row * size + i, blocks->entries[k].column * size + j,
                    values[k * size * size + (is_column_major ? j * size + i : i * size + j)]);
    return a;
}

static void check_block_rows(weft_context *context, const scalar_type *type)
{
    const int size = 1 + (int)type->type;
    const bool is_column_major = type->is_float;
    const reference *blocks = random_matrix(type, 17, 13, 4);
    const int64_t count = blocks->count * size * size;
    for (int memory = WEFT_HOST; memory <= last_memory(context); memory++) {
        const number *values = random_numbers(type, count), *next = random_numbers(type, count);
        weft_arrays bsr = make_arrays(blocks, (array_form){false, (weft_index_type)type->is_complex,
                                                           size % 2, (weft_memory)memory});
        bsr.value = hold(type, count, values, memory);
        weft_matrix *matrix = NULL;
        expect_ok(weft_matrix_create_bsr(context, &bsr, size, is_column_major, &matrix));
        expect_acts_as(context, adopt_matrix(matrix),
                       expand_blocks(blocks, size, is_column_major, values));
        expect_ok(weft_matrix_set_values(matrix, hold(type, count, next, memory), bsr.memory));
        expect_acts_as(context, matrix, expand_blocks(blocks, size, is_column_major, next));
    }
}

static void block_rows_take_values_in_the_callers_order(void **state)
{
    for_each_type(*state, check_block_rows);
}

static void bad_block_rows_are_refused(void **state)
{
    const double values[8] = {0};
    const struct {
        int start[3], column[2], size;
        const char *word;
    } bad[] = {{{0, 1, 2}, {0, 1}, 0, "block_size"},
               {{0, 3, 2}, {0, 1}, 2, "block row 2"},
               {{1, 1, 2}, {0, 1}, 2, "block row 1"},
               {{0, 1, 2}, {0, 2}, 2, "block 2"}};
    for (int k = 0; k < COUNT(bad); k++) {
        weft_matrix *matrix = NULL;
        const weft_arrays bsr = {2, 2, 2, bad[k].start, bad[k].column, .value = values};
        expect_status(weft_matrix_create_bsr(*state, &bsr, bad[k].size, false, &matrix),
                      WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), bad[k].word);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(borrowed_vectors_are_the_callers_between_calls),
        TEST(a_graph_sees_new_values_of_a_borrowed_vector),
        TEST(several_right_hand_sides_are_solved_in_place),
        TEST(new_pointers_allocate_nothing),
        TEST(nothing_but_x_is_written_and_nothing_beyond_is_read),
        TEST(bad_arrays_are_refused_and_nothing_is_lost),
        TEST(work_is_ordered_by_the_callers_stream),
        TEST(block_rows_take_values_in_the_callers_order),
        TEST(bad_block_rows_are_refused),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
