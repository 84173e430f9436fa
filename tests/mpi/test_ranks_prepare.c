/* Prepared matrices hold the values of A at the right places, on any lanes and ranks. */
#include "harness.h"
#include "models.h"
#include "shares.h"

#include "precond/prepare/prepare.h"

typedef struct {
    int64_t first, count; /* of the rank's rows */
    int64_t *start, *column;
    number *value;
} own_rows;

static own_rows read_rows(weft_matrix *matrix)
{
    const scalar_type *type = &scalar_types[matrix->type];
    const int64_t entries = wf_total(matrix->context, &matrix->entries), count = matrix->rows.local;
    own_rows rows = {matrix->rows.first.of[0], count, scratch(count + 1, sizeof(int64_t)),
                     scratch(entries, sizeof(int64_t)), NULL};
    void *value = scratch(entries, type->size);
    expect_ok(weft_matrix_get_csr(matrix, rows.start, rows.column, value));
    rows.value = unpack(type, entries, value);
    return rows;
}

static void release_prepared(void *prepared)
{
    wf_prepared_destroy(prepared);
}

static wf_prepared *prepare(weft_matrix *a, wf_preparation how, weft_status wanted)
{
    wf_prepared *prepared = scratch(1, sizeof *prepared);
    wf_enter(a->context);
    *prepared = wf_prepare(a, how, WEFT_FLOAT);
    defer(release_prepared, prepared);
    expect_status(wf_finish_together(a->context), wanted);
    return prepared;
}

/* For each element of all ranks, the one that `shuffle` puts there. */
static int *sources_of(const team *group, const wf_shuffle *shuffle, const wf_layout *from,
                       const wf_layout *to)
{
    weft_context *context = group->context;
    const int64_t first = from->first.of[0];
    float *index = scratch(from->local, sizeof *index);
    for (int64_t i = 0; i < from->local; i++)
        index[i] = (float)(first + i);
    wf_enter(context);
    wf_array *before = wf_array_of(context, &from->count, sizeof *index, index);
    wf_array *after = wf_array_create(context, &to->count, sizeof *index);
    wf_record_shuffle(context->now, shuffle, before, after);
    wf_array_read_all(context, shuffle ? after : before, &to->count, index);
    wf_array_destroy(before);
    wf_array_destroy(after);
    expect_ok(wf_finish_together(context));

    int *source = scratch(from->size, sizeof *source);
    for (int64_t i = 0; i < from->local; i++)
        source[first + i] = (int)index[i];
    MPI_Allreduce(MPI_IN_PLACE, source, (int)from->size, MPI_INT, MPI_SUM, group->communicator);
    return source;
}

static int64_t find_entry(const own_rows *rows, int64_t i, int64_t column)
{
    for (int64_t k = rows->start[i]; k < rows->start[i + 1]; k++)
        if (rows->column[k] == column)
            return k;
    return -1;
}

static void expect_permutation(const int *source, int64_t size)
{
    bool *is_taken = scratch(size, sizeof *is_taken);
    for (int64_t i = 0; i < size; i++) {
        expect_true(!is_taken[source[i]]);
        is_taken[source[i]] = true;
    }
}

static void expect_full_blocks(const weft_matrix *matrix, const own_rows *b, int size)
{
    FOR_LANES (lane, matrix->context)
        expect_true(matrix->rows.first.of[lane] % size == 0);
    for (int64_t i = 0; i < b->count; i++) {
        expect_true(find_entry(b, i, b->first + i) >= 0);
        for (int64_t k = b->start[i]; size > 1 && k < b->start[i + 1]; k++) {
            const int64_t j = b->column[k];
            expect_true(find_entry(b, i - i % size + (i + 1) % size, j) >= 0);
            expect_true(find_entry(b, i, j - j % size + (j + 1) % size) >= 0);
        }
    }
}

/* B is P A Q and zeros, for the P of `in` and the Q of `out`. So Q B^-1 P is the inverse of A. */
static own_rows checked_rows(const team *group, weft_matrix *matrix, wf_preparation how)
{
    const wf_prepared *prepared = prepare(matrix, how, WEFT_OK);
    const int *row_at = sources_of(group, prepared->in, &matrix->rows, &prepared->matrix->rows);
    const int *place = sources_of(group, prepared->out, &prepared->matrix->rows, &matrix->rows);
    expect_permutation(row_at, matrix->rows.size);
    expect_permutation(place, matrix->rows.size);
    const own_rows a = read_rows(matrix), b = read_rows(prepared->matrix);
    bool *is_given = scratch(b.start[b.count], sizeof *is_given);
    for (int64_t i = 0; i < b.count; i++) {
        const int64_t row = row_at[b.first + i];
        expect_true(prepared->row[i] == row && (!how.is_hermitian || place[row] == b.first + i));
        for (int64_t k = a.start[row - a.first]; k < a.start[row - a.first + 1]; k++) {
            const int64_t found = find_entry(&b, i, place[a.column[k]]);
            expect_true(found >= 0 && b.value[found] == a.value[k]);
            is_given[found] = true;
        }
    }
    for (int64_t k = 0; k < b.start[b.count]; k++)
        expect_true(is_given[k] || b.value[k] == 0);
    expect_full_blocks(prepared->matrix, &b, how.block_size);
    return b;
}

static void expect_symmetric_pattern(const own_rows *b)
{
    for (int64_t i = 0; i < b->count; i++)
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            const int64_t j = b->column[k] - b->first;
            expect_true(j < 0 || j >= b->count || find_entry(b, j, b->first + i) >= 0);
        }
}

static void check_preparations(const team *group, const scalar_type *type)
{
    static const wf_preparation ways[] = {
        {.block_size = 1, .levels = 2},
        {.block_size = 1, .matches = true, .reorders = true, .levels = 1},
        {.block_size = 3, .matches = true, .by_threshold = true, .drop = 1e-2, .fill = 1},
        {.block_size = 5, .reorders = true},
        {.block_size = 2, .is_hermitian = true, .matches = true, .reorders = true, .levels = 1},
        {.block_size = 1, .is_hermitian = true, .by_threshold = true, .drop = 1e-3, .fill = 5}};
    const int64_t order = 30 * (int64_t)group->ranks;
    for (int i = type->is_float != type->is_complex; i < COUNT(ways); i += 2) {
        case_begin("way %d", i);
        const wf_preparation how = ways[i];
        const reference *a =
            how.is_hermitian ? irregular_matrix(type, order) : random_matrix(type, order, order, 6);
        const split kind = how.block_size == 1 ? (i + type->type) % SPLIT_COUNT : EVEN;
        const own_rows b = checked_rows(group, share_matrix(group, a, kind), how);
        if (how.is_hermitian)
            expect_symmetric_pattern(&b);
        case_end();
    }
}

static void the_prepared_matrix_is_a_permuted_and_padded_copy(void **state)
{
    for_each_type_together(*state, check_preparations);
}

/* Eliminating the rank's diagonal block makes no entry that B lacks. */
static void expect_complete(const own_rows *b)
{
    for (int64_t i = 0; i < b->count; i++)
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            const int64_t step = b->column[k] - b->first;
            if (step < 0 || step >= i)
                continue;
            for (int64_t p = b->start[step]; p < b->start[step + 1]; p++) {
                const int64_t j = b->column[p] - b->first;
                expect_true(j <= step || j >= b->count || find_entry(b, i, b->column[p]) >= 0);
            }
        }
}

static void ample_fill_has_room_for_the_complete_factors(void **state)
{
    static const wf_preparation ways[] = {
        {.block_size = 1, .matches = true, .reorders = true, .by_threshold = true, .fill = 1e6},
        {.block_size = 2, .reorders = true, .levels = 1000}};
    const team *group = *state;
    const int64_t order = 60 * (int64_t)group->ranks;
    const reference *a = random_matrix(&scalar_types[WEFT_COMPLEX_FLOAT], order, order, 12);
    weft_matrix *matrix = share_matrix(group, a, EVEN);
    for (int i = 0; i < COUNT(ways); i++) {
        const own_rows b = checked_rows(group, matrix, ways[i]);
        expect_complete(&b);
    }
}

static void a_matching_undoes_an_exchange_of_rows(void **state)
{
    const team *group = *state;
    const int64_t order = 20 * (int64_t)group->ranks;
    reference *a = tridiagonal_matrix(&scalar_types[WEFT_DOUBLE], order, 1, 4, 1);
    const wf_preparation how = {.matches = true, .block_size = 1};
    const wf_prepared *unmoved = prepare(share_matrix(group, a, EVEN), how, WEFT_OK);
    expect_true(!unmoved->in && !unmoved->out);

    for (int64_t k = 0; k < a->count; k++)
        a->entries[k].row ^= a->entries[k].row < 20 ? 3 : 0;
    const own_rows b = checked_rows(group, share_matrix(group, a, EVEN), how);
    for (int64_t i = 0; i < b.count; i++)
        expect_true(b.value[find_entry(&b, i, b.first + i)] == 4);
}

/* Entry (i, i + 2) causes fill at (i + 1, i + 2), wherever all three rows are in one part. */
static void a_large_matrix_is_filled_in_parts_unless_it_is_to_be_exact(void **state)
{
    enum { ORDER = 170000 };
    const team *group = *state;
    if (group->ranks > 1 || (group->context->lanes != 3 && !group->context->on_gpu))
        return; /* once is enough */
    reference *a = tridiagonal_matrix(&scalar_types[WEFT_FLOAT], ORDER, 1, 4, 0);
    for (int64_t i = 0; i + 2 < ORDER; i++)
        reference_add(a, i, i + 2, 1);
    weft_matrix *matrix = share_matrix(group, a, EVEN);
    wf_preparation how = {.block_size = 1, .levels = 1, .is_exact = true};
    const int64_t exact = prepare(matrix, how, WEFT_OK)->matrix->all_entries;
    expect_true(exact == a->count + ORDER - 2);
    how.is_exact = false;
    const int64_t in_parts = checked_rows(group, matrix, how).start[ORDER];
    expect_true(in_parts < exact && in_parts > exact - 40);
}

static void rows_that_are_not_whole_blocks_are_refused(void **state)
{
    const team *group = *state;
    const reference *a = tridiagonal_matrix(&scalar_types[WEFT_DOUBLE], 7, 1, 4, 1);
    const wf_preparation how = {.matches = true, .reorders = true, .block_size = 2, .levels = 1};
    expect_true(!prepare(share_matrix(group, a, ALL_ON_LAST), how, WEFT_BAD_ARGUMENT)->matrix);
    expect_mention(weft_error_message(), "multiple of the block size");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_prepared_matrix_is_a_permuted_and_padded_copy),
        TEST(ample_fill_has_room_for_the_complete_factors),
        TEST(a_matching_undoes_an_exchange_of_rows),
        TEST(a_large_matrix_is_filled_in_parts_unless_it_is_to_be_exact),
        TEST(rows_that_are_not_whole_blocks_are_refused)};
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
