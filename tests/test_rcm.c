/* Symmetric patterns, and the reverse Cuthill-McKee order. */
#include "harness.h"
#include "models.h"
#include "renumbered.h"

#include "renumbering/pattern.h"
#include "renumbering/rcm.h"

#include <stdlib.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static wf_pattern pattern_of(const reference *given)
{
    const reference *a = reference_sorted(given);
    const wf_pattern pattern = {a->rows, scratch(a->rows + 1, sizeof(int64_t)),
                                scratch(a->count, sizeof(int32_t))};
    for (int64_t i = 0; i < a->count; i++) {
        pattern.start[a->entries[i].row + 1]++;
        pattern.column[i] = (int32_t)a->entries[i].column;
    }
    for (int64_t row = 0; row < a->rows; row++)
        pattern.start[row + 1] += pattern.start[row];
    return pattern;
}

/* Also checks that the order is a permutation. */
static int64_t bandwidth_in_order(const reference *a)
{
    const wf_pattern pattern = pattern_of(a);
    wf_failure failure = {0};
    int32_t *order = scratch(a->rows, sizeof *order);
    int64_t *place = scratch(a->rows, sizeof *place), widest = 0;
    expect_true(wf_reverse_cuthill_mckee(a->rows, pattern.start, pattern.column, order, &failure));
    for (int64_t i = 0; i < a->rows; i++) {
        expect_true(order[i] >= 0 && order[i] < a->rows && place[order[i]] == 0);
        place[order[i]] = i + 1;
    }
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        if (llabs(place[entry->row] - place[entry->column]) > widest)
            widest = llabs(place[entry->row] - place[entry->column]);
    return widest;
}

static void a_symmetrised_pattern_has_each_edge_once_at_both_ends(void **state)
{
    (void)state;
    enum { ROWS = 40, COLS = 50 };
    const reference *a = random_matrix(real, ROWS, COLS, 12);
    bool is_edge[COLS][COLS] = {{false}};
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        is_edge[entry->row][entry->column] = is_edge[entry->column][entry->row] =
            entry->row != entry->column && entry->column < ROWS;

    const wf_pattern given = pattern_of(a);
    wf_failure failure = {0};
    wf_pattern both = wf_symmetrise(ROWS, given.start, given.column, &failure);
    for (int row = 0; row < ROWS; row++) {
        int listed[COLS] = {0};
        for (int64_t j = both.start[row]; j < both.start[row + 1]; j++)
            listed[both.column[j]]++;
        for (int column = 0; column < COLS; column++)
            expect(listed[column] == is_edge[row][column], "(%d, %d)", row, column);
    }
    wf_pattern_destroy(&both);
}

static void a_renumbered_grid_gets_its_band_back(void **state)
{
    (void)state;
    const reference *grid = stencil_matrix(real, (stencil){.nx = 9, .ny = 70, .nz = 1});
    expect_true(bandwidth_in_order(reference_renumbered(grid)) <= 10);
}

static void one_way_paths_and_lone_rows_become_tridiagonal(void **state)
{
    (void)state;
    reference *paths = reference_create(real, 500, 500);
    for (int64_t row = 0; row < 450; row++)
        if (row % 37 != 0)
            reference_add(paths, row, row + 1, 1);
    expect_true(bandwidth_in_order(reference_renumbered(paths)) == 1);
}

static void any_pattern_gets_an_order(void **state)
{
    (void)state;
    expect_true(bandwidth_in_order(reference_create(real, 0, 0)) == 0);
    expect_true(bandwidth_in_order(irregular_matrix(real, 300)) < 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_symmetrised_pattern_has_each_edge_once_at_both_ends),
                                       TEST(a_renumbered_grid_gets_its_band_back),
                                       TEST(one_way_paths_and_lone_rows_become_tridiagonal),
                                       TEST(any_pattern_gets_an_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
