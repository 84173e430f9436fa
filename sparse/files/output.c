#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ZLIB_BUFFER_SIZE = 1 << 17, MOST_LINKS = 40, PERMISSION_BITS = 0777, NEW_FILE_MODE = 0666 };

/* The static functions that can fail leave the cause in errno. */

/* `name` as seen from the folder that holds `path`; for free(). */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const int folder_length = slash && name[0] != '/' ? (int)(slash - path) + 1 : 0;
    char *joined = NULL;
    return asprintf(&joined, "%.*s%s", folder_length, path, name) < 0 ? NULL : joined;
}

/* Unlike realpath, also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int links = 0; current && links < MOST_LINKS; links++) {
        char destination[PATH_MAX] = {0};
        if (readlink(current, destination, sizeof destination - 1) < 0)
            break;
        char *next = beside(current, destination);
        free(current);
        current = next;
    }
    return current;
}

/* Not mkstemp, whose file would lack the permissions that the umask grants. */
static int create_temporary(wf_output *output)
{
    static atomic_uint serial;
    output->target = follow_links(output->path);
    while (output->target) {
        char name[64];
        (void)snprintf(name, sizeof name, ".weft-%ld-%u.tmp", (long)getpid(), serial++);
        char *path = beside(output->target, name);
        const int descriptor =
            path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE) : -1;
        if (descriptor >= 0) {
            output->temporary = path;
            return descriptor;
        }
        free(path);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

static bool is_open_as(const struct stat *file, int descriptor)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static int open_descriptor(wf_output *output)
{
    struct stat existing;
    if (stat(output->path, &existing) != 0)
        return errno == ENOENT && output->path[0] ? create_temporary(output) : -1;

    /* A file to which /dev/stdout is redirected must be continued, not replaced. */
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
        if (is_open_as(&existing, standard))
            return fcntl(standard, F_DUPFD_CLOEXEC, 0);
    if (!S_ISREG(existing.st_mode))
        return open(output->path, O_WRONLY | O_CLOEXEC);

    /* Renaming needs only the folder's permission, so it would defeat a read-only file. */
    const int descriptor = access(output->path, W_OK) == 0 ? create_temporary(output) : -1;
    if (descriptor >= 0) /* some file systems have no permissions to keep */
        (void)fchmod(descriptor, existing.st_mode & PERMISSION_BITS);
    return descriptor;
}

/* zlib closes the descriptor that it is given, so it gets a copy: ours must outlive it
 * for fsync. */
static bool open_stream(wf_output *output, bool compressed)
{
    const int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return false;
    output->stream = gzdopen(copy, compressed ? "wb" : "wbT");
    if (!output->stream) {
        close(copy);
        return false;
    }
    gzbuffer(output->stream, ZLIB_BUFFER_SIZE);
    output->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return output->c_locale != (locale_t)0;
}

static void note(wf_output *output, bool succeeded)
{
    if (!succeeded && output->error == 0)
        output->error = errno ? errno : EIO;
}

bool wf_output_open(wf_output *output, const char *path, bool compressed, wf_failure *failure)
{
    *output = (wf_output){.path = path, .failure = failure};
    output->descriptor = open_descriptor(output);
    note(output, output->descriptor >= 0 && open_stream(output, compressed));
    return output->error == 0 || wf_output_close(output);
}

void wf_output_write(wf_output *output, const void *bytes, int size)
{
    if (output->error == 0)
        note(output, gzwrite(output->stream, bytes, (unsigned)size) == size);
}

void wf_output_print(wf_output *output, const char *format, ...)
{
    if (output->error != 0)
        return;
    const locale_t callers_locale = uselocale(output->c_locale);
    va_list arguments;
    va_start(arguments, format);
    note(output, gzvprintf(output->stream, format, arguments) > 0);
    va_end(arguments);
    uselocale(callers_locale);
}

static weft_status status_of(const wf_output *output)
{
    const int error = output->error;
    if (error == ENOMEM)
        return WEFT_OUT_OF_MEMORY;
    const bool disk_failed = error == ENOSPC || error == EDQUOT || error == EIO;
    return output->descriptor >= 0 || disk_failed ? WEFT_SYSTEM_FAILURE : WEFT_BAD_FILE;
}

bool wf_output_check(const wf_output *output)
{
    return output->error == 0 || wf_fail(output->failure, status_of(output), "%s: cannot write: %s",
                                         output->path, strerror(output->error));
}

bool wf_output_close(wf_output *output)
{
    if (output->failure->status != WEFT_OK) /* the content may be incomplete */
        output->error = ECANCELED;
    if (output->stream)
        note(output, gzclose(output->stream) == Z_OK);
    if (output->temporary && output->error == 0) /* EINVAL: the file system cannot sync */
        note(output, fsync(output->descriptor) == 0 || errno == EINVAL);
    if (output->descriptor >= 0)
        note(output, close(output->descriptor) == 0);
    if (output->temporary && output->error == 0)
        note(output, rename(output->temporary, output->target) == 0);
    if (output->temporary && output->error != 0)
        unlink(output->temporary);

    if (output->c_locale)
        freelocale(output->c_locale);
    free(output->temporary);
    free(output->target);
    return wf_output_check(output);
}
