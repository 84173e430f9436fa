/* Writing files, and replacing them safely. */
#include "test_files.h"

#include <signal.h>
#include <sys/resource.h>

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

    struct rlimit usual; /* a limit on the size of files stands in for a full disk */
    assert_true(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}), 0);
    const weft_status status = write_vector("x", COUNT(zeros), zeros);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(status, WEFT_SYSTEM_FAILURE);
    assert_holds("x", &(dense){1, 1, 1, {3}});
    assert_int_equal(empty_folder(), 1);
}

static void a_failure_elsewhere_leaves_the_old_file(void **state)
{
    (void)state;
    empty_folder();
    assert_int_equal(write_vector("x", 1, &(double){3}), WEFT_OK);

    wf_failure failure = {0};
    wf_writer writer;
    assert_true(wf_writer_open(&writer, "x", (wf_outline){.is_vector = true}, &failure));
    wf_fail(&failure, WEFT_OUT_OF_MEMORY, "on another rank");
    assert_false(wf_writer_close(&writer));
    assert_string_equal(failure.message, "on another rank");
    assert_holds("x", &(dense){1, 1, 1, {3}});
    assert_int_equal(empty_folder(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_exactly),
        cmocka_unit_test(writing_follows_links_and_keeps_permissions),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
        cmocka_unit_test(a_failure_elsewhere_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
