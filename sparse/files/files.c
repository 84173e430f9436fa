/* Chooses the reader by the content of the file. */
#include "files.h"

#include "market.h"
#include "petsc.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Whether reading uses the data up, so that a second reader would miss them or wait for ever. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool wf_file_read(const char *path, wf_share share, wf_file *file, wf_failure *failure)
{
    *file = (wf_file){0};
    if (share.count > 1 && is_stream(path))
        return wf_fail(failure, WEFT_BAD_FILE,
                       "%s: several ranks cannot read a pipe or a device; save it as a file", path);
    wf_input input;
    if (!wf_input_open(&input, path, failure))
        return false;

    /* PETSc's class numbers start with a zero byte, and no text does. */
    const bool is_binary = wf_input_peek(&input) == 0;
    const bool read =
        is_binary ? wf_petsc_read(&input, share, file) : wf_market_read(&input, share, file);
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
