/* Writing files, and replacing them safely. */
#include "full_disk.h"
#include "test_files.h"

#include <fcntl.h>

static void check_round_trip(const char *path, weft_type type)
{
    const bool is_float = type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT;
    const int parts = type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT ? 2 : 1;
    dense expected = {3, 2, parts, {0}}; /* the last row is empty */
    float floats[8];
    for (int i = 0; i < 4 * parts; i++) {
        floats[i] = (float)random_double(30);
        expected.numbers[i] = is_float ? floats[i] : random_double(300);
    }
    const weft_arrays csr = {.rows = 3,
                             .cols = 2,
                             .entries = 4,
                             .row = (int64_t[]){0, 2, 4, 4},
                             .column = (int64_t[]){0, 1, 0, 1},
                             .value = is_float ? (void *)floats : expected.numbers,
                             .type = type,
                             .index_type = WEFT_INT64};
    assert_int_equal(write_arrays(path, false, &csr), WEFT_OK);
    assert_holds(path, &expected);

    expected.rows = 4;
    expected.cols = 1;
    const weft_arrays vector = {
        .rows = 4, .cols = 1, .entries = 4, .value = csr.value, .type = type};
    assert_int_equal(write_arrays(path, true, &vector), WEFT_OK);
    assert_holds(path, &expected);
}

static void what_is_written_reads_back_exactly(void **state)
{
    (void)state;
    static const char *const paths[] = {"x.mtx", "x.mtx.gz", "x.bin", "x.bin.gz"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        for (weft_type type = WEFT_DOUBLE; type <= WEFT_COMPLEX_FLOAT; type++)
            check_round_trip(paths[i], type);

        const dense like_one_plus_i = {1, 1, 1, {0x1.000003f8p-7}};
        assert_int_equal(write_vector(paths[i], 1, like_one_plus_i.numbers), WEFT_OK);
        assert_holds(paths[i], &like_one_plus_i);
        assert_int_equal(write_vector(paths[i], 0, NULL), WEFT_OK);
        assert_holds(paths[i], &(dense){0, 1, 1, {0}});
    }
}

static void writing_follows_links_and_keeps_permissions(void **state)
{
    (void)state;
    struct stat status;
    assert_int_equal(symlink("target", "link.mtx"), 0);
    assert_int_equal(write_vector("link.mtx", 1, &(double){1}), WEFT_OK);
    assert_int_equal(chmod("target", 0604), 0);
    assert_int_equal(write_vector("link.mtx", 1, &(double){2}), WEFT_OK);
    assert_true(lstat("link.mtx", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat("target", &status) == 0 && (status.st_mode & 0777) == 0604);
    assert_holds("target", &(dense){1, 1, 1, {2}});

    assert_int_equal(mkfifo("pipe", 0600), 0);
    FILE *pipe_ends = fopen("pipe", "r+");
    assert_non_null(pipe_ends);
    assert_int_equal(write_vector("pipe", 1, &(double){1}), WEFT_OK);
    assert_true(stat("pipe", &status) == 0 && S_ISFIFO(status.st_mode));
    assert_true(fgetc(pipe_ends) == 0 && fclose(pipe_ends) == 0);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    static const double zeros[1000];
    empty_folder();
    assert_int_equal(write_vector("absent/x.mtx", 1, zeros), WEFT_BAD_FILE);
    assert_int_equal(write_vector(folder, 1, zeros), WEFT_BAD_FILE);
    assert_int_equal(write_vector("x", 1, &(double){3}), WEFT_OK);

    const rlim_t usual = limit_file_size(100);
    const weft_status status = write_vector("x", COUNT(zeros), zeros);
    limit_file_size(usual);
    assert_int_equal(status, WEFT_SYSTEM_FAILURE);
    assert_holds("x", &(dense){1, 1, 1, {3}});
    assert_int_equal(empty_folder(), 1);
}

/* ---- All ranks together ---- */

enum { ORDER = 40, PATH_SIZE = 64, CHUNK_SIZE = 50 };

/* The rows of a diagonal matrix that `context` gives this rank; rank 1 has none. */
static wf_content diagonal_share(const weft_context *context, const double *diagonal)
{
    static int64_t counting[ORDER + 1];
    for (int i = 0; i <= ORDER; i++)
        counting[i] = i;
    const int holders = context->ranks - (context->ranks > 1);
    wf_range own = wf_even_part(ORDER, context->rank - (context->rank > 0), holders);
    if (context->rank == 1)
        own.count = 0;
    const weft_arrays csr = {.rows = own.count,
                             .entries = own.count,
                             .row = counting,
                             .column = counting + own.first,
                             .value = diagonal + own.first};
    return (wf_content){false, ORDER, ORDER, ORDER, own.first, csr};
}

/* `name` in the folder of rank 0. */
static void name_shared(const char *name, char *path)
{
    char folders[MOST_RANKS][sizeof folder];
    assert_true(together->ranks <= MOST_RANKS &&
                wf_ranks_gather(together, folder, sizeof folder, folders));
    assert_true(snprintf(path, PATH_SIZE, "%s/%s", folders[0], name) < PATH_SIZE);
}

static int uncompress_file(gzFile file, char *bytes)
{
    const int size = gzread(file, bytes, BUFSIZ);
    assert_true(size > 0 && size < BUFSIZ && gzclose(file) == Z_OK);
    return size;
}

/* Rank 0 reads what all write to `path` from `pipe_end`, or from the file if that is -1. */
static void check_written_together(const char *path, int pipe_end, const double *diagonal)
{
    const wf_content whole = diagonal_share(alone, diagonal),
                     own = diagonal_share(together, diagonal);
    char written[BUFSIZ], expected[BUFSIZ];
    assert_int_equal(write_content(together, path, &own, CHUNK_SIZE), WEFT_OK);
    if (together->rank > 0)
        return;
    const int size =
        uncompress_file(pipe_end < 0 ? gzopen(path, "rb") : gzdopen(pipe_end, "rb"), written);
    assert_true(unlink(path) == 0 && write_content(alone, path, &whole, BUFSIZ) == WEFT_OK);
    assert_int_equal(uncompress_file(gzopen(path, "rb"), expected), size);
    assert_memory_equal(written, expected, size);
}

static void ranks_write_what_one_would(void **state)
{
    (void)state;
    static const char *const names[] = {"x.mtx", "x.mtx.gz", "x.bin", "x.bin.gz"};
    double diagonal[ORDER] = {[ORDER - 1] = 0x1.000003f8p-7}; /* like 1 + i, so it is marked */
    for (int i = 0; i < ORDER - 1; i++)
        diagonal[i] = i * i;
    empty_folder();
    for (size_t i = 0; i < COUNT(names); i++) {
        char shared[PATH_SIZE];
        name_shared(names[i], shared);
        check_written_together(shared, -1, diagonal);
        check_written_together(names[i], -1, diagonal);
    }
    assert_int_equal(empty_folder(), together->rank == 0 ? COUNT(names) : 0);

    int pipe_end = -1;
    if (together->rank == 0)
        assert_true(mkfifo("pipe", 0600) == 0 &&
                    (pipe_end = open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) >= 0);
    char shared[PATH_SIZE];
    name_shared("pipe", shared);
    check_written_together(shared, pipe_end, diagonal);
}

static void a_failure_on_the_last_rank_leaves_the_old_file(void **state)
{
    (void)state;
    static const double zeros[ORDER];
    const wf_content own = diagonal_share(together, zeros);
    char shared[PATH_SIZE];
    empty_folder();
    assert_int_equal(write_vector("x", 1, &(double){3}), WEFT_OK);
    name_shared("x", shared);

    const rlim_t usual = limit_file_size(16 * ORDER); /* all but the last two values */
    const weft_status status = write_content(together, shared, &own, CHUNK_SIZE);
    limit_file_size(usual);
    assert_int_equal(status, WEFT_SYSTEM_FAILURE);
    assert_holds("x", &(dense){1, 1, 1, {3}});
    assert_int_equal(empty_folder(), 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_exactly),
        cmocka_unit_test(writing_follows_links_and_keeps_permissions),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
        cmocka_unit_test(ranks_write_what_one_would),
        cmocka_unit_test(a_failure_on_the_last_rank_leaves_the_old_file),
    };
    return run_file_tests(argc, argv, tests, COUNT(tests));
}
