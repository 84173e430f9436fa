/* weft-bench-problem NAME OUT: writes a matrix and a random right-hand side as one PETSc binary
 * file, so that Weft and its peers read the same bits. */
#include "irregular.h"
#include "random.h"
#include "support.h"

#include <endian.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PETSC_VECTOR_CLASS = 1211214 };

/* What follows `prefix` in `name`, or NULL if `name` begins otherwise. */
static const char *after(const char *prefix, const char *name)
{
    const size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? name + length : NULL;
}

static int64_t parse_rows(const char *text)
{
    char *end;
    const long long rows = strtoll(text, &end, 10);
    if (*end || rows < 1 || rows > INT32_MAX)
        fail("'%s' is not a number of rows from 1 to %d", text, INT32_MAX);
    return rows;
}

static host_matrix read_matrix(const char *name, weft_context *context)
{
    weft_source *source;
    require(weft_source_open(context, name, &source));
    const host_matrix a = host_matrix_from_source(source);
    weft_source_close(source);
    return a;
}

static host_matrix make_matrix(const char *name, weft_context *context)
{
    const char *rest;
    if ((rest = after("power-law:", name)))
        return power_law_matrix(parse_rows(rest));
    if ((rest = after("arrow:", name)))
        return arrow_matrix(parse_rows(rest));
    if ((rest = after("shuffled:", name))) {
        host_matrix original = read_matrix(rest, context);
        const host_matrix shuffled = shuffled_matrix(&original);
        host_matrix_free(&original);
        return shuffled;
    }
    return read_matrix(name, context);
}

/* Weft sorts the rows and sums the duplicates on the way. */
static void write_matrix(const host_matrix *a, weft_context *context, const char *path)
{
    const weft_arrays csr = {.rows = a->rows,
                             .cols = a->rows,
                             .entries = a->start[a->rows],
                             .row = a->start,
                             .column = a->column,
                             .value = a->value,
                             .index_type = WEFT_INT64};
    weft_matrix *matrix;
    require(weft_matrix_create_csr(context, &csr, &matrix));
    require(weft_matrix_write(matrix, path));
    weft_matrix_destroy(matrix);
}

/* The mean is not zero, so that the smooth modes, the slowest to converge, are present. */
static void append_rhs(int64_t rows, const char *path)
{
    const uint32_t header[] = {htobe32(PETSC_VECTOR_CLASS), htobe32((uint32_t)rows)};
    uint64_t *words = allocate(rows, sizeof *words);
    for (int64_t i = 0; i < rows; i++) {
        const union {
            double value;
            uint64_t bits;
        } entry = {.value = random_between(-0.9, 1.1)};
        words[i] = htobe64(entry.bits);
    }
    FILE *file = fopen(path, "ab");
    if (!file || fwrite(header, sizeof header, 1, file) != 1 ||
        fwrite(words, sizeof *words, rows, file) != (size_t)rows || fclose(file) != 0)
        fail("%s: %s", path, strerror(errno));
    free(words);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("expected NAME OUT, where NAME is a file, gallery:KIND:SIZE, shuffled: and either of "
             "those, power-law:ROWS or arrow:ROWS");
    const char *name = argv[1], *path = argv[2];
    if (fnmatch("*.mtx", path, FNM_CASEFOLD) == 0 || fnmatch("*.gz", path, FNM_CASEFOLD) == 0)
        fail("%s: the output is plain PETSc binary, and cannot end in .mtx or .gz", path);

    weft_context *context;
    require(weft_context_create("device=cpu", &context));
    host_matrix a = make_matrix(name, context);
    write_matrix(&a, context, path);
    append_rhs(a.rows, path);
    host_matrix_free(&a);
    weft_context_destroy(context);
    return EXIT_SUCCESS;
}
