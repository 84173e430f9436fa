/* Repartitioning, through the layers' own interface. */
#include "harness.h"
#include "models.h"
#include "renumbered.h"
#include "shares.h"

#include "renumbering/partition.h"
#include "renumbering/rows.h"

#include <stdlib.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void release_partition(void *partition)
{
    weft_context *context = ((wf_partition *)partition)->matrix->context;
    wf_enter(context);
    wf_partition_destroy(partition);
    wf_leave(context);
}

static void release_context(void *context)
{
    weft_context_destroy(context);
}

/* NULL if there is no better partition. */
static wf_partition *partition_of(weft_matrix *matrix)
{
    wf_partition *partition = scratch(1, sizeof *partition);
    wf_enter(matrix->context);
    *partition = wf_partition_create(matrix);
    expect_ok(wf_finish_together(matrix->context));
    if (!partition->matrix)
        return NULL;
    defer(release_partition, partition);
    return partition;
}

/* A vector that is split over the lanes as the rows of `matrix` are. */
static weft_vector *vector_for(weft_matrix *matrix, const number *values)
{
    weft_context *context = matrix->context;
    weft_vector *vector =
        make_vector(context, &scalar_types[matrix->type], matrix->rows.local, values);
    wf_enter(context);
    wf_vector_adopt(vector, "x", context, matrix->type, &matrix->rows);
    expect_ok(wf_finish_together(context));
    return vector;
}

static void move(weft_context *context, const wf_shuffle *shuffle, const wf_array *from,
                 wf_array *to)
{
    wf_enter(context);
    wf_record_shuffle(context->now, shuffle, from, to);
    expect_ok(wf_finish_together(context));
}

/* Fails unless out(copy in(x)) is A x. */
static void expect_same_product(weft_matrix *matrix, const wf_partition *partition,
                                const reference *a)
{
    const share own = {matrix->rows.first.of[0], matrix->rows.local};
    const number *values = random_numbers(a->type, a->rows);
    weft_vector *outer = vector_for(matrix, values + own.first);
    weft_vector *x = vector_for(partition->matrix, NULL), *y = vector_for(partition->matrix, NULL);
    move(matrix->context, partition->in, outer->values, x->values);
    expect_ok(weft_matrix_multiply(partition->matrix, 1, x, 0, y));
    move(matrix->context, partition->out, y->values, outer->values);
    expect_product(reference_rows(a, own.first, own.count), 1, values, 0,
                   constant_numbers(own.count, 0), read_vector(outer, a->type, own.count));
}

static void expect_balance(const weft_matrix *copy)
{
    const int64_t work = copy->all_entries + WF_ROW_WEIGHT * copy->rows.size;
    const double mean = (double)work / (double)wf_all_lanes(copy->context);
    FOR_LANES (lane, copy->context) {
        const int64_t own = copy->entries.of[lane] + WF_ROW_WEIGHT * copy->rows.count.of[lane];
        expect((double)own <= 1.1 * mean, "lane %d has %.2f of the mean", lane, (double)own / mean);
    }
}

/* Returns the copy, which is balanced and acts as `a`. */
static weft_matrix *expect_partition(weft_matrix *matrix, const reference *a)
{
    const wf_partition *partition = partition_of(matrix);
    expect_true(partition);
    expect_same_product(matrix, partition, a);
    expect_balance(partition->matrix);
    return partition->matrix;
}

static reference *mesh(const scalar_type *type, int64_t side)
{
    return stencil_matrix(type, (stencil){.nx = side, .ny = side, .nz = 1, .varies = true});
}

static void check_type(const team *group, const scalar_type *type)
{
    const reference *a = reference_renumbered(mesh(type, 24));
    expect_partition(share_matrix(group, a, type->is_float ? UNEVEN : MIDDLE_EMPTY), a);
}

static void the_copy_acts_as_the_matrix(void **state)
{
    for_each_type_together(*state, check_type);
}

static void a_shuffled_mesh_gets_small_halos_and_a_narrow_band(void **state)
{
    enum { SIDE = 64 };
    const reference *a = reference_renumbered(mesh(real, SIDE));
    weft_matrix *matrix = share_matrix(*state, a, EVEN);
    weft_matrix *copy = expect_partition(matrix, a);
    expect_true(6 * wf_all_ghosts(copy) <= wf_all_ghosts(matrix));

    const int64_t entries = wf_total(copy->context, &copy->entries);
    int64_t *start = scratch(copy->rows.local + 1, sizeof *start);
    int64_t *column = scratch(entries, sizeof *column), near = 0;
    expect_ok(weft_matrix_get_csr(copy, start, column, scratch(entries, real->size)));
    for (int64_t i = 0; i < copy->rows.local; i++)
        for (int64_t j = start[i]; j < start[i + 1]; j++)
            near += llabs(column[j] - copy->rows.first.of[0] - i) <= SIDE + 2;
    expect_true(5 * near >= 4 * entries);
}

static void ranks_get_work_by_their_lanes(void **state)
{
    team group = *(team *)*state;
    expect_ok(weft_context_create_mpi(
        group.communicator, text("device=cpu workers=%d", 3 - group.rank % 3), &group.context));
    defer(release_context, group.context);
    const reference *a = reference_renumbered(mesh(real, 30));
    expect_partition(share_matrix(&group, a, FIRST_EMPTY), a);
}

/* One-way chains and empty rows, with a dense row and a dense column. */
static void awkward_patterns_are_partitioned(void **state)
{
    enum { ROWS = 3000 };
    reference *chains = reference_create(real, ROWS, ROWS);
    for (int64_t row = 1; row < ROWS - 200; row++) {
        if (row % 50 != 0)
            reference_add(chains, row, row + 1, random_number());
        if (row % 7 == 0)
            reference_add(chains, row, ROWS - 1, random_number());
    }
    add_random_row(chains, 0, 300);
    const reference *a = reference_renumbered(chains);
    expect_partition(share_matrix(*state, a, EVEN), a);
}

static void tiny_matrices_are_copied_rightly_or_not_at_all(void **state)
{
    for (int64_t rows = 0; rows < 10; rows += 3) {
        const reference *a = reference_renumbered(tridiagonal_matrix(real, rows, 1, 4, 2));
        weft_matrix *matrix = share_matrix(*state, a, EVEN);
        const wf_partition *partition = partition_of(matrix);
        if (partition)
            expect_same_product(matrix, partition, a);
    }
}

static void a_good_numbering_is_kept(void **state)
{
    const team *group = *state;
    weft_matrix *path = share_matrix(group, tridiagonal_matrix(real, 400, 1, 4, 2), EVEN);
    expect_true(!partition_of(path) == (group->ranks > 1 || group->context->lanes > 1));
}

static void new_values_reach_the_copy(void **state)
{
    const reference *a = reference_renumbered(mesh(real, 20)), *tripled = reference_scaled(a, 3);
    weft_matrix *matrix = share_matrix(*state, a, EVEN);
    const wf_partition *partition = partition_of(matrix);
    expect_true(partition);
    move(matrix->context, partition->values, share_matrix(*state, tripled, EVEN)->value,
         partition->matrix->value);
    expect_same_product(matrix, partition, tripled);
}

static void the_partition_is_repeatable(void **state)
{
    weft_matrix *matrix = share_matrix(*state, reference_renumbered(mesh(real, 40)), EVEN);
    const number *values = random_numbers(real, 1600) + matrix->rows.first.of[0];
    const weft_matrix *copy[2];
    const number *moved[2];
    for (int i = 0; i < 2; i++) {
        const wf_partition *partition = partition_of(matrix);
        expect_true(partition);
        copy[i] = partition->matrix;
        weft_vector *x = vector_for(partition->matrix, NULL);
        move(matrix->context, partition->in, vector_for(matrix, values)->values, x->values);
        moved[i] = read_vector(x, real, copy[i]->rows.local);
    }
    expect_true(wf_layout_equal(matrix->context, &copy[0]->rows, &copy[1]->rows));
    expect_same(copy[0]->rows.local, moved[0], moved[1]);
}

static void a_matrix_that_scotch_cannot_count_is_refused(void **state)
{
    const team *group = *state;
    weft_matrix huge = *share_matrix(group, mesh(real, 4), EVEN);
    huge.rows.size = (int64_t)1 << 31;
    wf_enter(group->context);
    expect_true(!wf_partition_pays(&huge) && !wf_partition_create(&huge).matrix);
    expect_failure(group, wf_finish_together(group->context), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "partition=given");
}

enum { LARGE = 1 << 16, ROW_LENGTH = 5 };
typedef enum { ORDERED_MESH, SHUFFLED_MESH, EXPANDER } structure;

/* A permutation of the rows that is its own inverse. */
static int32_t reverse_bits(int64_t row)
{
    int32_t reversed = 0;
    for (int64_t bit = 1; bit < LARGE; bit *= 2)
        reversed = 2 * reversed + ((row & bit) != 0);
    return reversed;
}

static int32_t column_of(structure kind, int64_t row, int k)
{
    static const int64_t step[ROW_LENGTH] = {0, 1, LARGE - 1, 85, LARGE - 85};
    if (kind == EXPANDER && k > 0)
        return (int32_t)((hash_to_unit((uint64_t)(row * ROW_LENGTH + k)) + 1) / 2 * LARGE);
    return kind == SHUFFLED_MESH ? reverse_bits((reverse_bits(row) + step[k]) % LARGE)
                                 : (int32_t)((row + step[k]) % LARGE);
}

static bool pays(const team *group, structure kind)
{
    const share own = own_share(group, EVEN, LARGE);
    const int64_t entries = own.count * ROW_LENGTH;
    int32_t *start = scratch(own.count + 1, sizeof *start);
    int32_t *column = scratch(entries, sizeof *column);
    for (int64_t j = 0; j < entries; j++) {
        column[j] = column_of(kind, own.first + j / ROW_LENGTH, (int)(j % ROW_LENGTH));
        start[j / ROW_LENGTH + 1] = (int32_t)j + 1;
    }
    const weft_arrays csr = {.rows = own.count,
                             .cols = LARGE,
                             .entries = entries,
                             .row = start,
                             .column = column,
                             .value = scratch(entries, real->size)};
    weft_matrix *matrix = NULL;
    expect_ok(weft_matrix_create_csr(group->context, &csr, &matrix));
    wf_enter(group->context);
    const bool does = wf_partition_pays(adopt_matrix(matrix));
    expect_ok(wf_finish_together(group->context));
    return does;
}

static void only_a_shuffled_mesh_on_several_cores_pays(void **state)
{
    const team *group = *state;
    const bool is_split = group->ranks > 1 || group->context->lanes > 1;
    expect_true(pays(group, SHUFFLED_MESH) == (is_split && !group->context->on_gpu));
    expect_true(!pays(group, ORDERED_MESH));
    expect_true(!pays(group, EXPANDER));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(the_copy_acts_as_the_matrix),
                                       TEST(a_shuffled_mesh_gets_small_halos_and_a_narrow_band),
                                       TEST(ranks_get_work_by_their_lanes),
                                       TEST(awkward_patterns_are_partitioned),
                                       TEST(tiny_matrices_are_copied_rightly_or_not_at_all),
                                       TEST(a_good_numbering_is_kept),
                                       TEST(new_values_reach_the_copy),
                                       TEST(the_partition_is_repeatable),
                                       TEST(a_matrix_that_scotch_cannot_count_is_refused),
                                       TEST(only_a_shuffled_mesh_on_several_cores_pays)};
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
