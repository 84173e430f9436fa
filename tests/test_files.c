/* The readers and writers, on files made in a temporary folder, which is the working one. */
#include "files/files.h"

#include <dirent.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

enum { MOST_NUMBERS = 18, PETSC_VEC = 1211214, PETSC_MAT = 1211216 };

/* A small matrix, row by row; real and imaginary parts alternate if it has two `parts`. */
typedef struct {
    int rows, cols, parts;
    double numbers[MOST_NUMBERS];
} dense;

/* ---- Helpers ---- */

static char folder[] = "/tmp/weft-files-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

/* Returns how many files there were. */
static int empty_folder(void)
{
    int files = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));)
        files += unlink(item->d_name) == 0;
    if (listing)
        closedir(listing);
    return files;
}

static int remove_folder(void **state)
{
    (void)state;
    empty_folder();
    return rmdir(folder);
}

static FILE *create(const char *path)
{
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    return stream;
}

static void save(const char *path, const char *text)
{
    FILE *stream = create(path);
    assert_true(fputs(text, stream) >= 0 && fclose(stream) == 0);
}

static wf_file load(const char *path)
{
    wf_file file;
    wf_failure failure = {0};
    if (!wf_file_read(path, &file, &failure))
        fail_msg("%s", failure.message);
    assert_int_equal(file.matrix.index_type, WEFT_INT32);
    return file;
}

static void assert_holds(const char *path, const dense *expected)
{
    wf_file file = load(path);
    const weft_arrays *a = &file.matrix;
    const int32_t *row = a->row, *column = a->column;
    const int parts = expected->parts;
    assert_true(a->rows == expected->rows && a->cols == expected->cols);
    assert_int_equal(a->type, parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE);
    double numbers[MOST_NUMBERS] = {0};
    for (int64_t k = 0, i = 0; k < a->entries; k++) {
        while (file.is_csr && row[i + 1] <= k)
            i++;
        const int64_t at = (file.is_csr ? i : row[k]) * a->cols + column[k];
        for (int part = 0; part < parts; part++)
            numbers[parts * at + part] += ((const double *)a->value)[parts * k + part];
    }
    assert_memory_equal(numbers, expected->numbers, sizeof numbers);
    wf_file_free(&file);
}

/* `words` must be the start of the message, after the path. */
static void assert_refused(const char *path, const char *words)
{
    wf_file file;
    wf_failure failure = {0};
    assert_false(wf_file_read(path, &file, &failure));
    assert_int_equal(failure.status, WEFT_BAD_FILE);
    if (strncmp(failure.message, path, strlen(path)) != 0 ||
        strncmp(failure.message + strlen(path), words, strlen(words)) != 0)
        fail_msg("expected '%s%s', not '%s'", path, words, failure.message);
}

static weft_status write_vector(const char *path, int64_t size, const double *values)
{
    wf_failure failure = {0};
    const bool written = wf_file_write_vector(path, WEFT_DOUBLE, size, values, &failure);
    assert_int_equal(written, failure.status == WEFT_OK);
    return failure.status;
}

static uint64_t random_bits(void)
{
    static uint64_t bits = 88172645463325252U;
    bits ^= bits << 13;
    bits ^= bits >> 7;
    bits ^= bits << 17;
    return bits;
}

static double random_double(int decades)
{
    const int exponent = (int)(random_bits() % (2 * decades + 1)) - decades;
    return (double)(int64_t)random_bits() * 0x1p-63 * pow(10, exponent);
}

/* ---- Matrix Market ---- */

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
    wf_file file = load("a");
    assert_int_equal(file.matrix.rows, NUMBERS);
    assert_memory_equal(file.matrix.value, expected, sizeof expected);
    wf_file_free(&file);
}

/* ---- PETSc ---- */

static void put_bits(FILE *stream, int width, uint64_t bits)
{
    for (int byte = width - 1; byte >= 0; byte--)
        assert_true(fputc((int)(bits >> 8 * byte & 0xff), stream) != EOF);
}

static void put_integers(FILE *stream, int width, const int *integers, int count)
{
    for (int i = 0; i < count; i++)
        put_bits(stream, width, (uint64_t)integers[i]);
}

static void put_numbers(FILE *stream, int width, const double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        const union {
            float value;
            uint32_t bits;
        } narrow = {(float)numbers[i]};
        const union {
            double value;
            uint64_t bits;
        } wide = {numbers[i]};
        put_bits(stream, width, width == 4 ? narrow.bits : wide.bits);
    }
}

/* Three entries in two rows: a double matrix with its Vec is as long as a complex one without. */
static void check_petsc_build(int integer_width, int number_width, int parts, bool has_rhs)
{
    const dense matrix = {2, 2, parts, {4, -1, 0.5, parts - 1, 3 * (parts - 1)}};
    const double rhs[] = {5, 6, 7, 8};
    FILE *stream = create("a");
    put_integers(stream, integer_width, (int[]){PETSC_MAT, 2, 2, 3, 2, 1, 0, 1, 0}, 9);
    put_numbers(stream, number_width, matrix.numbers, 3 * parts);
    if (has_rhs) {
        put_integers(stream, integer_width, (int[]){PETSC_VEC, 2}, 2);
        put_numbers(stream, number_width, rhs, 2 * parts);
    }
    assert_int_equal(fclose(stream), 0);

    assert_holds("a", &matrix);
    wf_file file = load("a");
    assert_int_equal(file.rhs != NULL, has_rhs);
    if (has_rhs)
        assert_memory_equal(file.rhs, rhs, sizeof(double) * 2 * parts);
    wf_file_free(&file);
}

static void files_of_every_petsc_build_are_read(void **state)
{
    (void)state;
    for (int build = 0; build < 16; build++)
        check_petsc_build(build & 1 ? 8 : 4, build & 2 ? 8 : 4, build & 4 ? 2 : 1, build & 8);
}

static void save_petsc(const int *integers, int count, int width, const double *numbers, int length)
{
    FILE *stream = create("a");
    put_integers(stream, 4, integers, count);
    put_numbers(stream, width, numbers, length);
    assert_int_equal(fclose(stream), 0);
}

static void a_dense_petsc_matrix_is_read(void **state)
{
    (void)state;
    const dense matrix = {2, 3, 1, {0.1, 0.2, 0.3, 1.0 / 3, 2.1e11, 1e-9}};
    save_petsc((int[]){PETSC_MAT, 2, 3, -1}, 4, 8, matrix.numbers, 6);
    assert_holds("a", &matrix);
}

static void complex_floats_need_enough_evidence(void **state)
{
    (void)state;
    double numbers[40];
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers[i] = random_double(2);
    save_petsc((int[]){PETSC_VEC, 20}, 2, 4, numbers, 40);
    wf_file file = load("a");
    assert_int_equal(file.matrix.type, WEFT_COMPLEX_DOUBLE);
    wf_file_free(&file);

    save_petsc((int[]){PETSC_VEC, 9}, 2, 4, numbers, 18);
    assert_refused("a", ": the type of the values is ambiguous");
}

static void objects_after_the_rhs_may_have_another_type(void **state)
{
    (void)state;
    FILE *stream = create("a");
    put_integers(stream, 4, (int[]){PETSC_MAT, 1, 1, 1, 1, 0}, 6);
    put_numbers(stream, 8, (double[]){1, 2}, 2);
    for (int parts = 2; parts > 0; parts--) {
        put_integers(stream, 4, (int[]){PETSC_VEC, 1}, 2);
        put_numbers(stream, 8, (double[]){3, 4}, parts);
    }
    assert_int_equal(fclose(stream), 0);
    assert_holds("a", &(dense){1, 1, 2, {1, 2}});
}

static void bad_petsc_files_are_refused(void **state)
{
    (void)state;
    static const struct {
        int integers[7], count;
        const char *words;
    } files[] = {
        {{7}, 1, ": the file is binary, but"},
        {{PETSC_MAT, 1}, 2, ": the file ends within its header"},
        {{PETSC_MAT, -1, 1, 0}, 4, ": the size -1 x 1 is negative"},
        {{PETSC_MAT, INT32_MAX, 1, 1, 1}, 5, ": the file ends within its row lengths"},
        {{PETSC_MAT, 1, 1, 1, 2}, 5, ": row 0 cannot have 2 entries"},
        {{PETSC_MAT, 1, 1, 2, 1}, 5, ": the rows have 1 entries, but the header says 2"},
        {{PETSC_MAT, 1, 1, 1, 1, 1}, 6, ": entry 0 has the column index 1"},
        {{PETSC_MAT, INT32_MAX, INT32_MAX, -1}, 4, ": the file is cut short"},
        {{PETSC_VEC, 2, 0, 0, 0}, 5, ": the file is cut short"},
        {{PETSC_MAT, 1, 1, 0, 0, PETSC_VEC, 1}, 7, ": the file is cut short"},
        {{PETSC_VEC, 1, 0x7ff00000, 0}, 4, ": entry 0 of the vector is not finite"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save_petsc(files[i].integers, files[i].count, 8, NULL, 0);
        assert_refused("a", files[i].words);
    }
}

/* ---- Writing ---- */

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
    wf_failure failure = {0};
    assert_true(wf_file_write_matrix(path, &csr, &failure));
    assert_holds(path, &expected);

    expected.rows = 4;
    expected.cols = 1;
    assert_true(wf_file_write_vector(path, type, 4, csr.value, &failure));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_and_symmetry_is_read),
        cmocka_unit_test(untidy_files_give_the_clean_result),
        cmocka_unit_test(long_comments_keep_the_line_count),
        cmocka_unit_test(bad_text_is_refused_with_its_line),
        cmocka_unit_test(numbers_round_as_strtod_does),
        cmocka_unit_test(files_of_every_petsc_build_are_read),
        cmocka_unit_test(a_dense_petsc_matrix_is_read),
        cmocka_unit_test(complex_floats_need_enough_evidence),
        cmocka_unit_test(objects_after_the_rhs_may_have_another_type),
        cmocka_unit_test(bad_petsc_files_are_refused),
        cmocka_unit_test(what_is_written_reads_back_exactly),
        cmocka_unit_test(writing_follows_links_and_keeps_permissions),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
