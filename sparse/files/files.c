/* Chooses the reader by the content of the file. */
#include "files.h"

#include "market.h"
#include "petsc.h"
#include "ranks.h"
#include "scalar_type.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Whether reading uses the data up, so that a second reader would miss them or wait for ever. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static void read_share(weft_context *context, const char *path, wf_file *file)
{
    wf_input input;
    if (!wf_input_open(&input, context, path))
        return;
    /* PETSc's class numbers start with a zero byte, and no text does. */
    const bool is_binary = wf_input_peek(&input) == 0;
    const int64_t facts[] = {is_binary, input.size};
    if (wf_check_ranks_alike(context, path, facts, sizeof facts))
        (is_binary ? wf_petsc_read : wf_market_read)(&input, file);
    wf_input_close(&input);
}

bool wf_file_read(weft_context *context, const char *path, wf_file *file)
{
    *file = (wf_file){0};
    if (context->ranks > 1 && is_stream(path))
        wf_fail(&context->failure, WEFT_BAD_FILE,
                "%s: several ranks cannot read a pipe or a device; save it as a file", path);
    else
        read_share(context, path, file);
    if (wf_agree(context))
        return true;
    wf_file_free(file);
    return false;
}

void wf_file_free(wf_file *file)
{
    wf_arrays_free(&file->matrix);
    free(file->rhs);
    *file = (wf_file){0};
}
