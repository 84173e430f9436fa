/* Vector operations, codelets, and the graphs that hold them. */
#include "configurations.h"
#include "device_memory.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "operators.h"
#include "solving.h"

#include <weft/weft_algebra.h>

#include <math.h>

enum { ORDER = 301 };

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

#define expect_refusal(call, word)                                                                 \
    (expect_status(call, WEFT_BAD_ARGUMENT), expect_mention(weft_error_message(), word))

static weft_complex as_complex(number z)
{
    return (weft_complex){(double)creall(z), (double)cimagl(z)};
}

static reference *diagonal_of(const scalar_type *type, const number *values)
{
    reference *d = reference_create(type, ORDER, ORDER);
    for (int64_t i = 0; i < ORDER; i++)
        reference_add(d, i, i, values[i]);
    return d;
}

static void check_vector_operations(weft_context *context, const scalar_type *type)
{
    const number *xs = random_numbers(type, ORDER), *ds = random_numbers(type, ORDER);
    const number alpha = round_to(type, random_number()), beta = round_to(type, random_number());
    const reference *identity = diagonal_of(type, constant_numbers(ORDER, 1));
    weft_vector *x = make_vector(context, type, ORDER, xs);
    weft_vector *d = make_vector(context, type, ORDER, ds);
    weft_vector *y = make_vector(context, type, ORDER, constant_numbers(ORDER, NAN));

    expect_ok(weft_vector_combine(1, x, 0, y));
    expect_same(ORDER, read_vector(y, type, ORDER), xs);
    expect_ok(weft_vector_copy(d, y));
    expect_ok(weft_vector_copy(y, y));
    expect_ok(weft_vector_combine_complex(as_complex(alpha), x, as_complex(beta), y));
    expect_product(identity, alpha, xs, beta, ds, read_vector(y, type, ORDER));
    expect_ok(weft_vector_multiply(d, x, x));
    expect_product(diagonal_of(type, ds), 1, xs, 0, xs, read_vector(x, type, ORDER));
}

static void vectors_are_copied_combined_and_multiplied(void **state)
{
    for_each_type(*state, check_vector_operations);
}

static void a_codelet_knows_its_indices(void **state)
{
    const number *values = random_numbers(real, ORDER);
    const void *table = pack(real, ORDER, values);
    if (context_info(*state).on_gpu)
        table = copy_to_device(table, ORDER * real->size);
    weft_vector *vectors[] = {make_vector(*state, real, ORDER, NULL),
                              make_vector(*state, real, ORDER, NULL)};
    expect_ok(weft_codelet_run(&copying_codelet, vectors, &(copying){real->size, table}));
    expect_same(ORDER, read_vector(vectors[1], real, ORDER), values);
}

static int return_seven(const weft_piece *piece)
{
    (void)piece;
    return 7;
}

static void a_codelet_may_fail(void **state)
{
    const weft_codelet failing = {"failing", return_seven, return_seven, {WEFT_WRITE}, 0};
    weft_vector *x = make_vector(*state, real, ORDER, NULL);
    const weft_status status = weft_codelet_run(&failing, &x, NULL);
    expect_status(status == WEFT_OK ? weft_context_wait(*state) : status, WEFT_SYSTEM_FAILURE);
    expect_mention(weft_error_message(), "codelet failing returned 7");
    expect_ok(weft_vector_fill(x, 1));
}

/* The two matrices split the vectors between them in different ways. */
static void check_replay(weft_context *context, const scalar_type *type)
{
    const reference *a = irregular_matrix(type, ORDER), *b = random_matrix(type, ORDER, ORDER, 9);
    weft_matrix *first = make_matrix(context, a), *second = make_matrix(context, b);
    weft_vector *x = make_vector(context, type, ORDER, NULL);
    weft_vector *t = make_vector(context, type, ORDER, NULL);
    weft_vector *y = make_vector(context, type, ORDER, NULL);
    weft_graph *graph = begin_graph(context);
    expect_ok(weft_vector_fill(y, 3));
    expect_ok(weft_matrix_multiply(first, 1, x, 0, t));
    expect_ok(weft_matrix_multiply(second, 2, t, -1, y));
    expect_ok(weft_graph_end(graph));

    for (int round = 0; round < 3; round++) {
        const number *xs = random_numbers(type, ORDER);
        expect_ok(weft_vector_set(x, pack(type, ORDER, xs), WEFT_HOST));
        const int64_t allocations = context_info(context).allocations;
        expect_ok(weft_graph_replay(graph));
        expect_true(round == 0 || context_info(context).allocations == allocations);
        const number *ts = read_vector(t, type, ORDER);
        expect_product(a, 1, xs, 0, xs, ts);
        expect_product(b, 2, ts, -1, constant_numbers(ORDER, 3), read_vector(y, type, ORDER));
    }
}

static void a_replay_repeats_the_calls_without_allocating(void **state)
{
    for_each_type(*state, check_replay);
}

static void a_replay_recomputes_matrices_even_within_another_graph(void **state)
{
    const reference *a = reference_sorted(random_matrix(real, ORDER, ORDER, 5));
    weft_matrix *matrix = make_matrix(*state, a), *twice = NULL;
    weft_graph *inner = begin_graph(*state);
    expect_ok(weft_matrix_sum(1, matrix, 1, matrix, &twice));
    adopt_matrix(twice);
    expect_ok(weft_graph_end(inner));
    weft_graph *outer = begin_graph(*state);
    expect_ok(weft_graph_replay(inner));
    expect_ok(weft_graph_end(outer));

    const weft_arrays arrays = make_arrays(reference_scaled(a, 4), (array_form){0});
    expect_ok(weft_matrix_set_values(matrix, arrays.value, WEFT_HOST));
    expect_ok(weft_graph_replay(outer));
    expect_entries(twice, reference_scaled(a, 8));
}

static void a_graph_outlives_all_that_it_names(void **state)
{
    (void)state;
    const weft_arrays arrays = make_arrays(irregular_matrix(real, ORDER), (array_form){0});
    weft_context *context = NULL;
    weft_matrix *matrix = NULL;
    weft_vector *x = NULL, *y = NULL;
    weft_graph *graph = NULL, *unfinished = NULL;
    expect_ok(weft_context_create(configuration_options(), &context));
    expect_ok(weft_matrix_create_csr(context, &arrays, &matrix));
    expect_ok(weft_vector_create(context, WEFT_DOUBLE, ORDER, &x));
    expect_ok(weft_vector_create(context, WEFT_DOUBLE, ORDER, &y));
    expect_ok(weft_graph_begin(context, &unfinished));
    expect_ok(weft_vector_fill(x, 1));
    weft_graph_destroy(unfinished);
    expect_ok(weft_graph_begin(context, &graph));
    expect_ok(weft_matrix_multiply(matrix, 1, x, 1, y));
    expect_ok(weft_graph_end(graph));
    const number *once = read_vector(y, real, ORDER);

    weft_context_destroy(context);
    weft_matrix_destroy(matrix);
    weft_vector_destroy(x);
    expect_ok(weft_graph_replay(graph));
    weft_graph_destroy(graph);
    expect_true(norm(ORDER, read_vector(y, real, ORDER)) > 1.9 * norm(ORDER, once));
    weft_vector_destroy(y);
}

static void bad_operations_are_refused(void **state)
{
    weft_vector *x = make_vector(*state, real, ORDER, NULL);
    weft_vector *longer = make_vector(*state, real, ORDER + 1, NULL);
    weft_vector *single = make_vector(*state, &scalar_types[WEFT_FLOAT], ORDER, NULL);
    expect_refusal(weft_vector_copy(NULL, x), "x is NULL");
    expect_refusal(weft_vector_copy(x, NULL), "y is NULL");
    expect_refusal(weft_vector_combine(1, x, 1, longer), "vector y differs");
    expect_refusal(weft_vector_multiply(single, x, x), "vector d differs");
    expect_refusal(weft_vector_combine_complex((weft_complex){0, 1}, x, (weft_complex){0, 0}, x),
                   "real alpha");

    const copying how = {.size = real->size};
    weft_vector *vectors[] = {x, NULL};
    expect_refusal(weft_codelet_run(NULL, vectors, &how), "codelet");
    expect_refusal(weft_codelet_run(&copying_codelet, NULL, &how), "vectors");
    expect_refusal(weft_codelet_run(&copying_codelet, vectors, NULL), "argument");
    expect_refusal(weft_codelet_run(&copying_codelet, vectors, &how), "vector 1 is NULL");
    weft_codelet spoiled = {.name = "spoiled"};
    expect_refusal(weft_codelet_run(&spoiled, vectors, &how), "no access");
    spoiled.access[0] = WEFT_READ;
    expect_refusal(weft_codelet_run(&spoiled, vectors, &how), "pu is NULL");
    spoiled.argument_size = WEFT_MOST_CODELET_BYTES + 1;
    expect_refusal(weft_codelet_run(&spoiled, vectors, &how), "argument_size");
}

static void bad_recordings_are_refused(void **state)
{
    const reference *a = easy_matrix(real);
    weft_solver *solver = make_solver(make_matrix(*state, a), NULL);
    weft_vector *r = make_vector(*state, real, a->rows, NULL);
    weft_vector *z = make_vector(*state, real, a->rows, NULL);
    weft_graph *other = NULL;
    expect_refusal(weft_graph_begin(NULL, &other), "context");
    expect_refusal(weft_graph_begin(*state, NULL), "graph");
    expect_refusal(weft_graph_replay(NULL), "NULL");

    weft_graph *graph = begin_graph(*state);
    expect_refusal(weft_graph_begin(*state, &other), "another graph");
    expect_refusal(weft_graph_replay(graph), "not complete");
    expect_refusal(weft_solver_precondition(solver, r, z), "cannot hold");
    expect_refusal(weft_vector_copy(r, NULL), "NULL");
    expect_refusal(weft_graph_end(graph), "a call failed");
    expect_refusal(weft_graph_end(graph), "not being recorded");
    expect_refusal(weft_graph_replay(graph), "not complete");
    expect_ok(weft_solver_precondition(solver, r, z));
}

static void the_check_names_the_first_call_that_overflows(void **state)
{
    (void)state;
    weft_context *context = make_context(text("%s check=nan", configuration_options()));
    weft_matrix *huge = make_matrix(context, tridiagonal_matrix(real, ORDER, 0, 1e200, 0));
    weft_vector *x = make_vector(context, real, ORDER, constant_numbers(ORDER, 1));
    weft_vector *y = make_vector(context, real, ORDER, NULL);
    weft_graph *graph = begin_graph(context);
    expect_ok(weft_matrix_multiply(huge, 1, x, 0, y));
    expect_ok(weft_vector_copy(y, x));
    expect_ok(weft_graph_end(graph));
    expect_refusal(weft_graph_replay(graph), "weft_matrix_multiply produced");
    expect_refusal(weft_vector_multiply(x, x, y), "weft_vector_multiply produced");
    weft_matrix *square = NULL;
    expect_refusal(weft_matrix_product(1, huge, huge, 0, NULL, &square), "weft_matrix_product");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(vectors_are_copied_combined_and_multiplied),
        TEST(a_codelet_knows_its_indices),
        TEST(a_codelet_may_fail),
        TEST(a_replay_repeats_the_calls_without_allocating),
        TEST(a_replay_recomputes_matrices_even_within_another_graph),
        TEST(a_graph_outlives_all_that_it_names),
        TEST(bad_operations_are_refused),
        TEST(bad_recordings_are_refused),
        TEST(the_check_names_the_first_call_that_overflows),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
