/* Reading Matrix Market files, whole and in shares. */
#include "test_files.h"

static void every_field_and_symmetry_is_read(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        dense matrix;
    } files[] = {
        {GENERAL "2 3 3\n2 3 1.5\n1 1 2\n2 3 1\n", {2, 3, 1, {2, 0, 0, 0, 0, 2.5}}},
        {GENERAL "2 2 0\n", {2, 2, 1, {0}}},
        {BANNER "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", {2, 2, 1, {1, 1, 1, 0}}},
        {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", {2, 2, 1, {0, -3, 3, 0}}},
        {BANNER "coordinate double symmetric\n3 3 2\n1 2 4\n3 1 5\n",
         {3, 3, 1, {0, 4, 5, 4, 0, 0, 5}}},
        {BANNER "coordinate complex hermitian\n2 2 1\n2 1 1 2\n", {2, 2, 2, {0, 0, 1, -2, 1, 2}}},
        {BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", {2, 3, 1, {1, 3, 5, 2, 4, 6}}},
        {BANNER "array real general\n3 0\n", {3, 0, 1, {0}}},
        {BANNER "array complex symmetric\n2 2\n1 2\n3 4\n5 6\n",
         {2, 2, 2, {1, 2, 3, 4, 3, 4, 5, 6}}},
        {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n",
         {3, 3, 1, {0, -1, -2, 1, 0, -3, 2, 3}}},
        {"%%MatrixMarket vector array real general\n2\n7\n8\n", {2, 1, 1, {7, 8}}},
        {"%%MatrixMarket vector coordinate real general\n3 1\n2 7\n", {3, 1, 1, {0, 7, 0}}},
        {"# a plain column\n7\n\n-8e0", {2, 1, 1, {7, -8}}},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save("a", files[i].text);
        assert_holds("a", &files[i].matrix);
    }
}

static void untidy_files_give_the_clean_result(void **state)
{
    (void)state;
    static const char *const texts[] = {
        BANNER "coordinate real general\r\n2 2 2\r\n1 1 0.5\r\n2 1 -30\r\n",
        BANNER "coordinate real general\r2 2 2\r1 1 0.5\r2 1 -30\r",
        "\xEF\xBB\xBF" GENERAL "2 2 2\n1 1 0.5\n2 1 -30",
        "\n% note\n %matrixMARKET\tMatrix COORDINATE Real General \n2 2 2\n1 1 .5\n2 1 -30.\n\n",
        GENERAL "%\n\n 2\t2  2 % size\n+1 01 +5D-1 # half\n% between\n\n2 1 -.3d+02\n% end",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        save("a", texts[i]);
        assert_holds("a", &(dense){2, 2, 1, {0.5, 0, -30, 0}});
    }
}

/* Lines, and CRLF pairs, fall across the ends of the reader's buffer at every offset. */
static void long_comments_keep_the_line_count(void **state)
{
    (void)state;
    for (int width = (1 << 18) - 8; width < (1 << 18) + 8; width++) {
        FILE *stream = create("a");
        assert_true(fprintf(stream, "%%%*s\r\n" GENERAL "%%%*s\r1 1 1\r\n1 1 x\r\n", width, "a",
                            3 * width, "b") > 0);
        assert_int_equal(fclose(stream), 0);
        assert_refused("a", ":5: the value is not a finite number: 'x'");
    }
}

static void bad_text_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"", ":1: the file is empty"},
        {"\xFF\xFE%", ":1: the text is UTF-16"},
        {"1 1 2.0\n", ":1: expected a banner"},
        {"%%Matrix Market vector array real general\n1\n1\n", ":1: the banner must start"},
        {"Title\n 3 1 1 1\nRUA 1 1 1 0\n(16I5) (16I5) (4E20.12)\n", ":1: Harwell-Boeing"},
        {BANNER "coordinate float general\n", ":1: the banner's field must be real, double"},
        {BANNER "array pattern general\n", ":1: an array cannot be a pattern"},
        {GENERAL "% note\n", ":2: the file ends before its size line"},
        {GENERAL "2147483648 1 0\n", ":2: the size 2147483648 x 1 is over the readers' limit"},
        {GENERAL "1 1 99999999999999999999\n", ":2: the number of entries is too large"},
        {GENERAL "1 1 -1\n", ":2: the number of entries is negative"},
        {GENERAL "9 9 9000000000000000000\n1 1 1\n", ":3: the file ends after 1 of 9000"},
        {GENERAL "1 1 1\n1 1 1\n1 1 1\n", ":4: there are more entries"},
        {GENERAL "1 1 1\n0 1 1\n", ":3: the row index 0 is outside 1 to 1"},
        {GENERAL "1 1 1\n1 2 1\n", ":3: the column index 2 is outside 1 to 1"},
        {GENERAL "1 1 1\n1 1.5\n", ":3: the column index is not an integer"},
        {GENERAL "1 1 1\n1 1\n", ":3: the value is missing"},
        {GENERAL "1 1 1\n1 1 1,5\n", ":3: the value has a comma"},
        {GENERAL "1 1 1\n1 1 NaN\n", ":3: the value is not a finite number"},
        {GENERAL "1 1 1\n1 1 1.#INF\n", ":3: the value is not a finite number"},
        {GENERAL "1 1 1\n1 1 1e\n", ":3: the value is not a finite number"},
        {GENERAL "1 1 1\n1 1 1e309\n", ":3: the value overflows"},
        {GENERAL "1 1 1\n1 1 1 0\n", ":3: the entry is followed by an extra word"},
        {BANNER "array real symmetric\n2 3\n", ":2: a 2 x 3 matrix is not square"},
        {BANNER "coordinate real skew-symmetric\n1 1 1\n1 1 2\n", ":3: the diagonal"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
         ":1: the banner promises one triangle, but both (2, 1) and (1, 2)"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save("a", files[i][0]);
        assert_refused("a", files[i][1]);
    }
    assert_refused("absent", ": cannot open");
    assert_refused(folder, ":1: cannot read: Is a directory");

    assert_int_equal(write_vector("a.mtx.gz", 1, &(double){1}), WEFT_OK);
    struct stat whole;
    assert_true(stat("a.mtx.gz", &whole) == 0 && truncate("a.mtx.gz", whole.st_size - 3) == 0);
    assert_refused("a.mtx.gz", ":4: the gzip data are cut short");
}

static void numbers_round_as_strtod_does(void **state)
{
    (void)state;
    enum { NUMBERS = 50000 };
    static double expected[NUMBERS];
    FILE *stream = create("a");
    for (int i = 0; i < NUMBERS; i++) {
        char word[64];
        (void)snprintf(word, sizeof word, "%.*Le", i % 22,
                       random_double(i % 5 ? 20 : 300) * (1 + 0x1p-53L)); /* often near a tie */
        expected[i] = strtod(word, NULL);
        assert_true(fprintf(stream, "%s\n", word) > 0);
    }
    assert_int_equal(fclose(stream), 0);
    wf_file file = load("a", WF_WHOLE);
    assert_int_equal(file.matrix.rows, NUMBERS);
    assert_memory_equal(file.matrix.value, expected, sizeof expected);
    wf_file_free(&file);
}

static void a_share_keeps_only_its_rows(void **state)
{
    (void)state;
    save("a", BANNER "coordinate pattern symmetric\n3 3 4\n2 1\n1 3\n3 2\n2 2\n");
    for (int index = 0; index < 3; index++) {
        wf_file file = load("a", (wf_share){index, 3});
        assert_int_equal(file.matrix.entries, index == 1 ? 3 : 2);
        for (int64_t k = 0; k < file.matrix.entries; k++)
            assert_int_equal(((const int32_t *)file.matrix.row)[k], index);
        wf_file_free(&file);
    }
}

static void a_pipe_cannot_be_shared(void **state)
{
    (void)state;
    wf_file file;
    wf_failure failure = {0};
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_false(wf_file_read("pipe", (wf_share){0, 2}, &file, &failure));
    assert_non_null(strstr(failure.message, "several ranks cannot read a pipe"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_and_symmetry_is_read),
        cmocka_unit_test(untidy_files_give_the_clean_result),
        cmocka_unit_test(long_comments_keep_the_line_count),
        cmocka_unit_test(bad_text_is_refused_with_its_line),
        cmocka_unit_test(numbers_round_as_strtod_does),
        cmocka_unit_test(a_share_keeps_only_its_rows),
        cmocka_unit_test(a_pipe_cannot_be_shared),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
