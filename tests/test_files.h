/* What the tests of files share. They run in a temporary folder, which is the working one.
 *
 * With the argument "mpi" they run on all ranks of a job. Each rank then has a folder of its own,
 * as on nodes that share none, and makes the same files in it. */
#pragma once

#include "files/files.h"
#include "files/writer.h"
#include "ranks.h"
#include "scalar_type.h"

#include <weft/weft_mpi.h>

#include <dirent.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

enum { MOST_NUMBERS = 18, MOST_RANKS = 8, PETSC_VEC = 1211214, PETSC_MAT = 1211216 };

/* A small matrix, row by row; real and imaginary parts alternate if it has two `parts`. */
typedef struct {
    int rows, cols, parts;
    double numbers[MOST_NUMBERS];
} dense;

static char folder[] = "/tmp/weft-files-XXXXXX";

/* Of this rank on one lane, and of all ranks on several. */
static weft_context *alone, *together;

static inline int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

/* Returns how many files there were. */
static inline int empty_folder(void)
{
    int files = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));)
        files += unlink(item->d_name) == 0;
    if (listing)
        closedir(listing);
    return files;
}

static inline int remove_folder(void **state)
{
    (void)state;
    empty_folder();
    return rmdir(folder);
}

/* The whole of main(). */
static inline int run_file_tests(int argc, char **argv, const struct CMUnitTest *tests,
                                 size_t count)
{
    const bool uses_mpi = argc > 1 && strcmp(argv[1], "mpi") == 0;
    if (uses_mpi) { /* a rank that went on after a failed test would wait for the others */
        assert_int_equal(setenv("CMOCKA_TEST_ABORT", "1", 1), 0);
        MPI_Init(&argc, &argv);
        assert_int_equal(weft_context_create_mpi(MPI_COMM_WORLD, "device=cpu workers=2", &together),
                         WEFT_OK);
    } else {
        assert_int_equal(weft_context_create("device=cpu workers=3", &together), WEFT_OK);
    }
    assert_int_equal(weft_context_create("device=cpu workers=1", &alone), WEFT_OK);
    const int failures =
        _cmocka_run_group_tests(argv[0], tests, count, enter_folder, remove_folder);
    weft_context_destroy(alone);
    weft_context_destroy(together);
    if (uses_mpi)
        MPI_Finalize();
    return failures;
}

static inline FILE *create(const char *path)
{
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    return stream;
}

static inline void save(const char *path, const char *text)
{
    FILE *stream = create(path);
    assert_true(fputs(text, stream) >= 0 && fclose(stream) == 0);
}

/* Saves a gzipped copy of `path` as "z". */
static inline void compress_file(const char *path)
{
    char bytes[BUFSIZ];
    FILE *plain = fopen(path, "rb");
    gzFile packed = gzopen("z", "wb1");
    assert_true(plain && packed);
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, plain)) > 0;)
        assert_int_equal(gzwrite(packed, bytes, (unsigned)count), count);
    assert_true(fclose(plain) == 0 && gzclose(packed) == Z_OK);
}

static inline void append_gzip_member(const char *path, const void *bytes, size_t size)
{
    gzFile packed = gzopen(path, "ab");
    assert_true(packed && gzfwrite(bytes, 1, size, packed) == size && gzclose(packed) == Z_OK);
}

/* Appends to "z" gzip data that expand to `mebibytes` of a `pattern` of 16 bytes. */
static inline void append_bomb(const char *pattern, int mebibytes)
{
    static char bytes[1 << 20];
    for (size_t i = 0; i < sizeof bytes; i += 16)
        memcpy(bytes + i, pattern, 16);
    save("member", "");
    append_gzip_member("member", bytes, sizeof bytes);
    FILE *member = fopen("member", "rb"), *bomb = fopen("z", "ab");
    assert_true(member && bomb);
    const size_t size = fread(bytes, 1, sizeof bytes, member);
    for (int i = 0; i < mebibytes; i++)
        assert_int_equal(fwrite(bytes, 1, size, bomb), size);
    assert_true(fclose(member) == 0 && fclose(bomb) == 0);
}

static inline wf_file load(weft_context *context, const char *path)
{
    wf_file file;
    wf_enter(context);
    wf_file_read(context, path, &file);
    if (wf_finish_together(context) != WEFT_OK)
        fail_msg("%s", weft_error_message());
    return file;
}

static inline void add_entries(const wf_file *file, int parts, double *numbers)
{
    const weft_arrays *a = &file->matrix;
    for (int64_t k = 0, i = 0; k < a->entries; k++) {
        while (file->is_csr && wf_index_at(a, a->row, i + 1) <= k)
            i++;
        const int64_t row = file->is_csr ? file->first_row + i : wf_index_at(a, a->row, k);
        const int64_t at = row * a->cols + wf_index_at(a, a->column, k);
        for (int part = 0; part < parts; part++)
            numbers[parts * at + part] += ((const double *)a->value)[parts * k + part];
    }
}

static inline void assert_shares_hold(weft_context *context, const char *path,
                                      const dense *expected)
{
    wf_file file = load(context, path);
    assert_true(file.rows == expected->rows && file.matrix.cols == expected->cols);
    assert_int_equal(file.matrix.type, expected->parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE);
    assert_int_equal(file.first_row, wf_ranks_sum_before(context, file.matrix.rows));
    assert_int_equal(wf_ranks_sum(context, file.matrix.rows), expected->rows);

    double own[MOST_NUMBERS] = {0}, all[MOST_RANKS][MOST_NUMBERS] = {{0}}, sums[MOST_NUMBERS] = {0};
    add_entries(&file, expected->parts, own);
    assert_true(context->ranks <= MOST_RANKS && wf_ranks_gather(context, own, sizeof own, all));
    for (int rank = 0; rank < context->ranks; rank++)
        for (int i = 0; i < MOST_NUMBERS; i++)
            sums[i] += all[rank][i];
    assert_memory_equal(sums, expected->numbers, sizeof sums);
    wf_file_free(&file);
}

/* However the file is split, its shares must add up to `expected`. */
static inline void assert_holds(const char *path, const dense *expected)
{
    assert_shares_hold(alone, path, expected);
    assert_shares_hold(together, path, expected);
}

/* However the file is split, every rank must say `words` after the path. */
static inline void assert_refused(const char *path, const char *words)
{
    weft_context *const contexts[] = {alone, together};
    for (size_t i = 0; i < COUNT(contexts); i++) {
        weft_source *source = NULL;
        assert_int_equal(weft_source_open(contexts[i], path, &source), WEFT_BAD_FILE);
        const char *message = weft_error_message();
        if (strncmp(message, path, strlen(path)) != 0 ||
            strncmp(message + strlen(path), words, strlen(words)) != 0)
            fail_msg("expected '%s%s', not '%s'", path, words, message);
    }
}

/* The same for `words` anywhere in the message, with the option memory at a mebibyte. */
static inline void assert_refused_under_cap(const char *path, weft_status status, const char *words)
{
    weft_context *const contexts[] = {alone, together};
    for (size_t i = 0; i < COUNT(contexts); i++) {
        weft_source *source = NULL;
        contexts[i]->options.memory = 1 << 20;
        const weft_status found = weft_source_open(contexts[i], path, &source);
        contexts[i]->options.memory = 0;
        if (found != status || !strstr(weft_error_message(), words))
            fail_msg("expected '%s', not '%s'", words, weft_error_message());
    }
}

static inline weft_status write_content(weft_context *context, const char *path,
                                        const wf_content *content, int64_t chunk_size)
{
    wf_enter(context);
    wf_file_write(context, path, content, chunk_size);
    return wf_finish_together(context);
}

/* In a small file, every place is a border between chunks. */
static inline weft_status write_arrays(const char *path, bool is_vector, const weft_arrays *csr)
{
    const wf_content content = {is_vector, csr->rows, csr->cols, csr->entries, 0, *csr};
    return write_content(alone, path, &content, 1 + csr->entries / 8);
}

static inline weft_status write_vector(const char *path, int64_t size, const double *values)
{
    return write_arrays(path, true,
                        &(weft_arrays){.rows = size, .cols = 1, .entries = size, .value = values});
}

static inline uint64_t random_bits(void)
{
    static uint64_t bits = 88172645463325252U;
    bits ^= bits << 13;
    bits ^= bits >> 7;
    bits ^= bits << 17;
    return bits;
}

static inline double random_double(int decades)
{
    const int exponent = (int)(random_bits() % (2 * decades + 1)) - decades;
    return (double)(int64_t)random_bits() * 0x1p-63 * pow(10, exponent);
}
