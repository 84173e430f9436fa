/* Files that several ranks write, read back by all of them together and by each alone. */
#include "harness.h"
#include "models.h"
#include "scratch_files.h"
#include "shares.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc"};

static weft_matrix *read_matrix(const team *group, const char *name, const scalar_type *type)
{
    weft_matrix *matrix = NULL;
    expect_ok(weft_source_get_matrix(open_source(group->context, name), type->type, &matrix));
    return adopt_matrix(matrix);
}

static void check_matrix_files(const team *group, const scalar_type *type)
{
    const team *alone = make_team(MPI_COMM_SELF);
    const reference *a = random_matrix(type, 211, type->is_float ? 211 : 157, 6);
    for (int i = 0; i < COUNT(names); i++) {
        const split kind = (i + type->type) % SPLIT_COUNT;
        case_begin("%s, %s split", names[i], split_names[kind]);
        const char *path = common_path(group, scratch_path(names[i]));
        expect_ok(weft_matrix_write(share_matrix(group, a, kind), path));
        expect_shared_matrix(group, read_matrix(group, path, type), a);
        expect_shared_matrix(alone, read_matrix(alone, path, type), a);
        case_end();
    }
}

static void matrices_come_back_as_they_were_written(void **state)
{
    for_each_type_together(*state, check_matrix_files);
}

static void check_vector_files(const team *group, const scalar_type *type)
{
    enum { SIZE = 173 };
    const team *alone = make_team(MPI_COMM_SELF);
    const number *values = random_numbers(type, SIZE);
    for (int i = 0; i < COUNT(names); i++) {
        const split kind = (i + type->type) % SPLIT_COUNT;
        case_begin("%s, %s split", names[i], split_names[kind]);
        const char *path = common_path(group, scratch_path(names[i]));
        expect_ok(weft_vector_write(share_vector(group, type, own_share(group, kind, SIZE), values),
                                    path));
        const share own = own_share(group, (kind + 1) % SPLIT_COUNT, SIZE);
        expect_same(own.count, read_vector_file(group->context, path, type, own.count),
                    values + own.first);
        expect_same(SIZE, read_vector_file(alone->context, path, type, SIZE), values);
        case_end();
    }
}

static void vectors_come_back_in_another_split(void **state)
{
    for_each_type_together(*state, check_vector_files);
}

static void a_symmetric_file_is_mirrored_across_ranks(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    const char *path = common_path(
        *state, scratch_file("a.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n"
                                      "3 3 5\n3 2 0 1\n1 1 2 0\n2 1 0 1\n3 3 2 0\n2 2 2 0\n"));
    expect_shared_matrix(*state, read_matrix(*state, path, type),
                         tridiagonal_matrix(type, 3, I, 2, conjl(I)));
}

/* Only the last term survives, and only if it comes last. The long lines go to several ranks. */
static void repeated_entries_are_summed_in_the_order_of_the_file(void **state)
{
    const team *group = *state;
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    const char *path = common_path(
        group, scratch_file("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 5\n"
                                     "1 1 1.0000000000000000000000000000000000000000\n"
                                     "1 1 100000000000000000000.00000000000000000000\n"
                                     "1 1 1.0000000000000000000000000000000000000000\n"
                                     "1 1 -100000000000000000000.0000000000000000000\n"
                                     "1 1 3.0000000000000000000000000000000000000000\n"));
    expect_shared_matrix(group, read_matrix(group, path, type),
                         tridiagonal_matrix(type, 1, 0, 3, 0));
    const int64_t own = group->rank == group->ranks - 1;
    expect_same(own, read_vector_file(group->context, path, type, own), &(number){3});
}

static void expect_whole_blocks(weft_context *context, const char *name, int block)
{
    weft_matrix *matrix = NULL;
    weft_matrix_info info;
    expect_ok(weft_source_get_matrix(open_source(context, name), WEFT_DOUBLE, &matrix));
    expect_ok(weft_matrix_get_info(adopt_matrix(matrix), &info));
    expect_true(info.local_rows % block == 0);
}

/* Too few rows for blocks to be kept whole unasked. */
static void shares_cut_no_block_of_the_given_size(void **state)
{
    const team *group = *state;
    const scalar_type *type = &scalar_types[WEFT_DOUBLE];
    weft_context *context = NULL;
    expect_ok(weft_context_create_mpi(group->communicator, "device=cpu workers=1 block-size=5",
                                      &context));
    expect_whole_blocks(context, "gallery:cloud:35", 5);
    for (int i = 0; i < COUNT(names); i++) {
        const char *path = common_path(group, scratch_path(names[i]));
        expect_ok(weft_matrix_write(share_matrix(group, random_matrix(type, 35, 35, 4), 0), path));
        expect_whole_blocks(context, path, 5);
    }
    weft_context_destroy(context);
}

static void ranks_must_read_the_same_regular_file(void **state)
{
    const team *group = *state;
    if (group->ranks == 1)
        return;
    weft_source *source = NULL;
    const char *own = scratch_file(
        "own.mtx", group->rank == 0 ? "%%MatrixMarket matrix coordinate real symmetric\n1 1 0\n"
                                    : "%%MatrixMarket matrix coordinate real general  \n1 1 0\n");
    const char *const differing[] = {own, group->rank == 0 ? own : "gallery:poisson:1"};
    for (int i = 0; i < COUNT(differing); i++) {
        expect_failure(group, weft_source_open(group->context, differing[i], &source),
                       WEFT_BAD_FILE);
        expect_true(strstr(weft_error_message(), "ranks 0 and 1 read different matrices"));
    }
    const char *fifo = scratch_path("pipe");
    expect_true(mkfifo(fifo, 0600) == 0);
    expect_failure(group, weft_source_open(group->context, fifo, &source), WEFT_BAD_FILE);
    expect_true(strstr(weft_error_message(), "several ranks cannot read a pipe"));
}

static void bad_files_fail_alike_on_all_ranks(void **state)
{
    const team *group = *state;
    weft_source *source = NULL;
    const char *absent = common_path(group, scratch_path("missing/a.mtx"));
    expect_failure(group, weft_source_open(group->context, absent, &source), WEFT_BAD_FILE);
    weft_vector *vector = make_vector(group->context, &scalar_types[WEFT_DOUBLE], 5, NULL);
    expect_failure(group, weft_vector_write(vector, absent), WEFT_BAD_FILE);

    const char *torn = common_path(
        group, scratch_file("torn.mtx", "%%MatrixMarket matrix coordinate real general\n"
                                        "4 4 4\n1 1 1\n2 2 1\n3 3 1\n4 4 x\n"));
    expect_failure(group, weft_source_open(group->context, torn, &source), WEFT_BAD_FILE);
    expect_usable(group);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(matrices_come_back_as_they_were_written),
        TEST(vectors_come_back_in_another_split),
        TEST(a_symmetric_file_is_mirrored_across_ranks),
        TEST(repeated_entries_are_summed_in_the_order_of_the_file),
        TEST(shares_cut_no_block_of_the_given_size),
        TEST(ranks_must_read_the_same_regular_file),
        TEST(bad_files_fail_alike_on_all_ranks),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
