/* What the tests of files share. They run in a temporary folder, which is the working one. */
#pragma once

#include "files/files.h"
#include "files/writer.h"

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

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

enum { MOST_NUMBERS = 18, MOST_SHARES = 4, PETSC_VEC = 1211214, PETSC_MAT = 1211216 };

/* A small matrix, row by row; real and imaginary parts alternate if it has two `parts`. */
typedef struct {
    int rows, cols, parts;
    double numbers[MOST_NUMBERS];
} dense;

static char folder[] = "/tmp/weft-files-XXXXXX";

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

static inline wf_file load(const char *path, wf_share share)
{
    wf_file file;
    wf_failure failure = {0};
    if (!wf_file_read(path, share, &file, &failure))
        fail_msg("%s", failure.message);
    assert_int_equal(file.matrix.index_type, WEFT_INT32);
    return file;
}

static inline void add_entries(const wf_file *file, int parts, double *numbers)
{
    const weft_arrays *a = &file->matrix;
    const int32_t *row = a->row, *column = a->column;
    for (int64_t k = 0, i = 0; k < a->entries; k++) {
        while (file->is_csr && row[i + 1] <= k)
            i++;
        const int64_t at = (file->is_csr ? file->first_row + i : row[k]) * a->cols + column[k];
        for (int part = 0; part < parts; part++)
            numbers[parts * at + part] += ((const double *)a->value)[parts * k + part];
    }
}

/* However many shares the file is read in, they must add up to `expected`. */
static inline void assert_holds(const char *path, const dense *expected)
{
    for (int shares = 1; shares <= MOST_SHARES; shares++) {
        double numbers[MOST_NUMBERS] = {0};
        int64_t rows = 0;
        for (int index = 0; index < shares; index++) {
            wf_file file = load(path, (wf_share){index, shares});
            assert_true(file.rows == expected->rows && file.matrix.cols == expected->cols);
            assert_int_equal(file.matrix.type,
                             expected->parts == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE);
            assert_int_equal(file.first_row, rows);
            rows += file.matrix.rows;
            add_entries(&file, expected->parts, numbers);
            wf_file_free(&file);
        }
        assert_int_equal(rows, expected->rows);
        assert_memory_equal(numbers, expected->numbers, sizeof numbers);
    }
}

/* However many shares the file is read in, the first to fail must say `words` after the path. */
static inline void assert_refused(const char *path, const char *words)
{
    for (int shares = 1; shares <= MOST_SHARES; shares++) {
        wf_file file;
        wf_failure failure = {0};
        for (wf_share share = {0, shares};
             share.index < shares && wf_file_read(path, share, &file, &failure); share.index++)
            wf_file_free(&file);
        assert_int_equal(failure.status, WEFT_BAD_FILE);
        if (strncmp(failure.message, path, strlen(path)) != 0 ||
            strncmp(failure.message + strlen(path), words, strlen(words)) != 0)
            fail_msg("expected '%s%s', not '%s'", path, words, failure.message);
    }
}

/* Writes one record at a time, so that every place is a border between pieces. */
static inline weft_status write_arrays(const char *path, bool is_vector, const weft_arrays *csr)
{
    const bool is_complex = csr->type == WEFT_COMPLEX_DOUBLE || csr->type == WEFT_COMPLEX_FLOAT;
    const wf_outline outline = {is_vector, is_complex, csr->rows, csr->cols, csr->entries};
    wf_failure failure = {0};
    wf_writer writer;
    if (!wf_writer_open(&writer, path, outline, &failure))
        return failure.status;
    for (const wf_section *s = wf_writer_sections(path, is_vector); *s != WF_NO_SECTION; s++)
        for (wf_section_cursor at = {.section = *s, .csr = csr};
             at.next < wf_section_length(*s, csr);) {
            union {
                int64_t integer;
                weft_complex value;
                wf_entry entry;
            } record;
            wf_section_take(&at, 1, &record);
            wf_writer_append(&writer, *s, &record, 1);
        }
    const bool written = wf_writer_close(&writer);
    assert_int_equal(written, failure.status == WEFT_OK);
    return failure.status;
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
