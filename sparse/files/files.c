/* Chooses the format: by content when reading, by name when writing. */
#include "files.h"

#include "market.h"
#include "petsc.h"

#include <stdlib.h>
#include <string.h>

bool wf_file_read(const char *path, wf_file *file, wf_failure *failure)
{
    *file = (wf_file){0};
    wf_input input;
    if (!wf_input_open(&input, path, failure))
        return false;

    /* PETSc's class numbers start with a zero byte, and no text does. */
    const bool is_binary = wf_input_peek(&input) == 0;
    const bool read = is_binary ? wf_petsc_read(&input, file) : wf_market_read(&input, file);
    wf_input_close(&input);
    if (!read)
        wf_file_free(file);
    return read;
}

void wf_file_free(wf_file *file)
{
    free((void *)file->matrix.row);
    free((void *)file->matrix.column);
    free((void *)file->matrix.value);
    free(file->rhs);
    *file = (wf_file){0};
}

static bool ends_with(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

static bool names_matrix_market(const char *path)
{
    return ends_with(path, ".mtx") || ends_with(path, ".mtx.gz");
}

bool wf_file_write_matrix(const char *path, const weft_arrays *csr, wf_failure *failure)
{
    wf_output output;
    if (!wf_output_open(&output, path, ends_with(path, ".gz"), failure))
        return false;
    if (names_matrix_market(path))
        wf_market_write_matrix(&output, csr);
    else
        wf_petsc_write_matrix(&output, csr);
    return wf_output_close(&output);
}

bool wf_file_write_vector(const char *path, weft_type type, int64_t size, const void *values,
                          wf_failure *failure)
{
    wf_output output;
    if (!wf_output_open(&output, path, ends_with(path, ".gz"), failure))
        return false;
    if (names_matrix_market(path))
        wf_market_write_vector(&output, type, size, values);
    else
        wf_petsc_write_vector(&output, type, size, values);
    return wf_output_close(&output);
}
