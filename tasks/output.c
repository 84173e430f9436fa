#include "output.h"

#include <weft/weft_inspect.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40, PERMISSION_BITS = 0777, NEW_FILE_MODE = 0666 };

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

/* For free(). */
static char *name_temporary(wf_output *output)
{
    char name[64];
    (void)snprintf(name, sizeof name, ".weft-%" PRIx64 ".tmp", (uint64_t)output->token);
    output->target = follow_links(output->path);
    return output->target ? beside(output->target, name) : NULL;
}

/* Not mkstemp, whose file would lack the permissions that the umask grants, and whose name is too
 * short to prove that another node sees the same file. */
static int create_temporary(wf_output *output)
{
    uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0)
        return -1;
    output->token = (int64_t)(bits >> 1 | 1);
    char *path = name_temporary(output);
    const int descriptor =
        path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE) : -1;
    if (descriptor >= 0)
        output->temporary = path;
    else
        free(path);
    return descriptor;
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

static void fail_by_errno(const wf_output *output, weft_status status)
{
    wf_fail(output->failure, errno == ENOMEM ? WEFT_OUT_OF_MEMORY : status, "%s: cannot write: %s",
            output->path, strerror(errno));
}

static void check(const wf_output *output, bool succeeded)
{
    if (!succeeded)
        fail_by_errno(output, WEFT_SYSTEM_FAILURE);
}

static bool is_sound(const wf_output *output)
{
    return output->failure->status == WEFT_OK;
}

wf_output wf_output_for(const char *path, wf_failure *failure)
{
    return (wf_output){.path = path, .descriptor = -1, .failure = failure};
}

void wf_output_create(wf_output *output)
{
    output->descriptor = open_descriptor(output);
    if (output->descriptor >= 0)
        return;
    const bool disk_failed = errno == ENOSPC || errno == EDQUOT || errno == EIO;
    fail_by_errno(output, disk_failed ? WEFT_SYSTEM_FAILURE : WEFT_BAD_FILE);
}

void wf_output_join(wf_output *output, int64_t token)
{
    output->token = token;
    char *path = name_temporary(output);
    output->descriptor = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    free(path);
}

/* Clients of NFS, and of others that are not listed, may write back a whole cached page over the
 * bytes that another node has put in it. */
bool wf_output_is_shareable(const wf_output *output)
{
    enum {
        EXT4 = 0xEF53,
        XFS = 0x58465342,
        ZFS = 0x2FC12FC1,
        TMPFS = 0x01021994,
        OVERLAYFS = 0x794C7630,
        LUSTRE = 0x0BD00BD0,
        GPFS = 0x47504653,
        BEEGFS = 0x19830326,
        CEPH = 0x00C36400
    };
    static const long coherent[] = {EXT4, XFS, ZFS, TMPFS, OVERLAYFS, LUSTRE, GPFS, BEEGFS, CEPH};
    struct statfs system;
    if (output->descriptor < 0 || fstatfs(output->descriptor, &system) != 0)
        return false;
    for (size_t i = 0; i < sizeof coherent / sizeof *coherent; i++)
        if (system.f_type == coherent[i])
            return true;
    return false;
}

void wf_output_seek(wf_output *output, int64_t position)
{
    if (is_sound(output))
        check(output, lseek(output->descriptor, position, SEEK_SET) == position);
}

void wf_output_write(wf_output *output, const char *bytes, int64_t size)
{
    for (int64_t done = 0; done < size && is_sound(output);) {
        const int64_t count = write(output->descriptor, bytes + done, (size_t)(size - done));
        if (count >= 0)
            done += count;
        else
            check(output, errno == EINTR);
    }
}

void wf_output_close(wf_output *output)
{
    if (output->descriptor < 0)
        return;
    if (output->token != 0 && is_sound(output)) /* EINVAL: the file system cannot sync */
        check(output, fsync(output->descriptor) == 0 || errno == EINVAL);
    check(output, close(output->descriptor) == 0);
}

void wf_output_settle(wf_output *output)
{
    if (output->temporary && is_sound(output))
        check(output, rename(output->temporary, output->target) == 0);
    if (output->temporary && !is_sound(output))
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
}

void wf_output_print(const char *path, wf_failure *failure, void (*print)(FILE *, const void *),
                     const void *argument)
{
    wf_output output = wf_output_for(path, failure);
    wf_output_create(&output);
    const int copy = output.descriptor < 0 ? -1 : fcntl(output.descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "w");
    check(&output, file != NULL);
    if (file) {
        print(file, argument);
        check(&output, !ferror(file));
        check(&output, fclose(file) == 0);
    } else if (copy >= 0) {
        close(copy);
    }
    wf_output_close(&output);
    wf_output_settle(&output);
}

/* Opening a pipe would end its reader's input. A full disk may still take an empty file. */
void wf_output_probe(const char *path, wf_failure *failure)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return;
    wf_output output = wf_output_for(path, failure);
    wf_output_create(&output);
    if (output.temporary)
        wf_output_write(&output, "\n", 1);
    wf_output_close(&output);
    if (output.temporary)
        unlink(output.temporary);
    free(output.temporary);
    free(output.target);
}

static void print_text(FILE *file, const void *text)
{
    (void)fputs(text, file);
}

weft_status weft_text_write(const char *text, const char *path)
{
    if (!text || !path)
        return wf_refuse("%s: %s is NULL", __func__, text ? "path" : "text");
    wf_failure failure = {0};
    wf_output_print(path, &failure, print_text, text);
    return wf_report(&failure);
}
