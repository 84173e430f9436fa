#include "scratch_files.h"

#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    enum { OPEN_FOLDERS = 4 };
    (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    const char *root = getenv("TMPDIR");
    char *folder = text("%s/weft-test-XXXXXX", root ? root : "/tmp");
    expect(mkdtemp(folder), "cannot make %s", folder);
    defer(remove_folder, folder);
    return text("%s/%s", folder, name);
}

const char *scratch_binary_file(const char *name, const void *content, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    expect(file, "cannot make %s", path);
    const bool is_written = fwrite(content, 1, size, file) == size;
    expect(fclose(file) == 0 && is_written, "cannot write %s", path);
    return path;
}

const char *scratch_file(const char *name, const char *content)
{
    return scratch_binary_file(name, content, strlen(content));
}

char *file_content(const char *path)
{
    struct stat status;
    expect(stat(path, &status) == 0, "%s is missing", path);
    const size_t size = (size_t)status.st_size;
    char *content = scratch(status.st_size + 1, 1);
    FILE *file = fopen(path, "r");
    expect(file, "cannot open %s", path);
    const bool is_read = fread(content, 1, size, file) == size;
    expect(fclose(file) == 0 && is_read, "cannot read %s", path);
    return content;
}
