/* Assembly and products on several ranks, however the rows and the entries are divided. */
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <inttypes.h>
#include <math.h>

static void check_matrix(const team *group, const reference *a, split kind, array_form form)
{
    case_begin("%" PRId64 " x %" PRId64 ", %s split, %s, base %d", a->rows, a->cols,
               split_names[kind], form.is_coo ? "COO" : "CSR", form.index_base);
    const share held = expect_shared_matrix(group, share_matrix_from(group, a, kind, form), a);
    expect_true(held.count == own_share(group, kind, a->rows).count);
    case_end();
}

/* Where arrays may lie, other than or as well as the host. */
static weft_memory nearest_memory(const team *group)
{
    return context_info(group->context).on_gpu ? WEFT_DEVICE : WEFT_HOST;
}

static void check_own_rows(const team *group, const scalar_type *type)
{
    const reference *banded = stencil_matrix(type, (stencil){23, 29, 1, GENERAL, .varies = true});
    const reference *scattered = reference_shuffled(random_matrix(type, 401, 401, 6));
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        check_matrix(group, banded, kind, (array_form){0});
        check_matrix(group, scattered, kind,
                     (array_form){false, WEFT_INT64, 1, nearest_memory(group)});
    }
}

static void each_rank_gives_its_own_rows_or_none(void **state)
{
    for_each_type_together(*state, check_own_rows);
}

static void check_dealt_entries(const team *group, const scalar_type *type)
{
    const reference *a = reference_shuffled(random_matrix(type, 307, 307, 6));
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        const array_form forms[] = {{true, WEFT_INT32, 1, WEFT_HOST},
                                    {true, WEFT_INT64, 0, nearest_memory(group)}};
        /* In complex types, the ranks differ in their forms. */
        const int form = kind + type->is_float + (type->is_complex ? group->rank : 0);
        check_matrix(group, a, kind, forms[form % 2]);
    }
}

static void coo_entries_and_their_duplicates_come_from_any_rank(void **state)
{
    for_each_type_together(*state, check_dealt_entries);
}

static void check_shapes(const team *group, const scalar_type *type)
{
    static const int64_t shapes[][2] = {{0, 0},   {0, 7},   {7, 0},    {1, 1},   {2, 2},
                                        {1, 300}, {300, 1}, {65, 129}, {257, 63}};
    for (int i = 0; i < COUNT(shapes); i++) {
        reference *a = reference_create(type, shapes[i][0], shapes[i][1]);
        for (int64_t row = 0; row < a->rows; row++)
            add_random_row(a, row, 5);
        check_matrix(group, a, (i + type->type) % SPLIT_COUNT,
                     (array_form){.is_coo = type->is_float});
    }
}

static void matrices_may_be_rectangular_or_have_fewer_rows_than_ranks(void **state)
{
    for_each_type_together(*state, check_shapes);
}

/* Rank by rank: constant diagonals, scattered entries, one dense row, and no entries at all. */
static reference *patchwork_matrix(const scalar_type *type, int ranks)
{
    enum { ORDER = 2400 };
    reference *a = reference_create(type, ORDER, ORDER);
    for (int rank = 0; rank < ranks; rank++) {
        const share rows = share_of_rank(rank, ranks, EVEN, ORDER);
        for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
            if (rank % 4 == 0) {
                reference_add(a, row, row, 2);
                reference_add(a, row, (row + 7) % ORDER, -1);
            } else if (rank % 4 == 1) {
                add_random_row(a, row, 4);
            } else if (rank % 4 == 2) {
                add_random_row(a, row, row == rows.first ? ORDER : 1);
            }
        }
    }
    return a;
}

static void check_patchwork(const team *group, const scalar_type *type)
{
    const reference *a = patchwork_matrix(type, group->ranks);
    weft_matrix *matrix = share_matrix(group, a, EVEN);
    const char *storage = NULL;
    expect_ok(weft_matrix_get_storage(matrix, &storage));
    expect_true(*storage);
    expect_shared_matrix(group, matrix, a);
}

static void pieces_may_suit_different_storages(void **state)
{
    for_each_type_together(*state, check_patchwork);
}

static void expect_symmetry(const team *group, const char *name, const reference *a, bool symmetric,
                            bool hermitian)
{
    case_begin("%s", name);
    const weft_matrix_info info = matrix_info(share_matrix(group, a, UNEVEN));
    expect_true(info.symmetric == symmetric && info.hermitian == hermitian);
    case_end();
}

/* The two corners lie on the first and the last rank. A corner of 0 is not stored. */
static reference *with_corners(const scalar_type *type, number upper, number lower)
{
    enum { ORDER = 97 };
    reference *a = tridiagonal_matrix(type, ORDER, -1, 4, -1);
    if (upper != 0)
        reference_add(a, 0, ORDER - 1, upper);
    if (lower != 0)
        reference_add(a, ORDER - 1, 0, lower);
    return a;
}

static void check_symmetry(const team *group, const scalar_type *type)
{
    const bool is_real = !type->is_complex;
    expect_symmetry(group, "equal", with_corners(type, 1 + I, 1 + I), true, is_real);
    expect_symmetry(group, "conjugate", with_corners(type, 1 + I, 1 - I), is_real, true);
    expect_symmetry(group, "a bit apart", with_corners(type, 1, 1 + type->epsilon), false, false);
    expect_symmetry(group, "upper alone", with_corners(type, 1, 0), false, false);
    expect_symmetry(group, "lower alone", with_corners(type, 0, 1), false, false);

    reference *a = with_corners(type, 0, 0);
    a->entries[a->count - 2].value = 3;
    expect_symmetry(group, "flawed within the last rank", a, false, false);
}

static void symmetry_is_judged_across_ranks(void **state)
{
    for_each_type_together(*state, check_symmetry);
}

static weft_status set_values(const team *group, weft_matrix *matrix, const reference *a,
                              split kind, array_form form)
{
    return weft_matrix_set_values(matrix, share_arrays(group, a, kind, form).value, form.memory);
}

static void check_new_values(const team *group, const scalar_type *type)
{
    const stencil shape = {9, 41, 1, SYMMETRIC, .varies = type->is_complex};
    const reference *a = reference_shuffled(stencil_matrix(type, shape));
    for (int is_coo = 0; is_coo < 2; is_coo++) {
        const split kind = (2 * type->type + is_coo) % SPLIT_COUNT;
        const array_form form = {.is_coo = is_coo, .memory = nearest_memory(group)};
        weft_matrix *matrix = share_matrix_from(group, a, kind, form);
        expect_shared_matrix(group, matrix, a);

        reference *other = reference_scaled(a, -2);
        expect_ok(set_values(group, matrix, other, kind, form));
        other->entries[0].value = NAN;
        expect_failure(group, set_values(group, matrix, other, kind, form), WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), text("row %" PRId64 " ", a->entries[0].row + 1));
        expect_failure(group, weft_matrix_set_values(matrix, NULL, WEFT_HOST), WEFT_BAD_ARGUMENT);
        expect_shared_matrix(group, matrix, reference_scaled(a, -2));

        other->entries[0].value = 0;
        for (triplet *entry = other->entries; entry < other->entries + other->count; entry++)
            if (entry->row == 20) /* breaks the packing on one rank alone */
                entry->value *= 2;
        expect_ok(set_values(group, matrix, other, kind, form));
        expect_shared_matrix(group, matrix, other);
    }
}

static void new_values_take_the_way_of_the_first_ones(void **state)
{
    for_each_type_together(*state, check_new_values);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_rank_gives_its_own_rows_or_none),
        TEST(coo_entries_and_their_duplicates_come_from_any_rank),
        TEST(matrices_may_be_rectangular_or_have_fewer_rows_than_ranks),
        TEST(pieces_may_suit_different_storages),
        TEST(symmetry_is_judged_across_ranks),
        TEST(new_values_take_the_way_of_the_first_ones),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
