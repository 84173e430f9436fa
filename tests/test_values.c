/* New values on a matrix's pattern, in every order of entries and every storage. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "scratch_files.h"

#include "product.h"

#include <math.h>

static weft_status set_values(weft_matrix *matrix, const reference *a, array_form form)
{
    return weft_matrix_set_values(matrix, make_arrays(a, form).value, form.memory);
}

static void expect_holds(weft_context *context, weft_matrix *matrix, const reference *a)
{
    expect_entries(matrix, a);
    expect_acts_as(context, matrix, a);
}

/* Small integers, zero among them, so that duplicates add up exactly. */
static reference *with_other_values(const reference *a)
{
    reference *other = reference_scaled(a, 1);
    for (int64_t k = 0; k < other->count; k++)
        other->entries[k].value = round_to(a->type, random_below(201) - 100 + random_below(9) * I);
    return other;
}

static void check_update(weft_context *context, const char *name, const reference *a,
                         array_form form)
{
    case_begin("%s, %s", name, form.is_coo ? "COO" : "CSR");
    weft_matrix *matrix = make_matrix_from(context, a, form);
    for (int round = 0; round < 2; round++) { /* before the analysis, and after it */
        const reference *other = with_other_values(a);
        expect_ok(set_values(matrix, other, form));
        expect_holds(context, matrix, other);
    }
    case_end();
}

static void check_orders(weft_context *context, const scalar_type *type)
{
    const reference *sorted = random_matrix(type, 131, 101, 7);
    reference *reversed = reference_scaled(sorted, 1);
    for (int64_t k = 0; k < sorted->count; k++)
        reversed->entries[k] = sorted->entries[sorted->count - 1 - k];
    for (int bits = 0; bits < (context_info(context).on_gpu ? 4 : 2); bits++) {
        const array_form form = {.is_coo = bits & 1, .memory = bits & 2 ? WEFT_DEVICE : WEFT_HOST};
        check_update(context, "sorted", sorted, form);
        check_update(context, "reversed", reversed, form);
        check_update(context, "duplicates", reference_shuffled(sorted), form);
        check_update(context, "empty", reference_create(type, 2, 3), form);
    }
}

static void values_come_in_the_order_of_the_first_ones(void **state)
{
    for_each_type(*state, check_orders);
}

static void duplicates_are_summed_as_at_creation(void **state)
{
    reference *a = reference_create(&scalar_types[WEFT_DOUBLE], 9, 9);
    for (int k = 0; k < 500; k++)
        reference_add(a, random_below(9), random_below(9), random_number());
    for (int is_coo = 0; is_coo < 2; is_coo++) {
        const array_form form = {.is_coo = is_coo};
        weft_matrix *matrix = make_matrix_from(*state, a, form);
        int64_t start[10], column[81];
        double created[81] = {0}, set[81] = {0};
        expect_ok(weft_matrix_get_csr(matrix, start, column, created));
        expect_ok(set_values(matrix, with_other_values(a), form));
        expect_ok(set_values(matrix, a, form));
        expect_ok(weft_matrix_get_csr(matrix, start, column, set));
        assert_memory_equal(created, set, sizeof set);
    }
}

static void a_file_takes_the_order_of_its_csr(void **state)
{
    const reference *a =
        stencil_matrix(&scalar_types[WEFT_DOUBLE], (stencil){5, 4, 1, SYMMETRIC, .varies = true});
    const char *path = scratch_path("a.mtx");
    expect_ok(weft_matrix_write(make_matrix(*state, a), path));
    weft_matrix *matrix = NULL;
    expect_ok(weft_source_get_matrix(open_source(*state, path), WEFT_DOUBLE, &matrix));
    const reference *other = with_other_values(a);
    expect_ok(set_values(adopt_matrix(matrix), other, (array_form){0}));
    expect_holds(*state, matrix, other);
}

static void check_storages(weft_context *context, const scalar_type *type)
{
    reference *a = random_matrix(type, 601, 601, 5);
    add_random_row(a, 200, 601);
    check_update(context, "slices and a long row", reference_sorted(a), (array_form){0});
    check_update(context, "wide slices", random_matrix(type, 70, 150001, 3), (array_form){0});
    a = stencil_matrix(type, (stencil){23, 29, 1, GENERAL, .varies = true});
    add_random_row(a, 100, 3);
    add_random_row(a, 500, 300);
    check_update(context, "diagonals and strays", reference_sorted(a), (array_form){0});
}

static void every_storage_is_refilled(void **state)
{
    for_each_type(*state, check_storages);
}

static void expect_set(weft_matrix *matrix, const reference *a, int64_t storage_version)
{
    const int64_t version = matrix->version;
    expect_ok(set_values(matrix, a, (array_form){0}));
    expect_acts_as(matrix->context, matrix, a);
    expect_true(matrix->version == version + 1);
    expect_true(matrix->storage_version == storage_version);
}

/* Zeroes a row and its column, as a boundary condition does. */
static reference *without_node(const reference *a, int64_t node)
{
    reference *cut = reference_scaled(a, 1);
    for (triplet *entry = cut->entries; entry < cut->entries + cut->count; entry++)
        if (entry->row == node || entry->column == node)
            entry->value = 0;
    return cut;
}

static void check_packing(weft_context *context, const reference *a, int64_t flawed_column)
{
    enum { ROW = 61 }; /* inside the grid, and inside the first lane's rows */
    weft_matrix *matrix = make_matrix(context, a);
    expect_acts_as(context, matrix, a);
    expect_set(matrix, without_node(reference_scaled(a, -3), ROW), 0);
    expect_set(matrix, reference_scaled(a, 5), 0);

    reference *flawed = reference_scaled(a, 1);
    for (triplet *entry = flawed->entries; entry < flawed->entries + flawed->count; entry++)
        if (entry->row == ROW && entry->column == ROW + flawed_column)
            entry->value = round_to(a->type, entry->value * (1 + 2 * a->type->epsilon));
    expect_set(matrix, flawed, 1);
    expect_set(matrix, a, 1);
    expect_set(matrix, with_other_values(a), 1);
}

static void check_packings(weft_context *context, const scalar_type *type)
{
    static const struct {
        const char *name;
        stencil shape;
        int flawed_column;
    } packings[] = {
        {"constant", {9, 71, 1, GENERAL, .corners = true}, 1},
        {"symmetric", {9, 71, 1, SYMMETRIC, .varies = true, .corners = true}, 1},
        {"Hermitian", {9, 71, 1, HERMITIAN, .varies = true, .corners = true}, -9},
    };
    for (int i = 0; i < COUNT(packings); i++) {
        case_begin("%s", packings[i].name);
        check_packing(context, stencil_matrix(type, packings[i].shape), packings[i].flawed_column);
        case_end();
    }
}

static void packing_lasts_until_values_break_it_once(void **state)
{
    for_each_type(*state, check_packings);
}

static void check_refusal(weft_context *context, const scalar_type *type)
{
    reference *a = tridiagonal_matrix(type, 300, -1, 2, -1);
    reference_add(a, 250, 250, 1);
    const array_form form = {.is_coo = type->is_float};
    weft_matrix *matrix = make_matrix_from(context, a, form);
    expect_acts_as(context, matrix, a);

    reference *bad = with_other_values(a);
    bad->entries[bad->count - 1].value = type->is_complex ? CMPLXL(1, NAN) : INFINITY;
    expect_status(set_values(matrix, bad, form), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 251 ");
    for (int64_t k = 0; k < bad->count; k++) /* only their sum overflows */
        bad->entries[k].value = type->is_float ? 0x1p127L : 0x1p1023L;
    expect_status(set_values(matrix, bad, form), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 251 ");

    expect_status(weft_matrix_set_values(NULL, bad, WEFT_HOST), WEFT_BAD_ARGUMENT);
    expect_status(weft_matrix_set_values(matrix, NULL, WEFT_HOST), WEFT_BAD_ARGUMENT);
    expect_status(weft_matrix_set_values(matrix, bad, 2), WEFT_BAD_ARGUMENT);
    expect_true(matrix->version == 0 && matrix->largest_value == 3);
    expect_holds(context, matrix, a);
}

static void refused_values_change_nothing(void **state)
{
    for_each_type(*state, check_refusal);
}

static void memory_stays_flat(void **state)
{
    const stencil shape = {9, 31, 1, SYMMETRIC, .varies = true};
    const reference *a = reference_shuffled(stencil_matrix(&scalar_types[WEFT_DOUBLE], shape));
    for (int memory = 0; memory <= context_info(*state).on_gpu; memory++) {
        const array_form form = {.is_coo = true, .memory = memory};
        weft_matrix *matrix = make_matrix_from(*state, a, form);
        expect_acts_as(*state, matrix, a);
        expect_ok(set_values(matrix, a, form));
        matrix->context->peak_bytes = matrix->context->bytes;
        const int64_t bytes = context_info(*state).bytes;
        for (int step = 1; step <= 60; step++)
            expect_ok(set_values(matrix, reference_scaled(a, step), form));
        expect_true(context_info(*state).bytes == bytes);
        expect_true(context_info(*state).peak_bytes == bytes);
        expect_holds(*state, matrix, reference_scaled(a, 60));
    }
}

/* y = 2 A x - diag(d) v, through a narrowed operator. */
static void expect_narrowed(weft_matrix *matrix, const wf_operator *narrowed, const reference *a)
{
    weft_context *context = matrix->context;
    const scalar_type *type = &scalar_types[narrowed->type];
    reference *rounded = reference_scaled(a, 1);
    rounded->type = type;
    enum { X, D, V, Y, VECTORS };
    number *value[VECTORS];
    weft_vector *vector[VECTORS];
    for (int k = 0; k < VECTORS; k++) {
        value[k] = random_numbers(type, a->rows);
        vector[k] = make_vector(context, type, a->rows, value[k]);
    }
    wf_array *array[VECTORS];
    wf_enter(context);
    for (int k = 0; k < VECTORS; k++)
        array[k] = wf_vector_adopt(vector[k], "", context, type->type, &matrix->rows);
    wf_record_product(context->now, narrowed,
                      (wf_product){.alpha = {2, 0},
                                   .x = array[X],
                                   .beta = {-1, 0},
                                   .d = array[D],
                                   .v = array[V],
                                   .y = array[Y]});
    expect_ok(wf_finish(context));
    for (int64_t i = 0; i < a->rows; i++)
        value[V][i] *= value[D][i];
    expect_product(rounded, 2, value[X], -1, value[V], read_vector(vector[Y], type, a->rows));
}

static void check_rewritten(weft_context *context, const reference *a)
{
    weft_matrix *matrix = make_matrix(context, a);
    const reference *other = reference_scaled(a, -4);
    const double largest = matrix->largest_value;
    wf_enter(context);
    wf_operator narrowed = wf_operator_narrow(wf_exact_operator(matrix), 1);
    wf_array_write_all(context, matrix->value, &matrix->entries,
                       make_arrays(other, (array_form){0}).value);
    wf_matrix_values_changed(matrix);
    wf_operator_renarrow(&narrowed, wf_exact_operator(matrix), 0.5);
    expect_ok(wf_finish(context));
    expect_true(matrix->version == 1 && matrix->largest_value == 4 * largest);
    expect_narrowed(matrix, &narrowed, reference_scaled(other, 0.5));

    expect_ok(set_values(matrix, with_other_values(a), (array_form){0}));
    wf_enter(context);
    wf_operator_destroy(&narrowed);
    expect_ok(wf_finish(context));
}

static void operators_follow_values_rewritten_in_place(void **state)
{
    const stencil shape = {9, 71, 1, HERMITIAN, .varies = true};
    check_rewritten(*state, stencil_matrix(&scalar_types[WEFT_COMPLEX_DOUBLE], shape));
    check_rewritten(*state, irregular_matrix(&scalar_types[WEFT_DOUBLE], 401));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_come_in_the_order_of_the_first_ones),
        TEST(duplicates_are_summed_as_at_creation),
        TEST(a_file_takes_the_order_of_its_csr),
        TEST(every_storage_is_refilled),
        TEST(packing_lasts_until_values_break_it_once),
        TEST(refused_values_change_nothing),
        TEST(memory_stays_flat),
        TEST(operators_follow_values_rewritten_in_place),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
