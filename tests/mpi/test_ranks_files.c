/* Files that several ranks write, read back by all of them together and by each alone. */
#include "harness.h"
#include "models.h"
#include "scratch_files.h"
#include "shares.h"

#include <limits.h>
#include <stdio.h>

static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.petsc"};

static void wait_for_all(void *group)
{
    MPI_Barrier(((const team *)group)->communicator);
}

/* Rank 0's `path`, whose file then stays until every rank has ended the case. */
static const char *common_path(const team *group, const char *path)
{
    char *common = scratch(PATH_MAX, 1);
    expect_true(snprintf(common, PATH_MAX, "%s", path) < PATH_MAX);
    MPI_Bcast(common, PATH_MAX, MPI_CHAR, 0, group->communicator);
    defer(wait_for_all, (void *)group);
    return common;
}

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
        TEST(bad_files_fail_alike_on_all_ranks),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
