#include "output_file.h"

#include "interrupt.h"
#include "progress.h"
#include "ranks.h"
#include "status.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0 if a file can be made beside `path`, else the reason as an errno value. */
static int folder_error(const char *path)
{
    const char *slash = strrchr(path, '/');
    /* Keeping the slash makes access() refuse a folder that is really a file. */
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    const int error = folder && access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    free(folder);
    return error;
}

static int write_error(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return errno == ENOENT ? folder_error(path) : errno;
    if (S_ISDIR(file.st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0)
        return errno;
    /* A regular file is replaced by a new one, which is made in the same folder. */
    return S_ISREG(file.st_mode) ? folder_error(path) : 0;
}

/* /dev/stdout may lead to a regular file, which is then continued. */
static bool is_replaceable(const char *path, struct stat *file)
{
    return strcmp(path, "/dev/stdout") != 0 && stat(path, file) == 0 && S_ISREG(file->st_mode);
}

static bool is_same(const char *path, const char *other)
{
    struct stat a, b;
    if (!path || !other)
        return false;
    if (stat(path, &a) != 0)
        return strcmp(path, other) == 0;
    return is_replaceable(path, &a) && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool check_output(const char *path, const char *const *spared, int count)
{
    const int error = path ? write_error(path) : 0;
    if (error)
        return complain(STATUS_BAD_INPUT, "%s: cannot be written: %s", path, strerror(error));
    for (int i = 0; i < count; i++)
        if (is_same(path, spared[i]))
            return complain(STATUS_BAD_INPUT,
                            "%s: writing it would replace %s, which this command also uses", path,
                            spared[i]);
    return true;
}

bool outputs_are_writable(const cli_request *request)
{
    /* Each output spares the files before it, but x may replace its first guess, and b. */
    const char *const files[] = {request->matrix, request->coordinates, request->rhs,
                                 request->x0,     request->out,         request->rhs_out,
                                 request->page,   request->trace,       request->graph};
    enum { SPARED_BY_OUT = 2, OUT = 4, ALL = sizeof files / sizeof *files };
    bool ok = true;
    for (int k = OUT; k < ALL && ok && ranks_is_first(); k++)
        ok = check_output(files[k], files, k == OUT ? SPARED_BY_OUT : k);
    return on_every_rank(ok);
}

bool output_write_vector(weft_vector *vector, const char *path)
{
    interrupt_defer();
    progress_begin(PHASE_WRITING, path);
    return succeeded(weft_vector_write(vector, path), path);
}

bool output_write_matrix(weft_matrix *matrix, const char *path)
{
    interrupt_defer();
    progress_begin(PHASE_WRITING, path);
    return succeeded(weft_matrix_write(matrix, path), path);
}

bool output_exists(const char *path)
{
    struct stat file;
    return ranks_any(ranks_is_first() && is_replaceable(path, &file));
}

bool output_is_same(const char *path, const char *other)
{
    return ranks_any(ranks_is_first() && is_same(path, other));
}

void output_name_partial(const char *path, char partial[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *ending = strchrnul(name + (*name != '\0'), '.');
    const int stem = (int)(ending - path);
    (void)snprintf(partial, PATH_MAX, "%.*s.partial%s", stem, path, ending);
    for (int number = 2; output_exists(partial); number++)
        (void)snprintf(partial, PATH_MAX, "%.*s.partial%d%s", stem, path, number, ending);
}
