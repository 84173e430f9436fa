/* Reading Matrix Market files, whole and in shares. */
#include "test_files.h"

#include <locale.h>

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
        {BANNER "array unsigned-integer general\n1 1\n7\n", {1, 1, 1, {7}}},
        {"0.5-100\n-0.25+101\n", {2, 1, 1, {0.5e-100, -0.25e101}}},
        {"# a plain column\n7\n\n-8e0", {2, 1, 1, {7, -8}}},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save("a", files[i].text);
        assert_holds("a", &files[i].matrix);
        compress_file("a");
        assert_holds("z", &files[i].matrix);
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
        GENERAL "2 2 2\n1 1 0.500000000000000000000000001\n2 1 -0.00000000000000000000030e23\n",
    };
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        print_message("There is no locale with a decimal comma.\n");
    for (size_t i = 0; i < COUNT(texts); i++) {
        save("a", texts[i]);
        assert_holds("a", &(dense){2, 2, 1, {0.5, 0, -30, 0}});
        compress_file("a");
        assert_holds("z", &(dense){2, 2, 1, {0.5, 0, -30, 0}});
    }
    (void)setlocale(LC_NUMERIC, "C");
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

/* A growing comment moves the cuts between pieces over every byte of the entries. */
static void a_file_may_be_cut_anywhere(void **state)
{
    (void)state;
    static const char body[] =
        BANNER "array real symmetric\r\n3 3\r\n1\r\n\r\n2\r3\n% c\n4\r\n 5\r\r";
    for (int width = 0; width < 80; width++)
        for (int is_bad = 0; is_bad < 2; is_bad++) {
            FILE *stream = create("a");
            assert_true(fprintf(stream, "%s%c\n%%%*s", body, "6x"[is_bad], width, "") > 0);
            assert_int_equal(fclose(stream), 0);
            if (is_bad)
                assert_refused("a", ":11: the value is not a finite number");
            else
                assert_holds("a", &(dense){3, 3, 1, {1, 2, 3, 2, 4, 5, 3, 5, 6}});
        }
}

static void an_overlong_line_is_refused_with_its_number(void **state)
{
    (void)state;
    FILE *stream = create("a");
    assert_true(fprintf(stream, "1\n%%%*s\n2\n3%*s\n4\n", 1 << 20, "", 1 << 19, "") > 0);
    assert_int_equal(fclose(stream), 0);
    assert_refused("a", ":4: the line is longer than");
}

static void bad_text_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"", ":1: the file is empty"},
        {"\xFF\xFE%", ":1: the text is UTF-16"},
        {"1 1 2.0\n", ":1: expected a banner"},
        {"%%Matrix Market vector array real general\n1\n1\n", ":1: the banner must start"},
        {"%%MatrixMarket\xC2\xA0matrix\n",
         ":1: the banner must start with '%%MatrixMarket', not '%%MatrixMarket??matrix'"},
        {"Title\n 3 1 1 1\nRUA 1 1 1 0\n(16I5) (16I5) (4E20.12)\n", ":1: Harwell-Boeing"},
        {BANNER "coordinate float general\n", ":1: the banner's field must be real, double"},
        {BANNER "array pattern general\n", ":1: an array cannot be a pattern"},
        {GENERAL "% note\n", ":2: the file ends before its size line"},
        {GENERAL "2147483648 1 0\n", ":2: the size 2147483648 x 1 is over the readers' limit"},
        {GENERAL "1 1 99999999999999999999\n", ":2: the number of entries is too large"},
        {GENERAL "1 1 -1\n", ":2: the number of entries is negative"},
        {GENERAL "9 9 9000\n1 1 1\n", ":3: the file ends after 1 of 9000"},
        {GENERAL "9 9 9000000000000000000\n1 1 1\n", ":2: the header promises 9000"},
        {BANNER "array real general\n2147483647 2147483647\n1\n", ":2: the header promises"},
        {BANNER "\x1B[2J\xFF\n",
         ":1: the banner's format must be coordinate or array, not '?[2J?'"},
        {GENERAL "1 1 1\n1 1 1.5-10\n", ":3: the value is not a finite number"},
        {GENERAL "1 1 1\n1 1 2020-123\n", ":3: the value is not a finite number"},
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
        {GENERAL "2 2 3\n2 2 x\n\n1 1 y\n0 1 1\n1 1 1\n",
         ":3: the value is not a finite number: 'x'"},
        {GENERAL "2 2 2\n1 1 1\n%\n\n", ":5: the file ends after 1 of 2"},
        {"1\n2\n3\n\xEF\xBB\xBF"
         "4\n",
         ":4: the value is not a finite number"},
        {BANNER "array real symmetric\n2 3\n", ":2: a 2 x 3 matrix is not square"},
        {BANNER "coordinate real skew-symmetric\n1 1 1\n1 1 2\n", ":3: the diagonal"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
         ":1: the banner promises one triangle, but both (2, 1) and (1, 2)"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save("a", files[i][0]);
        assert_refused("a", files[i][1]);
        compress_file("a");
        assert_refused("z", files[i][1]);
    }
    assert_refused("absent", ": cannot open");
    assert_refused(".", ":1: cannot read: Is a directory");

    assert_int_equal(write_vector("a.mtx.gz", 1, &(double){1}), WEFT_OK);
    struct stat whole;
    assert_true(stat("a.mtx.gz", &whole) == 0 && truncate("a.mtx.gz", whole.st_size - 3) == 0);
    assert_refused("a.mtx.gz", ":4: the gzip data are cut short");
}

static void other_encodings_and_archives_are_named(void **state)
{
    (void)state;
    static const struct {
        char bytes[16];
        const char *words;
    } files[] = {{"1\0.\0"
                  "5\0\n\0",
                  ":1: the text is UTF-16"},
                 {"\0%\0%\0M\0a", ": the file is neither ASCII or UTF-8 text"},
                 {"A/A.mtx", ":1: the file is neither ASCII or UTF-8 text"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        save("z", "");
        append_gzip_member("z", files[i].bytes, sizeof files[i].bytes);
        assert_refused("z", files[i].words);
    }
}

/* Each expands to a gibibyte. The line in the message shows how little of it was read. */
static void gzip_bombs_are_refused_early(void **state)
{
    (void)state;
    static const char *const bombs[][3] = {
        {GENERAL, "               \n", ":1048575: comments and blanks go on for more than 16 MiB"},
        {GENERAL "1 1 1\n1 1 1\n", "% a remark ... \n", ":1048576: comments and blanks go on"},
        {"%", "an endless line ", ":1: comments and blanks go on"},
        {"1\n", "1111111111111111", ":2: the line is longer than"},
        {GENERAL "1 1 9000000000\n", "1 1 1.000000000\n", ":2: the header promises"}};
    const size_t count = together->ranks > 1 ? 1 : COUNT(bombs); /* each rank does the same */
    for (size_t i = 0; i < count; i++) {
        save("a", bombs[i][0]);
        compress_file("a");
        append_bomb(bombs[i][1], 1024);
        assert_refused("z", bombs[i][2]);
    }
}

static void entries_beyond_the_memory_are_refused(void **state)
{
    (void)state;
    static const char *const heads[] = {GENERAL "1 1 262144\n", ""};
    static const char *const lines[] = {"1 1 1.000000000\n", "1.0000000000000\n"};
    for (size_t i = 0; i < COUNT(heads); i++) {
        save("a", heads[i]);
        compress_file("a");
        append_bomb(lines[i], 4);
        assert_refused_under_cap("z", WEFT_OUT_OF_MEMORY, "but the option memory is 1048576");
    }
}

/* It may still be a vector, whose length the caller has chosen. */
static void a_huge_size_with_few_entries_makes_no_matrix(void **state)
{
    (void)state;
    static const char *const texts[] = {GENERAL "2000000000 1 1\n7 1 1\n",
                                        GENERAL "1 2000000000 1\n1 7 1\n",
                                        BANNER "array real general\n2000000000 0\n"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        weft_source *source = NULL;
        weft_matrix *matrix = NULL;
        save("a", texts[i]);
        assert_int_equal(weft_source_open(together, "a", &source), WEFT_OK);
        assert_int_equal(weft_source_get_matrix(source, WEFT_DOUBLE, &matrix), WEFT_BAD_FILE);
        assert_non_null(strstr(weft_error_message(), "is too large for"));
        weft_source_close(source);
    }
}

/* Line k + 3 holds k, in several buffers, with every kind of line end and some untidy stretches. */
static void save_long_array(int promised, int values, int first_bad)
{
    static const char *const ends[] = {"\n", "\r\n", "\r", " % c\n "};
    FILE *stream = create("a");
    assert_true(fprintf(stream, "%sarray real general\n%d 1\n", BANNER, promised) > 0);
    for (int k = 0; k < values; k++)
        assert_true(fprintf(stream, "%d.00000000000000%s%s", k, k < first_bad ? "" : "x",
                            ends[k / 1000 % COUNT(ends)]) > 0);
    assert_int_equal(fclose(stream), 0);
    compress_file("a");
}

static void threads_keep_the_order_of_entries_and_of_faults(void **state)
{
    (void)state;
    enum { VALUES = 50000 };
    save_long_array(VALUES, VALUES, VALUES);
    for (int is_gzipped = 0; is_gzipped < 2; is_gzipped++) {
        wf_file file = load(together, is_gzipped ? "z" : "a");
        const weft_arrays *a = &file.matrix;
        const int64_t first = wf_ranks_sum_before(together, a->entries);
        assert_int_equal(wf_ranks_sum(together, a->entries), VALUES);
        for (int64_t k = 0; k < a->entries; k++)
            assert_true(wf_index_at(a, a->row, k) == first + k &&
                        ((const double *)a->value)[k] == (double)(first + k));
        wf_file_free(&file);
    }
    save_long_array(VALUES, VALUES, 40000);
    assert_refused("a", ":40003: the value is not");
    assert_refused("z", ":40003: the value is not");
    save_long_array(VALUES - 9, VALUES, VALUES);
    assert_refused("a", ":49994: there are more entries");
    assert_refused("z", ":49994: there are more entries");
}

enum { LIST_COLS = 50000, LIST_ENTRIES = 60000 };
static int32_t list_row[LIST_ENTRIES], list_column[LIST_ENTRIES];
static double list_value[LIST_ENTRIES];

/* A third of the entries crowd one row, and some of the others repeat too. */
static void save_shuffled_list(int rows)
{
    FILE *stream = create("a");
    assert_true(fprintf(stream, "%s%d %d %d\n", GENERAL, rows, LIST_COLS, LIST_ENTRIES) > 0);
    for (int k = 0; k < LIST_ENTRIES; k++) {
        list_row[k] = k % 3 ? (int32_t)(random_bits() % rows) : rows / 3;
        list_column[k] = (int32_t)(random_bits() % (k % 2 ? 9 : LIST_COLS));
        list_value[k] = random_double(3);
        assert_true(fprintf(stream, "%d %d %.17g\n", list_row[k] + 1, list_column[k] + 1,
                            list_value[k]) > 0);
    }
    assert_int_equal(fclose(stream), 0);
}

/* Returns its CSR arrays end to end, for free(), and destroys it. */
static char *take_csr(weft_matrix *matrix, weft_matrix_info *info, size_t *size)
{
    assert_int_equal(weft_matrix_get_info(matrix, info), WEFT_OK);
    const int64_t indices = info->local_rows + 1 + info->local_entries;
    *size =
        (size_t)(indices * (int64_t)sizeof(int64_t) + info->local_entries * wf_size_of(info->type));
    int64_t *csr = malloc(*size);
    assert_int_equal(weft_matrix_get_csr(matrix, csr, csr + info->local_rows + 1, csr + indices),
                     WEFT_OK);
    weft_matrix_destroy(matrix);
    return (char *)csr;
}

/* weft_matrix_create_coo sorts in another way. Rank 0 gives it the whole list. */
static void assert_file_makes_the_listed_matrix(weft_source *source, weft_type type)
{
    weft_matrix *matrix = NULL;
    weft_matrix_info info;
    size_t size = 0, expected_size = 0;
    assert_int_equal(weft_source_get_matrix(source, type, &matrix), WEFT_OK);
    char *found = take_csr(matrix, &info, &size);

    static weft_complex values[LIST_ENTRIES];
    for (int k = 0; k < LIST_ENTRIES; k++)
        wf_set_value(type, values, k, (weft_complex){list_value[k], 0});
    const weft_arrays coo = {.rows = info.local_rows,
                             .cols = LIST_COLS,
                             .entries = together->rank == 0 ? LIST_ENTRIES : 0,
                             .row = list_row,
                             .column = list_column,
                             .value = values,
                             .type = type};
    assert_int_equal(weft_matrix_create_coo(together, &coo, &matrix), WEFT_OK);
    char *expected = take_csr(matrix, &info, &expected_size);
    assert_true(size == expected_size && memcmp(found, expected, size) == 0);
    free(found);
    free(expected);
}

static void a_shuffled_file_gives_the_bits_of_its_list(void **state)
{
    (void)state;
    static const int rows[] = {1, 4096, 1200001};
    for (size_t i = 0; i < COUNT(rows); i++) {
        weft_source *source = NULL;
        save_shuffled_list(rows[i]);
        assert_int_equal(weft_source_open(together, "a", &source), WEFT_OK);
        for (weft_type type = 0; type <= WEFT_COMPLEX_FLOAT; type++)
            if (i == 1 || type == WEFT_DOUBLE)
                assert_file_makes_the_listed_matrix(source, type);
        weft_source_close(source);
    }
}

static void a_vector_that_overflows_its_type_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        weft_type type;
    } cases[] = {{"1\n1e39\n", WEFT_FLOAT},
                 {BANNER "array complex general\n2 1\n1 0\n0 -1e39\n", WEFT_COMPLEX_FLOAT},
                 {GENERAL "2 1 2\n2 1 1e308\n2 1 1e308\n", WEFT_DOUBLE}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        weft_source *source = NULL;
        weft_vector *vector = NULL;
        save("a", cases[i].text);
        const int64_t own = wf_even_part(2, together->rank, together->ranks).count;
        assert_int_equal(weft_vector_create(together, cases[i].type, own, &vector), WEFT_OK);
        assert_int_equal(weft_source_open(together, "a", &source), WEFT_OK);
        assert_int_equal(weft_source_get_vector(source, vector), WEFT_BAD_ARGUMENT);
        assert_string_equal(weft_error_message(), "a: value 2 is too large for the vector's type");
        weft_source_close(source);
        weft_vector_destroy(vector);
    }
}

static void numbers_round_as_strtod_does(void **state)
{
    (void)state;
    enum { NUMBERS = 50000 };
    static double expected[NUMBERS];
    FILE *stream = create("a");
    for (int i = 0; i < NUMBERS; i++) {
        char word[64];
        const double number = random_double(i % 5 ? 20 : 300) * (i % 7 ? 1 : 1e-25);
        (void)snprintf(word, sizeof word, "%.*Le", i % 22,
                       (number + (long double)nextafter(number, 0)) / 2); /* near a tie */
        expected[i] = strtod(word, NULL);
        assert_true(fprintf(stream, "%s\n", word) > 0);
    }
    assert_int_equal(fclose(stream), 0);
    wf_file file = load(together, "a");
    const int64_t own = file.matrix.entries;
    assert_true(file.rows == NUMBERS && wf_ranks_sum(together, own) == NUMBERS);
    assert_memory_equal(file.matrix.value, expected + wf_ranks_sum_before(together, own),
                        own * sizeof *expected);
    wf_file_free(&file);
}

/* The first half of the rows is empty, and the file goes by columns. */
static void ranks_read_equal_parts_and_own_equal_work(void **state)
{
    (void)state;
    enum {
        BLOCK = 3,
        ROWS = 701 * BLOCK,
        EMPTY = ROWS / 2,
        COLS = 9,
        ENTRIES = (ROWS - EMPTY) * COLS
    };
    FILE *stream = create("a");
    assert_true(fprintf(stream, "%s%d %d %d\n", GENERAL, ROWS, COLS, ENTRIES) > 0);
    for (int k = 0; k < ENTRIES; k++)
        assert_true(fprintf(stream, "%d %d 1\n", EMPTY + k % (ROWS - EMPTY) + 1,
                            k / (ROWS - EMPTY) + 1) > 0);
    assert_int_equal(fclose(stream), 0);
    compress_file("a");
    static const char *const paths[] = {"a", "z"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        wf_file file = load(together, paths[i]);
        const int64_t rows = file.matrix.rows, end = file.first_row + rows;
        const int64_t full = end - (file.first_row > EMPTY ? file.first_row : EMPTY);
        assert_true(llabs(file.matrix.entries - ENTRIES / together->ranks) < 10);
        assert_true(llabs(rows + full * COLS - (ROWS + ENTRIES) / together->ranks) < 60);
        assert_int_equal(file.first_row % BLOCK, 0);
        wf_file_free(&file);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_and_symmetry_is_read),
        cmocka_unit_test(untidy_files_give_the_clean_result),
        cmocka_unit_test(long_comments_keep_the_line_count),
        cmocka_unit_test(bad_text_is_refused_with_its_line),
        cmocka_unit_test(other_encodings_and_archives_are_named),
        cmocka_unit_test(gzip_bombs_are_refused_early),
        cmocka_unit_test(entries_beyond_the_memory_are_refused),
        cmocka_unit_test(a_huge_size_with_few_entries_makes_no_matrix),
        cmocka_unit_test(threads_keep_the_order_of_entries_and_of_faults),
        cmocka_unit_test(a_shuffled_file_gives_the_bits_of_its_list),
        cmocka_unit_test(a_vector_that_overflows_its_type_is_refused),
        cmocka_unit_test(numbers_round_as_strtod_does),
        cmocka_unit_test(a_file_may_be_cut_anywhere),
        cmocka_unit_test(an_overlong_line_is_refused_with_its_number),
        cmocka_unit_test(ranks_read_equal_parts_and_own_equal_work),
    };
    return run_file_tests(argc, argv, tests, COUNT(tests));
}
