#include "output_file.h"

#include "ranks.h"
#include "status.h"

#include <errno.h>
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

bool output_is_writable(const char *path)
{
    const int error = ranks_is_first() ? write_error(path) : 0;
    return on_every_rank(
        !error || complain(STATUS_BAD_INPUT, "%s: cannot be written: %s", path, strerror(error)));
}

bool output_exists(const char *path)
{
    return ranks_any(ranks_is_first() && access(path, F_OK) == 0);
}
